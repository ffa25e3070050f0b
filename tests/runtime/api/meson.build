test_paths += ['runtime/api/api_test.cpp']
