#include "bench/bench_app.hpp"

int main(int argc, char** argv) { return limbsmith::app::run_bench(LIMBSMITH_WORDS, argc, argv); }
