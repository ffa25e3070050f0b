// Where a job runs and with which image, on a card and with a compiler that only pretend.

#include <fstream>

#include "ecm/factorer.hpp"
#include "harness.hpp"
#include "idle_card.hpp"

namespace limbsmith::test::gpu_tests {
namespace {

class ListingCompiler final : public gpu::Compiler {
 public:
  std::string version() override {
    if (is_missing) throw Error("there is no NVRTC");
    return release;
  }

  std::string compile(const gpu::Image& image, int architecture,
                      const std::function<void()>& while_waiting) override {
    while_waiting();
    if (fails) throw Error("no Python");
    made.emplace_back(image.id);
    return fmt::format("{} {} {}", image.id, architecture, image.field.fixed_modulus);
  }

  bool is_missing = false;
  bool fails = false;
  std::string release = "1";
  std::vector<std::string> made;
};

class Placing : public testing::Test, public Monitor {
 protected:
  using Names = std::vector<std::string>;
  static constexpr gpu::SharedMemory kRoomy{120 << 10, 0};
  static constexpr std::array<gpu::Image, 9> kImages{{
      {"ecm", {8, "cios", 1, "launch"}, {1}, {1, 8, 75}, "8", kHopper, ""},
      {"ecm", {10, "cios", 1, "launch"}, {2}, {9, 10, 75, true, true}, "10"},
      {"ecm", {10, "tensor", 1, "launch"}, {1.5}, {9, 10, 80, true, true}, "10_tensor"},
      {"ecm", {16, "cios", 1, "launch"}, {4, 300}, {11, 16, 75}, "16"},
      {"ecm", {16, "split", 8, "launch"}, {6, 100}, {11, 16, 75}, "16_split8", kHopper, ""},
      {"ecm",
       {16, "tensor", 1, "launch", kRoomy},
       {3, 300},
       {11, 16, 80},
       "16_tensor",
       kHopper,
       ""},
      {"ecm", {16, "future", 1, "launch"}, {1, 1}, {11, 16, 100}, "16_future"},
      {"ecm", {20, "split", 2, "launch"}, {9}, {17, 20, 75}, "20_split2"},
      {"ecm", {20, "slow", 1, "launch"}, {90}, {17, 20, 75}, "20_slow"},
  }};

  static inline Names checked, timed;
  static inline bool is_wrong = false;
  static constexpr KernelKind kKernel{
      "ecm",
      [](Placement where, const Integer& /*n*/) {
        checked.emplace_back(static_cast<const char*>(where.image->code));
        if (is_wrong) throw WrongResult("wrong");
      },
      [](Placement where, const Integer& /*n*/) {
        timed.push_back(where.image->field.name());
        return !where.image->field.fixed_modulus.empty() ? 3. : timed.back() == "cios" ? 2. : 1.;
      }};

  Placing() {
    checked = timed = {};
    is_wrong = false;
  }

  DeviceSelector with_card(std::string_view choice, int architecture = 90) {
    const auto open = [this, architecture](int /*index*/) {
      ++starts;
      return std::make_unique<IdleCard>(
          gpu::Card{0, "Test Card", 100, 1e9, architecture, gpu::shared_bytes_of(architecture)});
    };
    return {DeviceChoice::parse(choice), 2, *this, open, {kImages, compiler, cache}};
  }

  DeviceSelector without_card(std::string_view choice, std::span<const gpu::Image> all = kImages) {
    const auto open = [](int /*index*/) -> std::unique_ptr<gpu::Device> {
      throw Error("none here");
    };
    return {DeviceChoice::parse(choice), 2, *this, open, {all, compiler, cache}};
  }

  static WorkEstimate work(int words, double gpu_seconds, double cpu_seconds = 1e9) {
    return {kKernel, words, cpu_seconds, gpu_seconds};
  }

  /// What a new process takes.
  std::string image_for(const WorkEstimate& estimate, int architecture = 90) {
    DeviceSelector devices = with_card("auto", architecture);
    const gpu::Image* image = devices.place(estimate).image;
    if (image == nullptr) return "cpu";
    return fmt::format("{}{}", image->id, image->field.fixed_modulus.empty() ? "" : " fixed");
  }

  void note(std::string_view message) override { notes += fmt::format("{}\n", message); }
  bool stop_requested() override { return stops; }

