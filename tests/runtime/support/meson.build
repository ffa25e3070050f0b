test_paths += ['runtime/support/memory_test.cpp']
