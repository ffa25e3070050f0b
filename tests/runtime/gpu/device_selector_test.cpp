#include "dlog/walks/backend.hpp"
#include "ecm/factorer.hpp"
#include "gpu/field.hpp"
#include "gpu/launch.hpp"
#include "harness.hpp"

namespace limbsmith::test {
namespace {

/// Placing a job needs only the card's description.
class NamedDevice final : public gpu::Device {
 public:
  const gpu::Card& card() const override { return card_; }
  std::size_t free_bytes() override { return 0; }
  std::shared_ptr<void> allocate(std::size_t /*bytes*/) override { return {}; }
  void copy(void* /*to*/, const void* /*from*/, std::size_t /*bytes*/) override {}
  gpu::Kernel load(const gpu::Image& /*image*/, const std::string& /*name*/) override {
    return {nullptr, 64, {}, 82};
  }
  double launch(const gpu::Kernel& /*kernel*/, gpu::Grid /*grid*/,
                std::span<void*> /*arguments*/) override {
    return 0;
  }

 private:
  gpu::Card card_{0, "Test Card", 100, 1e9, 90};
};

class Placing : public testing::Test, public Monitor {
 protected:
  static constexpr std::array<gpu::Image, 7> kImages{{
      {"ecm", {16, "cios", 1, "launch"}, {16, 75, 79, 1, 1}},
      {"ecm", {16, "split", 8, "launch"}, {16, 75, 999, 6, 100}},
      {"ecm", {16, "tensor", 1, "launch"}, {16, 80, 999, 2, 300}},
      {"ecm", {16, "future", 1, "launch"}, {16, 100, 999, 1, 1}},
      {"ecm", {8, "cios", 1, "launch"}, {8}},
      {"ecm", {16, "split", 8, "launch"}, {8, 75, 999, 6, 100}},
      {"rho", {4, "cios", 1, "launch"}, {4}},
  }};

  DeviceSelector with_card(std::string_view choice) {
    const auto open = [this](int /*index*/) {
      ++starts;
      return std::make_unique<NamedDevice>();
    };
    return {DeviceChoice::parse(choice), 2, *this, open, kImages};
  }

  DeviceSelector without_card(std::string_view choice) {
    const auto open = [](int /*index*/) -> std::unique_ptr<gpu::Device> {
      throw Error("none here");
    };
    return {DeviceChoice::parse(choice), 2, *this, open, kImages};
  }

  void note(std::string_view message) override { notes += fmt::format("{}\n", message); }

