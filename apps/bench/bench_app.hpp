#pragma once

namespace limbsmith::app {

/// The whole of limbsmith-bench-`built_words`, or of limbsmith-bench if that is 0.
int run_bench(int built_words, int argc, char** argv);

}  // namespace limbsmith::app
