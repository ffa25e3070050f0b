test_sources += files('expression_test.cpp', 'reader_test.cpp')
