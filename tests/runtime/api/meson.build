test_sources += files('api_test.cpp')