  TemporaryFolder home;
  std::filesystem::path cache = home.path() / "cache";
  std::shared_ptr<ListingCompiler> compiler = std::make_shared<ListingCompiler>();
  std::string notes;
  int starts = 0;
  bool stops = false;
};

TEST_F(Placing, ABuiltWidthNeedsNoCompilerAndNoCache) {
  compiler->is_missing = true;
  DeviceSelector devices = with_card("auto");
  EXPECT_EQ(devices.place(work(3, 1e6)).image->id, "8");
  EXPECT_EQ(devices.place(work(16, 1e6)).image->id, "16_tensor");
  EXPECT_EQ(starts, 1);
  EXPECT_CONTAINS(notes, "running on GPU 0 (Test Card) at 16 words, tensor");
  EXPECT_FALSE(std::filesystem::exists(cache));
}

TEST_F(Placing, ASmallBatchGetsMoreLanes) {
  const auto image = [&](double batch) { return image_for({kKernel, 16, 1e9, 1, batch}); };
  EXPECT_EQ(image(1), "16_split8");
  EXPECT_EQ(image(3900), "16_split8");
  EXPECT_EQ(image(4100), "16_tensor");
  EXPECT_EQ(image(WorkEstimate::kUnlimited), "16_tensor");
}

TEST_F(Placing, ALongJobGetsItsExactWidthAndThenEveryJobDoes) {
  EXPECT_EQ(image_for(work(10, 0.1)), "16_tensor");
  EXPECT_EQ(compiler->made, Names());
  EXPECT_EQ(image_for(work(10, 100)), "10_tensor");
  EXPECT_EQ(image_for(work(10, 0.1)), "10_tensor");
  EXPECT_EQ(compiler->made, Names{"10_tensor"});
  EXPECT_EQ(checked, Names(2, "10_tensor 90 "));
}

TEST_F(Placing, ShortJobsCompileOnceTheyHaveLostAsMuchTime) {
  // Each loses a second, and the compiler is expected to take 2.7.
  EXPECT_EQ(image_for(work(10, 1)), "16_tensor");
  EXPECT_EQ(image_for(work(10, 1)), "16_tensor");
  EXPECT_EQ(image_for(work(10, 1)), "10_tensor");
}

TEST_F(Placing, ANumberBeyondTheBuiltWidthsTakesTheSoonerOfTheCpuAndTheCompiler) {
  EXPECT_EQ(image_for(work(17, 0.01, 1)), "cpu");
  EXPECT_CONTAINS(notes, "too small to repay compiling");
  EXPECT_EQ(image_for(work(17, 0.01, 60)), "20_split2");
  compiler->release = "2";
  EXPECT_EQ(with_card("gpu").place(work(17, 0.01, 0.001)).image->field.words, 20);
  EXPECT_EQ(compiler->made, Names(2, "20_split2"));
}

TEST_F(Placing, ANumberBeyondTheCatalogueRunsOnTheCpuOrIsRefused) {
  EXPECT_EQ(image_for(work(21, 1)), "cpu");
  EXPECT_CONTAINS(notes, "needs 21 words, and GPU kernels end at 20");
  DeviceSelector devices = with_card("gpu");
  Random random(1);
  ecm::Factorer factorer((NTL::power2_ZZ(1279) - 1) * 1000003, devices, random);
  EXPECT_THROW(factorer.step(), Refused);
  EXPECT_EQ(factorer.result().composites.size(), 1);
}

TEST_F(Placing, WithoutACompilerTheBuiltImagesServe) {
  for (bool* fault : {&compiler->fails, &compiler->is_missing}) {
    *fault = true;
    const char* cause = compiler->is_missing ? "no NVRTC" : "no Python";
    notes.clear();
    EXPECT_EQ(image_for(work(10, 100)), "16_tensor");
    EXPECT_CONTAINS(notes, cause);
    EXPECT_EQ(image_for(work(17, 100)), "cpu");
    const std::string refusal = failure_of([&] { with_card("gpu").place(work(17, 100)); });
    EXPECT_CONTAINS(refusal, cause);
    EXPECT_CONTAINS(refusal, "-Dwords=17 -Dcuda_arch=90");
  }
}

TEST_F(Placing, WithoutACacheEachRunCompiles) {
  std::ofstream(cache) << "a file";
  cache /= "kernels";
  EXPECT_EQ(image_for(work(10, 100)), "10_tensor");
  EXPECT_EQ(image_for(work(10, 100)), "10_tensor");
  EXPECT_EQ(compiler->made.size(), 2);
  EXPECT_CONTAINS(notes, "must compile it again, since " + cache.string());
}

TEST_F(Placing, AnImageThatFailsItsCheckIsNeitherUsedNorKept) {
  for (int run = 0; run < 2; ++run) {  // a new one, and then one from the cache
    is_wrong = true;
    EXPECT_THROW(image_for(work(10, 100)), WrongResult);
    EXPECT_TRUE(gpu::KernelCache(cache).list().empty());
    is_wrong = false;
    EXPECT_EQ(image_for(work(10, 100)), "10_tensor");
  }
  EXPECT_EQ(compiler->made.size(), 3);
}

TEST_F(Placing, TheMonitorCanStopTheCompiler) {
  stops = true;
  EXPECT_THROW(image_for(work(10, 100)), Interrupted);
  EXPECT_TRUE(gpu::KernelCache(cache).list().empty());
}

TEST_F(Placing, EachCardGetsWhatItHasInstructionsAndRoomFor) {
  EXPECT_EQ(image_for(work(16, 1), 75), "16");
  EXPECT_EQ(image_for(work(16, 1), 80), "16_tensor");
  EXPECT_EQ(image_for(work(16, 1), 86), "16");
  EXPECT_EQ(image_for(work(16, 1), 120), "16_future");
  EXPECT_EQ(checked, (Names{"16 75 ", "16_tensor 80 ", "16 86 ", "16_future 120 "}));
}

TEST_F(Placing, ALongJobOnAnUnmeasuredCardTimesTheLikelyImagesOnce) {
  EXPECT_EQ(image_for(work(10, 1e4), 90), "10_tensor");
  EXPECT_EQ(image_for(work(10, 10), 89), "10_tensor");
  EXPECT_EQ(image_for(work(20, 1e4), 89), "20_split2");
  EXPECT_EQ(timed, Names());
  EXPECT_EQ(image_for(work(10, 1e4), 89), "10");
  EXPECT_EQ(image_for(work(10, 1e4), 89), "10");
  EXPECT_EQ(image_for(work(10, 0.1), 89), "10");
  EXPECT_EQ(timed, (Names{"tensor", "cios"}));
}

TEST_F(Placing, ASparseModulusIsCompiledInForItselfAlone) {
  const auto image = [&](const Integer& n, double seconds) {
    WorkEstimate estimate = work(10, seconds);
    estimate.modulus = n;
    return image_for(estimate);
  };
  Random random(1);
  const Integer top = NTL::power2_ZZ(317);
  EXPECT_EQ(image(random_odd(317, random), 1e4), "10_tensor");
  EXPECT_EQ(image(top - 1, 10), "10_tensor");
  EXPECT_EQ(image(top - 1, 1e4), "10 fixed");
  EXPECT_EQ(checked.back(), "10 90 " + to_digits(top - 1, 16));
  EXPECT_EQ(image(top - 1, 0.1), "10 fixed");
  EXPECT_EQ(image(top + 1, 0.1), "10_tensor");
}

TEST_F(Placing, AForecastCompilesNothing) {
  EXPECT_EQ(with_card("auto", 89).expected_seconds(work(10, 1e8)), 1e8);
  EXPECT_EQ(with_card("auto").expected_seconds(work(21, 1e8)), 1e9);
  EXPECT_EQ(with_card("cpu").expected_seconds(work(8, 1e8)), 1e9);
  EXPECT_EQ(compiler->made, Names());
}

TEST_F(Placing, AShortJobDoesNotStartTheGpu) {
  EXPECT_EQ(image_for(work(8, 0.001, 0.1)), "cpu");
  EXPECT_EQ(starts, 0);
  EXPECT_CONTAINS(notes, "too small to repay a GPU");
}

TEST_F(Placing, AMissingGpuIsNamedOnce) {
  DeviceSelector devices = without_card("auto");
  devices.place(work(8, 1));
  devices.place(work(8, 0.001, 0.1));
  EXPECT_EQ(notes, "running on the CPU (2 threads): no usable GPU: none here\n");
  EXPECT_EQ(failure_of([&] { without_card("gpu:1"); }), "no usable GPU: none here");
}

TEST_F(Placing, ABuildWithoutKernelsDoesNotBlameTheSizeOfTheWork) {
  without_card("auto", {}).place(work(8, 0.001, 0.1));
  EXPECT_EQ(notes, "running on the CPU (2 threads): no usable GPU: none here\n");
}

}  // namespace
}  // namespace limbsmith::test::gpu_tests
