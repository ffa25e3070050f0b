#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "cryptonight/device_batch.hpp"
#include "cryptonight/finalisers.hpp"
#include "cryptonight/hex_reader.hpp"
#include "gpu/launch.hpp"
#include "harness.hpp"

namespace limbsmith::test::cryptonight_tests {
namespace {

using namespace cryptonight;
using ByteString = std::vector<std::uint8_t>;
using Texts = std::vector<std::string>;

std::string hex(Bytes bytes) { return fmt::format("{:02x}", fmt::join(bytes, "")); }

ByteString unhex(const std::string& digits) {
  std::istringstream line(digits + "\n");
  return HexReader(line).next()->bytes;
}

/// The bytes 0, 1, 2, ... modulo 251.
ByteString counting(std::size_t size) {
  ByteString bytes(size);
  for (std::size_t i = 0; i < size; ++i) bytes[i] = i % 251;
  return bytes;
}

Digest keccak_256(Bytes message) { return read_at<Digest>(bytes_of(absorbed(message)), 0); }

Placement placement() { return devices().place(WorkEstimate::on_gpu(kHashKernel, 0)); }

/// The GPU's without spot checks, or the CPU's with each AES unit that it has.
std::vector<std::unique_ptr<Backend>> backends(const Variant& variant) {
  const int threads = devices().threads();
  std::vector<std::unique_ptr<Backend>> all;
  if (devices().gpu_required()) {
    all.push_back(make_gpu_backend({.variant = variant}, placement(), threads));
    return all;
  }
  for (const AesUnit unit : std::set{AesUnit::kTables, best_aes_unit()}) {
    all.push_back(make_cpu_backend({.variant = variant}, threads, unit));
  }
  return all;
}

Texts digests(Backend& backend, std::span<const State> states) {
  Texts texts;
  for (const Digest& digest : backend.hash(states, [](double /*hashes*/) {})) {
    texts.push_back(hex(digest));
  }
  return texts;
}

void expect_digests(const Variant& variant, const std::vector<State>& states, const Texts& known) {
  for (const auto& backend : backends(variant)) EXPECT_EQ(digests(*backend, states), known);
}

std::vector<State> numbered_states(std::size_t count) {
  std::vector<State> states(count);
  for (std::size_t i = 0; i < count; ++i) states[i] = absorbed(bytes_of(i));
  return states;
}

/// A whole hash, in a fraction of the time.
constexpr Variant kTiny{"tiny", 64, 300};

TEST(ShortHashes, GiveTheirDesignersAnswers) {
  EXPECT_EQ(hex(keccak_256({})),
            "c5d2460186f7233c927e7db2dcc703c0e500b653ca82273b7bfad8045d85a470");
  EXPECT_EQ(hex(blake_256(ByteString(1))),
            "0ce8d4ef4dd7cd8d62dfded9d4edb0a774ae6a41929a74da23109e8f11139c87");
  EXPECT_EQ(hex(blake_256(ByteString(72))),
            "d419bad32d504fb7d44d460c42c5593fe544fa4c135dec31e21bd9abdcc22d41");
  EXPECT_EQ(hex(groestl_256({})),
            "1a52d11d550039be16107f9c58db9ebcc417f16f736adb2502567119f0083467");
  EXPECT_EQ(hex(jh_256({})), "46e64619c18bb0a92a5e87185a47eef83ca747b8fcc8e1412921357e326df434");
  EXPECT_EQ(hex(skein_512_256({})),
            "39ccc4554a8b31853b9de7a1fe638a24cce6b35a55f2431009e18780335d2621");
}

TEST(Sponge, PadsAsSpecifiedWhereverThePiecesEnd) {
  constexpr std::size_t kRate = 136;
  for (const std::size_t size : {0, 1, 134, 135, 136, 137, 271, 272, 273, 1000}) {
    const ByteString input = counting(size);
    ByteString blocks = input;
    blocks.push_back(0x01);
    blocks.resize(divide_up(blocks.size(), kRate) * kRate);
    blocks.back() |= 0x80;
    State expected{};
    for (std::size_t i = 0; i < blocks.size(); ++i) {
      expected[i % kRate / 8] ^= std::uint64_t{blocks[i]} << i % 8 * 8;
      if (i % kRate == kRate - 1) permute(expected);
    }
    for (const std::size_t piece : {1, 7, 135, 136, 137, 1000}) {
      Sponge sponge;
      for (std::size_t at = 0; at < size; at += piece) {
        sponge.absorb(Bytes(input).subspan(at, std::min(piece, size - at)));
      }
      EXPECT_EQ(sponge.finish(), expected) << size << " bytes in pieces of " << piece;
    }
  }
}

TEST(CpuAes, FollowsTheStandardsExampleOfAes256) {  // FIPS-197, appendix C.3
  RoundKeys keys{};
  expand_key(keys, counting(32));
  EXPECT_EQ(hex(bytes_of(keys[2])), "a573c29fa176c498a97fce93a572c09c");
  EXPECT_EQ(hex(bytes_of(keys[9])), "45f5a66017b2d387300d4d33640a820a");
  for (const AesUnit unit : {AesUnit::kTables, best_aes_unit()}) {
    auto x = read_at<Block>(unhex("00112233445566778899aabbccddeeff"), 0) ^ keys[0];
    for (int i = 1; i < kRounds; ++i) {
      x = with_core(unit, [&](auto core) { return core.round(x, keys[i]); });
    }
    EXPECT_EQ(hex(bytes_of(x)), "4a824851c57e7e47643de50c2af3e8c9");  // round[10].start
  }
}

TEST(EitherBackendHash, GivesTheStandardsAnswers) {  // CryptoNote Standard 008
  expect_digests(kFull, {absorbed({}), absorbed(unhex("5468697320697320612074657374"))},
                 {"eb14e8a833fac6fe9a43b57b336789c46ffe93f2868452240720607b14387e11",
                  "a084f01d1437a09c6985401b60d43554ae105802c5f5d8a9b3253649c0be6605"});
}

// These digests are this project's own. Between them they end in all four finalisers.
TEST(EitherBackendHash, HoldsAtTheEdgesOfThePadding) {
  std::vector<State> states;
  for (const std::size_t size : {0, 6, 135, 136, 137, 272}) {
    states.push_back(absorbed(counting(size)));
  }
  expect_digests(kFull, states,
                 {"eb14e8a833fac6fe9a43b57b336789c46ffe93f2868452240720607b14387e11",
                  "d4cdd8ef393934076e6c3efe7a40267173ac07afe6b643db9764f065f20b3859",
                  "112a364623c2be6110afb0718adfa8af82657780daae3f0d565abadd790504a4",
                  "d9bb0959b68ab1e0d747c3ae0a9977fca475af32a6d9d70787fbece42766f3e3",
                  "360b4a06db0047925839516cc886cc1fe40e07d04b5b1278ed325a41d55ab4b2",
                  "1d36ef365e56efa7667477f6ae606d14d5b04eeac99d8b4d28fd032a2a60610e"});
  expect_digests(kLite, states,
                 {"4cec4a947f670ffdd591f89cdb56ba066c31cd093d1d4d7ce15d33704c090611",
                  "fbc1e5a3885898cdad42853602103df0d3d7fb49e5294831df08115061fb63fe",
                  "9bb1ddd634d32ba340d4d3328763bc746e06031e48261e8740b8168d1bb01ca6",
                  "f6df8b5f30803a7feaabc38c46e71d86be306c7068cd53012016f1c53d76bdc2",
                  "41f6733cf32689a35c96b00a79265507091602fba3b1466f30ca66ee0dd652ed",
                  "0f01302d0d4186c635e764eb85c3e4a0ef47c43af5d392f13b41a0ce6efe69cd"});
}

TEST(EitherBackendHash, GivesEveryOutsideVector) {
  const char* path = std::getenv("LIMBSMITH_HASH_VECTORS");
  if (path == nullptr) GTEST_SKIP() << "LIMBSMITH_HASH_VECTORS names no file";
  const std::map<std::string, Digest (*)(Bytes)> short_hashes{{"keccak-256", keccak_256},
                                                              {"blake-256", blake_256},
                                                              {"groestl-256", groestl_256},
                                                              {"jh-256", jh_256},
                                                              {"skein-512-256", skein_512_256}};
  const std::map<std::string_view, Variant> variants{{kFull.name, kFull}, {kLite.name, kLite}};
  std::map<std::string, std::pair<std::vector<State>, Texts>> batches;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    const auto row = nlohmann::json::parse(line);
    const std::string function = row.at("function");
    const std::string digest = row.at("digest_hex");
    const ByteString input = unhex(row.at("input_hex"));
    if (variants.contains(function)) {
      batches[function].first.push_back(absorbed(input));
      batches[function].second.push_back(digest);
    } else {
      EXPECT_EQ(hex(short_hashes.at(function)(input)), digest) << line;
    }
  }
  ASSERT_FALSE(batches.empty()) << path << " holds no vectors";
  for (const auto& [name, batch] : batches) {
    expect_digests(variants.at(name), batch.first, batch.second);
  }
}

TEST(EitherBackendHash, KeepsOrderAsBatchesGrowAndShrink) {
  const auto reference = make_cpu_backend({.variant = kTiny}, 1, AesUnit::kTables);
  for (const auto& backend : backends(kTiny)) {
    for (const std::size_t wanted : {1, 33, 5, 4225, 13001, 2, 1 << 20}) {
      const auto states = numbered_states(std::min(wanted, backend->batch_size()));
      Texts expected;
      for (const State& state : states) expected.push_back(digests(*reference, {&state, 1})[0]);
      EXPECT_TRUE(digests(*backend, states) == expected) << states.size() << " hashes";
    }
  }
}

TEST(EitherBackendHash, CountsItsWorkAndCanBeAbandoned) {
  const auto states = numbered_states(3);
  for (const auto& backend : backends(kTiny)) {
    const Texts expected = digests(*backend, states);
    EXPECT_THROW(backend->hash(states, [](double /*hashes*/) { throw Interrupted(); }),
                 Interrupted);
    std::atomic<double> counted = 0;
    EXPECT_EQ(hex(backend->hash(states, [&](double hashes) { counted += hashes; })[2]),
              expected[2]);
    EXPECT_NEAR(counted, 3, 1e-9);
  }
}

// A 32-bit offset wraps at hash 2,048 in bytes, 8,192 in words and 32,768 in blocks.
TEST(GpuHash, IsRightAcrossAFullBatch) {
  const auto backend = std::move(backends(kFull).front());
  if (backend->batch_size() <= 16384) GTEST_SKIP() << "the card holds too few scratchpads";
  const auto states = numbered_states(backend->batch_size());
  const Texts all = digests(*backend, states);
  const auto reference = make_cpu_backend({}, 1);
  for (std::size_t edge = 0; edge <= states.size(); edge += 1024) {
    for (const std::size_t i : {edge % states.size(), (edge + states.size() - 1) % states.size()}) {
      EXPECT_EQ(all[i], digests(*reference, {&states[i], 1})[0]) << "hash " << i;
    }
  }
}

TEST(GpuHash, MultipliesEdgeValuesAsTheCpuDoes) {
  constexpr std::array<std::uint32_t, 4> kEdges{0, 1, 1U << 31, ~0U};
  std::vector<Block> xs;
  std::vector<Block> ys;
  for (std::size_t i = 0; i < 4096; ++i) {
    const auto edge = [&](int place) { return kEdges[i >> 2 * place & 3]; };
    xs.push_back(Block{edge(0), edge(1), edge(2), edge(3)});
    ys.push_back(Block{edge(4), edge(5), 0, 0});
  }
  gpu::Device& device = *placement().device;
  const gpu::Array<Block> results(device, xs);
  const gpu::Array<Block> factors(device, ys);
  const gpu::Launcher<BlockChainArgs<Block, Block>> kernel(placement(), {"mul_add_crossed"});
  kernel(xs.size(), {results.get(), factors.get(), 1});
  const auto got = results.read();
  for (std::size_t i = 0; i < xs.size(); ++i) {
    const Block expected = CpuCore<AesUnit::kTables>::mul_add(xs[i], ys[i], xs[i]);
    ASSERT_EQ(hex(bytes_of(got[i])), hex(bytes_of(expected))) << i;
  }
}

TEST(HashBatch, FitsFreeMemoryAndTheLimit) {
  constexpr std::size_t kGiB = std::size_t{1} << 30;
  const gpu::Card card{0, "Test Card", 100, 1e9};
  EXPECT_EQ(gpu_batch_size({}, card, 100 * kGiB), 25600);
  EXPECT_EQ(gpu_batch_size({}, card, 8 * kGiB), 3071);
  EXPECT_EQ(gpu_batch_size({.memory = 8 * kGiB}, card, 8 * kGiB), 4030);
  EXPECT_EQ(gpu_batch_size({}, card, 60 * kGiB), 25600);
  EXPECT_EQ(gpu_batch_size({.variant = kLite}, card, 8 * kGiB), 6140);
  EXPECT_EQ(gpu_batch_size({.memory = kGiB}, card, 8 * kGiB), 512);
  EXPECT_CONTAINS(failure_of([&] { gpu_batch_size({}, card, 100 << 20); }),
                  "Test Card has only 100 MiB free");
}

TEST(HashBatch, AsksForAGpuOnlyWhenManyCanRunAtOnce) {
  const auto prefers_gpu = [](const Settings& settings, std::size_t hashes) {
    const WorkEstimate estimate = estimate_of(settings, hashes, 8);
    return estimate.gpu_seconds < estimate.cpu_seconds;
  };
  EXPECT_FALSE(prefers_gpu({}, 20));
  EXPECT_TRUE(prefers_gpu({}, 5000));
  EXPECT_FALSE(prefers_gpu({.memory = 16 << 20}, 5000));
}

/// Spoils the digests from one onwards.
class FaultyBackend final : public Backend {
 public:
  explicit FaultyBackend(std::size_t first_wrong) : first_wrong_(first_wrong) {}

  std::size_t batch_size() const override { return sound_->batch_size(); }

  std::vector<Digest> hash(std::span<const State> inputs, const HashCounter& count) override {
    std::vector<Digest> results = sound_->hash(inputs, count);
    for (std::size_t i = first_wrong_; i < results.size(); ++i) results[i].back() ^= 1;
    return results;
  }

 private:
  std::size_t first_wrong_;
  std::unique_ptr<Backend> sound_ = make_cpu_backend({.variant = kTiny}, 1);
};

TEST(HashSpotCheck, PassesRightBatchesAndStopsWrongOnes) {
  const auto run = [](std::size_t first_wrong) {
    const auto checked = with_spot_checks(std::make_unique<FaultyBackend>(first_wrong), kTiny);
    return digests(*checked, numbered_states(20));
  };
  EXPECT_EQ(run(20).size(), 20);
  EXPECT_THROW(run(19), WrongResult);
  EXPECT_THROW(run(0), WrongResult);
}

}  // namespace
}  // namespace limbsmith::test::cryptonight_tests
