// When and where a kernel's exception reaches the host.
#include <future>
#include <thread>

#include "support.hpp"

namespace clyth::test {
namespace {

class Fault : public testing::Test {
 protected:
  /// Work-item 1 reads `table[index]`, of three elements.
  [[nodiscard]] Event gather_at(std::int32_t index) const {
    return gather(out, table, index == 0 ? good : index == 7 ? bad : worse);
  }

  Queue own{queue().context(), queue().device()};
  Kernel gather = kernel(kGather, own);
  Array out = zeros({2}, own);
  Array table = to_device(own, Ints{10, 20, 30});
  Array good = to_device(own, Ints{-1, 0});
  Array bad = to_device(own, Ints{0, 7});
  Array worse = to_device(own, Ints{0, 8});
};

TEST_F(Fault, NamesTheExceptionLineWorkItemAndValues) {
  const auto error = thrown<KernelError>([&] { gather_at(7).wait(); });
  EXPECT_EQ(error.exception(), "IndexError");
  EXPECT_EQ(error.diagnostic().location.file, "test.py");
  EXPECT_EQ(error.diagnostic().location.line, 5);
  EXPECT_EQ(error.work_item()[0], 1);
  EXPECT_TRUE(has(error.diagnostic().message, "7"));
}

TEST_F(Fault, IsThrownOnceByWhicheverWaitComesFirst) {
  const std::vector<std::function<void(const Event&)>> waits{
      [](const Event& event) { event.wait(); },
      [&](const Event&) { own.finish(); },
      [&](const Event&) { own.marker().wait(); },
      [&](const Event&) { (void)out.get<std::int32_t>(); },
      [&](const Event&) { (void)table.map(); },
      [&](const Event&) { gather_at(0).wait(); },
  };
  for (const auto& first : waits) {
    const Event event = gather_at(7);
    EXPECT_THROW(first(event), KernelError);
    for (const auto& later : waits) EXPECT_NO_THROW(later(event));
    EXPECT_EQ(out.get<std::int32_t>(), (Ints{30, 10}));
  }
}

TEST_F(Fault, IsNotBlamedOnAnEarlierLaunch) {
  const Event earlier = gather_at(0);
  const Event later = gather_at(7);
  EXPECT_NO_THROW(earlier.wait());
  EXPECT_THROW(later.wait(), KernelError);
}

TEST_F(Fault, TheFirstOfSeveralIsThrownAndTheRestStayWithTheirEvents) {
  (void)gather_at(7);
  const Event second = gather_at(8);
  EXPECT_TRUE(has(thrown<KernelError>([&] { own.finish(); }).diagnostic().message, "7"));
  EXPECT_NO_THROW(own.finish());
  EXPECT_TRUE(has(thrown<KernelError>([&] { second.wait(); }).diagnostic().message, "8"));
}

TEST_F(Fault, SurvivesThousandsOfLaterLaunches) {
  (void)gather_at(7);
  for (int n = 0; n < 2100; ++n) (void)gather_at(n % 2 == 0 ? 0 : 8);
  EXPECT_TRUE(has(thrown<KernelError>([&] { own.finish(); }).diagnostic().message, "7"));
  EXPECT_NO_THROW(gather_at(0).wait());
}

TEST_F(Fault, TheHostRunsOnlySoFarAheadOfTheDevice) {
  const Event first = gather_at(0);
  const long before = gather.plan(std::array<Argument, 3>{out, table, good}).variant.use_count();
  for (int n = 0; n < 3000; ++n) (void)gather_at(0);
  // Each launch that the runtime still remembers holds the variant.
  const long after = gather.plan(std::array<Argument, 3>{out, table, good}).variant.use_count();
  EXPECT_LE(after - before, 1024);
  EXPECT_TRUE(first.done());
}

TEST_F(Fault, GoesToTheThreadThatLaunched) {
  const Event event = gather_at(7);
  const Array unrelated = zeros({1}, own);
  auto other = std::async(std::launch::async, [&] { return unrelated.item<std::int32_t>(); });
  EXPECT_NO_THROW(other.get());
  EXPECT_THROW(event.wait(), KernelError);
}

TEST_F(Fault, GoesToAnyThreadThatReadsTheOutput) {
  (void)gather_at(7);
  auto other = std::async(std::launch::async, [&] { return out.get<std::int32_t>(); });
  EXPECT_THROW(other.get(), KernelError);
}

TEST_F(Fault, DoesNotGoToTheNextOwnerOfItsOutputsMemory) {
  const auto pooled = [&] { return Array(Buffer::pooled(own, 8), {Scalar::Int32}, {2}); };
  const Event event = gather(pooled(), table, bad);
  auto other = std::async(std::launch::async, [&] { return pooled().get<std::int32_t>(); });
  EXPECT_NO_THROW(other.get());
  EXPECT_THROW(event.wait(), KernelError);
}

TEST_F(Fault, StillGuardsItsResultsAfterAnotherThreadsFinish) {
  for (const bool reads : {false, true}) {
    const Event event = gather_at(7);
    const auto finish = [&] { std::async(std::launch::async, [&] { own.finish(); }).get(); };
    const auto look = [&] { reads ? (void)out.get<std::int32_t>() : event.wait(); };
    EXPECT_THROW(finish(), KernelError);
    EXPECT_NO_THROW(finish());
    EXPECT_NO_THROW(own.finish());
    EXPECT_THROW(look(), KernelError);
    EXPECT_NO_THROW(look());
  }
}

TEST_F(Fault, ALaunchThatTheDriverAbandonsIsAnErrorToo) {
  const auto gate = Handle<cl_event>::adopt(clCreateUserEvent(own.context(), nullptr));
  const Event after = Event::wrap(gate.get());
  kernel(kAdd, own).start(std::array<Argument, 2>{out, 1}, {&after, 1});
  clSetUserEventStatus(gate.get(), CL_OUT_OF_RESOURCES);
  EXPECT_THROW((void)out.get<std::int32_t>(), DeviceError);
  EXPECT_EQ(out.get<std::int32_t>(), (Ints{0, 0}));
}

TEST_F(Fault, OutlivesItsThread) {
  std::thread([&] { (void)gather_at(7); }).join();
  EXPECT_THROW((void)table.get<std::int32_t>(), KernelError);
}

TEST_F(Fault, OutlivesItsQueueWhenTheOutputIsElsewhere) {
  Kernel(Queue(own.context(), own.device()), gather.definition())(out, table, bad);
  EXPECT_THROW((void)out.get<std::int32_t>(), KernelError);
}

TEST_F(Fault, ThatNobodyWaitsForBecomesAWarning) {
  const Warnings warnings;
  {
    const Queue brief(own.context(), own.device());
    Kernel(brief, gather.definition())(zeros({1}, brief), zeros({1}, brief),
                                       to_device(brief, Ints{7}));
  }
  ASSERT_EQ(warnings.seen.size(), 1U);
  EXPECT_EQ(warnings.seen[0].location.line, 5);
}

}  // namespace
}  // namespace clyth::test
