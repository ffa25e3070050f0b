#include "dlog/walks/backend.hpp"
#include "gpu/field.hpp"
#include "gpu/launch.hpp"
#include "harness.hpp"
#include "idle_card.hpp"

namespace limbsmith::test::gpu_tests {
namespace {

TEST(Walks, ComeInWholeGroupsWhateverTheLanes) {
  IdleCard device({}, 82);
  const gpu::Image image{"rho", {512, "toeplitz", 16, "launch"}};
  EXPECT_EQ(dlog::walks_to_fill({&device, &image}, 1), 320);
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
}  // namespace limbsmith::test::gpu_tests
