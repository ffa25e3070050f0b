test_sources += files('numbers_test.cpp', 'primality_test.cpp')
