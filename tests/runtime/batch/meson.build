test_sources += files('batch_test.cpp')
