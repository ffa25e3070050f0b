// The real catalogue, and kernels that the real compiler makes from it.

#include "batch/gpu_backend.hpp"
#include "cryptonight/backend.hpp"
#include "dlog/walks/backend.hpp"
#include "ecm/backends/backend.hpp"
#include "gpu/launch.hpp"
#include "harness.hpp"

namespace limbsmith::test::gpu_tests {
namespace {

constexpr std::array kArchitectures{75, 80, 86, 89, 90, 100, 120};

TEST(Catalogue, EveryWidthHasAnImageThatSuitsEachCard) {
  if (gpu::runtime_images().empty()) GTEST_SKIP() << "this build has no CUDA";
  for (const int architecture : {75, 86, 90}) {
    const gpu::Card card = gpu::typical_card(architecture);
    for (const char* kernel : {"ecm", "rho", "batch", "batch_many"}) {
      for (int words = 1; words <= 1024; words += 1 + words / 100) {
        SCOPED_TRACE(fmt::format("{} at {} words on {}", kernel, words, card.name));
        const auto exact = gpu::candidates(gpu::runtime_images(), kernel, words, card);
        const gpu::Image* image = gpu::ideal(exact, card, WorkEstimate::kUnlimited);
        ASSERT_NE(image, nullptr);
        EXPECT_GE(image->field.words, words);
        EXPECT_LT(image->field.words, words + 2 * image->field.lanes);
        EXPECT_LE(image->scope.oldest_architecture, architecture);
        EXPECT_LE(image->field.shared_memory.bytes(gpu::kBlockThreads), card.shared_bytes);
      }
    }
  }
}

TEST(Catalogue, OnlyLongChainsOnHopperTakeResidueNumbers) {
  if (gpu::runtime_images().empty()) GTEST_SKIP() << "this build has no CUDA";
  const auto chosen = [](int architecture, gpu::Chains chains) {
    const gpu::Card card = gpu::typical_card(architecture);
    const auto exact = gpu::candidates(gpu::runtime_images(), "batch", 64, card, chains);
    return gpu::ideal(exact, card, WorkEstimate::kUnlimited)->field.name();
  };
  EXPECT_EQ(chosen(90, gpu::Chains::kLong), "rns");
  EXPECT_EQ(chosen(90, gpu::Chains::kShort), "tensor");
  EXPECT_EQ(chosen(100, gpu::Chains::kLong), "tensor");
}

TEST(Catalogue, ATableThatTheCardCannotHoldIsNoCandidate) {
  if (gpu::runtime_images().empty()) GTEST_SKIP() << "this build has no CUDA";
  EXPECT_EQ(gpu::candidates(gpu::runtime_images(), "ecm", 1024, gpu::typical_card(86)).size(), 1);
}

TEST(Catalogue, SmallerBlocksStayWithinThePadding) {
  const gpu::Kernel kernel{.block_threads = 384, .shared_memory = {}, .least_block = 128};
  for (std::size_t threads = 1; threads < 60'000; threads += 97) {
    const gpu::Grid grid = gpu::grid_for(gpu::typical_card(90), kernel, threads);
    EXPECT_EQ(grid.block_threads % 128, 0);
    EXPECT_GE(grid.blocks * grid.block_threads, threads);
    EXPECT_LE(grid.blocks * grid.block_threads, kernel.padded(threads));
  }
}

TEST(Catalogue, TheBuildHasEmbeddedWhatTheRuntimeChooses) {
  if (gpu::runtime_images().empty()) GTEST_SKIP() << "this build has no CUDA";
  for (const int architecture : {LIMBSMITH_ARCHITECTURES}) {
    const gpu::Card card = gpu::typical_card(architecture);
    for (const int words : {LIMBSMITH_WIDTHS}) {
      for (const char* kernel : {"ecm", "ecm_many", "rho", "batch", "batch_many"}) {
        const auto exact = gpu::candidates(gpu::runtime_images(), kernel, words, card);
        for (const double batch : {2048., WorkEstimate::kUnlimited}) {
          const gpu::Image* image = gpu::ideal(exact, card, batch);
          EXPECT_TRUE(image == nullptr || image->is_embedded_for(architecture)) << image->id;
        }
      }
    }
  }
}

/// The card under test with an older one's instructions and any other's shared memory.
class LimitedCard final : public gpu::Device {
 public:
  explicit LimitedCard(int architecture) {
    card_.architecture = std::min(architecture, card_.architecture);
    card_.shared_bytes = std::min(gpu::shared_bytes_of(architecture), card_.shared_bytes);
  }

