test_sources += files('solver_test.cpp', 'walks_test.cpp')
