#include "cryptonight/benchmark.hpp"

#include <algorithm>

#include "cryptonight/device_batch.hpp"
#include "gpu/launch.hpp"
#include "gpu/timing.hpp"
#include "support/stopwatch.hpp"

namespace limbsmith::cryptonight {
namespace {

constexpr std::size_t kInputBytes = 76;
constexpr std::size_t kTimedBatches = 3;

struct Keys {
  RoundKeys round;
};

template <class T>
std::vector<T> random_items(std::size_t count, Random& random) {
  std::vector<std::uint32_t> words(count * sizeof(T) / sizeof(std::uint32_t));
  std::ranges::generate(words, std::ref(random));
  std::vector<T> items(count);
  std::memcpy(items.data(), words.data(), count * sizeof(T));
  return items;
}

double cpu_round_rate(int threads, Random& random) {
  constexpr std::size_t kBlocksEach = 64;
  const Keys keys = random_items<Keys>(1, random).front();
  const auto start = random_items<Block>(kBlocksEach, random);
  const double repeats_a_second = gpu::median_rate([&](long repeats) {
    const Stopwatch stopwatch;
    parallel_for(threads, threads, [&](std::size_t /*thread*/) {
      std::vector<Block> blocks = start;
      repeat_ten_rounds(best_aes_unit(), blocks, keys.round, repeats);
    });
    return stopwatch.seconds();
  });
  return repeats_a_second * kRounds * kBlocksEach * threads;
}

/// Every thread of a full card has its own block and keys.
double gpu_round_rate(Placement where, const std::string& layout, Random& random) {
  gpu::Device& device = *where.device;
  const std::string name = "aes_10_rounds_" + layout;
  const gpu::Launcher<BlockChainArgs<Block, Keys>> kernel(where, {name.c_str()});
  const std::size_t threads = kernel.resident_threads();
  const auto keys = random_items<Keys>(threads, random);
  const gpu::Array<Keys> device_keys(device, std::span(keys));
  gpu::Array<Block> blocks(device, random_items<Block>(threads, random));
  const double repeats_a_second = gpu::median_rate([&](long repeats) {
    const std::size_t sample = random() % threads;
    std::vector<Block> expected = blocks.read(sample, 1);
    repeat_ten_rounds(best_aes_unit(), expected, keys[sample].round, repeats);
    const double seconds =
        kernel(threads, {blocks.get(), device_keys.get(), static_cast<int>(repeats)});
    if (!std::ranges::equal(bytes_of(blocks.read(sample, 1)[0]), bytes_of(expected[0]))) {
      throw WrongResult("the GPU and the CPU disagree on AES rounds with {} tables", layout);
    }
    return seconds;
  });
  return repeats_a_second * kRounds * static_cast<double>(threads);
}

/// Over as many filled scratchpads as a batch has, and with the mix's own loads and stores.
double memory_ceiling(const Variant& variant, Placement where, std::size_t hashes, Random& random) {
  DeviceBatch batch(variant, where, hashes);
  batch.write(random_items<Registers<Block>>(hashes, random));
  batch.fill([](double /*hashes*/) {});
  const double iterations_a_second = gpu::median_rate(
      [&](long iterations) { return batch.chase(static_cast<std::uint32_t>(iterations)); });
  return iterations_a_second * static_cast<double>(hashes) / variant.iterations;
}

/// The median of full batches, which leaves out the first one's wait for memory.
double hash_rate(Backend& backend, const DeviceSelector& devices, Random& random) {
  const std::size_t hashes = backend.batch_size();
  Monitor& monitor = devices.monitor();
  monitor.begin("benchmark", static_cast<double>(kTimedBatches * hashes), "hashes");
  std::vector<State> states(hashes);
  std::array<double, kTimedBatches> rates{};
  for (double& rate : rates) {
    const auto inputs = random_items<std::array<std::uint8_t, kInputBytes>>(hashes, random);
    const Stopwatch stopwatch;
    parallel_for(devices.threads(), hashes,
                 [&](std::size_t i) { states[i] = absorbed(inputs[i]); });
    backend.hash(states, [&](double done) { monitor.advance(done); });
    rate = static_cast<double>(hashes) / stopwatch.seconds();
  }
  std::ranges::sort(rates);
  return rates[kTimedBatches / 2];
}

}  // namespace

Report measure(const Settings& settings, DeviceSelector& devices, Random& random) {
  const Placement where = devices.place(WorkEstimate::on_gpu(kHashKernel, 0));
  Report report;
  {
    const auto backend = make_backend(settings, where, devices.threads());
    report.batch = backend->batch_size();
    report.hashes = hash_rate(*backend, devices, random);
  }  // its memory is free again for the ceiling
  if (!where.on_gpu()) {
    report.device = "cpu";
    report.aes_rounds = cpu_round_rate(devices.threads(), random);
    return report;
  }
  constexpr double kLookUpsInARound = 16;
  const gpu::Card& card = where.device->card();
  report.device = card.name;
  report.aes_rounds = gpu_round_rate(where, "replicated", random);
  report.card = {.ceiling = memory_ceiling(settings.variant, where, report.batch, random),
                 .aes_ceiling = 32 * card.multiprocessors * card.clock_hz / kLookUpsInARound,
                 .compact_aes_rounds = gpu_round_rate(where, "compact", random)};
  return report;
}

}  // namespace limbsmith::cryptonight
