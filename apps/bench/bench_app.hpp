#pragma once

namespace limbsmith::app {

/// The whole of limbsmith-bench-`words`.
int run_bench(int words, int argc, char** argv);

}  // namespace limbsmith::app