  const gpu::Card& card() const override { return card_; }
  std::size_t free_bytes() override { return real_->free_bytes(); }
  std::shared_ptr<void> allocate(std::size_t bytes) override { return real_->allocate(bytes); }
  void copy(void* to, const void* from, std::size_t bytes) override {
    real_->copy(to, from, bytes);
  }
  gpu::Kernel load(const gpu::Image& image, const std::string& name) override {
    return real_->load(image, name);
  }
  double launch(const gpu::Kernel& kernel, gpu::Grid grid, std::span<void*> arguments) override {
    EXPECT_LE(kernel.shared_memory.bytes(kernel.block_threads), card_.shared_bytes);
    ++launches;
    return real_->launch(kernel, grid, arguments);
  }

  int launches = 0;

 private:
  std::unique_ptr<gpu::Device> real_ = gpu::Device::open(0);
  gpu::Card card_ = real_->card();
};

struct Request {
  int architecture;
  const KernelKind* kernel;
  int words;
};

/// A new image's check compares each of its entry points with the CPU.
void compile_and_check(const std::vector<Request>& requests, gpu::CodeFormat format) {
  parallel_for(available_cores(), requests.size(), [&](std::size_t i) {
    const Request& request = requests[i];
    LimitedCard device(request.architecture);
    const gpu::Card& card = device.card();
    gpu::Image image = *gpu::ideal(
        gpu::candidates(gpu::runtime_images(), request.kernel->name, request.words, card), card,
        WorkEstimate::kUnlimited);
    image.architectures = {};
    Monitor silent;
    gpu::KernelProvider provider(device, {.compiler = gpu::make_compiler(format)}, silent);
    EXPECT_EQ(failure_of([&] { provider.get(image, *request.kernel); }), "")
        << image.id << " for sm_" << request.architecture;
    EXPECT_GT(device.launches, 1);
  });
}

TEST(GpuOnDemand, OddAndExtremeWidthsAgreeWithTheCpu) {
  const int own = devices().device().card().architecture;
  std::vector<Request> requests{{own, &cryptonight::kHashKernel, 0},
                                {own, &ecm::kManyNumbersKernel, 1},
                                {own, &ecm::kManyNumbersKernel, 11}};
  for (const int words : {1024, 626, 157, 51, 17, 1}) {
    for (const KernelKind* kernel : {&ecm::kOneNumberKernel, &dlog::kWalkKernel,
                                     &batch::kSharedModulusKernel, &batch::kOwnModuliKernel}) {
      requests.push_back({own, kernel, words});
    }
  }
  compile_and_check(requests, gpu::CodeFormat::kMachineCode);
}

TEST(GpuOnDemand, OtherCardsChoicesAgreeWithTheCpuAsPtx) {
  std::vector<Request> requests;
  for (const int architecture : kArchitectures) {
    requests.push_back({architecture, &cryptonight::kHashKernel, 0});
    requests.push_back({architecture, &ecm::kOneNumberKernel, 9});
    requests.push_back({architecture, &ecm::kOneNumberKernel, 384});
    requests.push_back({architecture, &dlog::kWalkKernel, 64});
    requests.push_back({architecture, &batch::kSharedModulusKernel, 64});
  }
  compile_and_check(requests, gpu::CodeFormat::kPtx);
}

struct Notes final : Monitor {
  void note(std::string_view message) override { text += fmt::format("{}\n", message); }
  std::string text;
};

TEST(GpuOnDemand, ALongJobTimesItsSparseModulusAndAnUnmeasuredCardsCandidates) {
  const std::vector<Request> requests{{90, &ecm::kOneNumberKernel, 8},
                                      {90, &batch::kSharedModulusKernel, 8},
                                      {86, &dlog::kWalkKernel, 8}};
  parallel_for(available_cores(), requests.size(), [&](std::size_t i) {
    const auto& [architecture, kernel, words] = requests[i];
    LimitedCard device(architecture);
    Notes notes;
    gpu::KernelProvider provider(device, {.compiler = gpu::make_compiler(gpu::CodeFormat::kPtx)},
                                 notes);
    WorkEstimate work{*kernel, words, 1e9, 1e6};
    work.modulus = NTL::power2_ZZ(251) - 9;
    EXPECT_NE(provider.get(work), nullptr);
    EXPECT_CONTAINS(notes.text, architecture == 90 ? "timing fixed modulus" : "timing cios");
  });
}

}  // namespace
}  // namespace limbsmith::test::gpu_tests
