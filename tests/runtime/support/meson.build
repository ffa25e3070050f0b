test_sources += files('memory_test.cpp')
