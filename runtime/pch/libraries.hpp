// The library headers that most files include. Compiling them once halves the time of a build.

#include <NTL/ZZ.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmpxx.h>

#include <algorithm>
#include <filesystem>
#include <functional>
#include <future>
#include <map>
#include <memory>
#include <optional>
#include <random>
#include <set>
#include <span>
#include <string>
#include <vector>