  std::string notes;
  int starts = 0;
};

TEST_F(Placing, TakesTheNarrowestImageThatFits) {
  DeviceSelector devices = with_card("auto");
  EXPECT_EQ(devices.place(WorkEstimate::unbounded("ecm", 3)).image->field.words, 8);
  EXPECT_EQ(devices.place(WorkEstimate::unbounded("ecm", 8)).image->field.words, 8);
  EXPECT_EQ(devices.place(WorkEstimate::unbounded("ecm", 9)).image->field.words, 16);
  EXPECT_EQ(starts, 1);
  EXPECT_CONTAINS(notes, "running on GPU 0 (Test Card) at 16 words");
}

TEST_F(Placing, FactoringANumberThatIsTooWideIsRefused) {
  DeviceSelector devices = with_card("gpu");
  Random random(1);
  ecm::Factorer factorer((NTL::power2_ZZ(521) - 1) * 1000003, devices, random);
  EXPECT_THROW(factorer.step(), Refused);
  EXPECT_EQ(factorer.result().composites.size(), 1);
}

TEST_F(Placing, ASmallBatchGetsMoreLanes) {
  DeviceSelector devices = with_card("gpu");
  const auto field = [&](double batch) {
    return devices.place({"ecm", 16, 0, 0, batch}).image->field.name();
  };
  EXPECT_EQ(field(1), "split:8");
  EXPECT_EQ(field(4900), "split:8");
  EXPECT_EQ(field(5100), "tensor");
  EXPECT_EQ(field(WorkEstimate().batch), "tensor");
  EXPECT_CONTAINS(notes, "at 16 words, split:8");
}

TEST_F(Placing, AlternativesHaveTheWidthAndCodeForTheCard) {
  const DeviceSelector devices = with_card("gpu");
  EXPECT_EQ(devices.alternatives("ecm", 16).size(), 2);
  EXPECT_EQ(devices.alternatives("ecm", 8).size(), 2);
}

TEST_F(Placing, WalksComeInWholeGroupsWhateverTheLanes) {
  NamedDevice device;
  const gpu::Image image{"rho", {512, "toeplitz", 16, "launch"}};
  EXPECT_EQ(dlog::walks_to_fill({&device, &image}, 1), 320);
}

TEST_F(Placing, AShortJobDoesNotStartTheGpu) {
  EXPECT_EQ(with_card("auto").place({"ecm", 8, 0.1, 0.001}).device, nullptr);
  EXPECT_EQ(starts, 0);
  EXPECT_CONTAINS(notes, "too small to repay");
}

TEST_F(Placing, AWideNumberRunsOnTheCpuOrIsRefused) {
  EXPECT_EQ(with_card("auto").place(WorkEstimate::unbounded("ecm", 17)).device, nullptr);
  EXPECT_CONTAINS(notes, "-Dwords=17");
  EXPECT_CONTAINS(failure_of([&] { with_card("gpu").place(WorkEstimate::unbounded("ecm", 17)); }),
                  "-Dwords=17");
}

TEST_F(Placing, OnlyALongJobHearsOfACloserWidth) {
  with_card("auto").place({"ecm", 10, 100, 1});
  EXPECT_EQ(notes.find("-Dwords"), std::string::npos);
  with_card("auto").place({"ecm", 10, 1e5, 100});
  EXPECT_CONTAINS(notes, "-Dwords=10");
}

TEST_F(Placing, AMissingGpuIsNamedOnce) {
  DeviceSelector devices = without_card("auto");
  devices.place(WorkEstimate::unbounded("ecm", 8));
  devices.place({"ecm", 8, 0.1, 0.001});
  EXPECT_EQ(notes, "running on the CPU (2 threads): no usable GPU: none here\n");
  EXPECT_EQ(failure_of([&] { without_card("gpu:1"); }), "no usable GPU: none here");
}

TEST_F(Placing, ABuildWithoutKernelsDoesNotBlameTheSizeOfTheWork) {
  const auto open = [](int /*index*/) -> std::unique_ptr<gpu::Device> { throw Error("no CUDA"); };
  DeviceSelector({}, 2, *this, open, {}).place({"ecm", 8, 0.1, 0.001});
  EXPECT_EQ(notes, "running on the CPU (2 threads): no usable GPU: no CUDA\n");
}

TEST(DeviceChoice, ReadsOnlyItsFourForms) {
  EXPECT_EQ(DeviceChoice::parse("gpu:12").index, 12);
  for (const char* text : {"", "cuda", "gpu:", "gpu:-1", "gpu:1x", "gpu:99999999999"}) {
    EXPECT_CONTAINS(failure_of([&] { DeviceChoice::parse(text); }), "auto, cpu, gpu or gpu:K");
  }
}

TEST(HostField, OneBitTooManyIsRefused) {
  const gpu::FieldShape shape{8, "cios", 1, "launch"};
  for (const auto& [form, bits] : {std::pair{gpu::Form::kLazy, 254}, {gpu::Form::kReduced, 256}}) {
    const Integer top = NTL::power2_ZZ(bits);
    const auto make = [&, form = form](const Integer& n) { gpu::Field(shape, form, n); };
    EXPECT_EQ(failure_of([&] { make(top - 1); }), "");
    EXPECT_CONTAINS(failure_of([&] { make(top + 1); }), "too wide");
  }
}

TEST(LaunchSizer, AimsAtATenthOfASecond) {
  gpu::LaunchSizer sizer(100);
  sizer.record(100, 0.02);
  EXPECT_EQ(sizer.steps(), 500);
  sizer.record(500, 1000);
  EXPECT_EQ(sizer.steps(), 1);
}

TEST(Grid, SmallLaunchesSpreadOverTheCard) {
  const gpu::Card card{0, "", 132, 0};
  const gpu::Kernel kernel{nullptr, 256, {}, 264};
  EXPECT_EQ(gpu::grid_for(card, kernel, 2048).block_threads, 32);
  EXPECT_EQ(gpu::grid_for(card, kernel, 132UL * 128).blocks, 132);
  EXPECT_EQ(gpu::grid_for(card, kernel, 132UL * 512).blocks, 264);
}

}  // namespace
}  // namespace limbsmith::test
