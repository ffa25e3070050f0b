test_sources += files('cryptonight_test.cpp')
