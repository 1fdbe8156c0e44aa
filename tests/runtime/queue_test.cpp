// The order of commands: events, foreign queues, threads and fork.
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "support.hpp"

namespace clyth::test {
namespace {

/// Two calls give different results in different orders.
constexpr const char* kAppend = R"(
@clyth.kernel
def append(a, digit):
    i = clrt.get_global_id(0)
    a[i] = a[i] * 10 + digit
)";

TEST(Queue, WrappingAHandleTwiceGivesOneQueue) {
  const Queue again = Queue::wrap(queue().handle());
  EXPECT_EQ(again, queue());
  EXPECT_EQ(again.context(), queue().context());
  EXPECT_THROW(Queue::wrap(nullptr), ArgumentError);
}

TEST(Queue, KeepsOrderOnAnOutOfOrderQueue) {
  const Foreign foreign(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const Queue wrapped = Queue::wrap(foreign.queue.get());
  const Kernel append = kernel(kAppend, wrapped);
  const Array a = zeros({4096}, wrapped);

  // Without ordering, everything after the gated launch would overtake it.
  const auto gate = Handle<cl_event>::adopt(clCreateUserEvent(wrapped.context(), nullptr));
  append.launch(std::array<Argument, 2>{a, 1}, std::array{Event::wrap(gate.get())});
  for (int digit = 2; digit <= 6; ++digit) append(a, digit);
  clSetUserEventStatus(gate.get(), CL_COMPLETE);
  EXPECT_EQ(a.get<std::int32_t>(), Ints(4096, 123456));
}

TEST(Queue, AnArrayOrdersItsUsesAcrossQueues) {
  const Queue second(queue().context(), queue().device());
  const Kernel here = kernel(kAppend);
  const Kernel there(second, here.definition());
  const Array a = zeros({4096});

  const auto gate = Handle<cl_event>::adopt(clCreateUserEvent(queue().context(), nullptr));
  here.launch(std::array<Argument, 2>{a, 1}, std::array{Event::wrap(gate.get())});
  there(a, 2);
  here(a, 3);
  there(a, 4);
  clSetUserEventStatus(gate.get(), CL_COMPLETE);
  EXPECT_EQ(a.get<std::int32_t>(), Ints(4096, 1234));
}

TEST(Queue, LaunchesWaitForEventsAndGiveThem) {
  const Array a = zeros({4});
  const auto gate = Handle<cl_event>::adopt(clCreateUserEvent(queue().context(), nullptr));
  const Event event =
      kernel(kAdd).launch(std::array<Argument, 2>{a, 1}, std::array{Event::wrap(gate.get())}).event;
  EXPECT_FALSE(event.done());

  clSetUserEventStatus(gate.get(), CL_COMPLETE);
  cl_event raw = event.handle();
  EXPECT_EQ(clWaitForEvents(1, &raw), CL_SUCCESS);
  EXPECT_TRUE(event.done());
  EXPECT_EQ(a.get<std::int32_t>(), Ints(4, 1));
}

TEST(Queue, EventsAreTimedOnlyWithProfiling) {
  const Queue profiled(queue().context(), queue().device(), {.profiling = true});
  EXPECT_GT(kernel(kAdd, profiled)(zeros({1 << 16}, profiled), 1).duration().count(), 0);
  const auto error = thrown<DeviceError>([] { return kernel(kAdd)(zeros({4}), 1).duration(); });
  EXPECT_TRUE(has(error.what(), "profiling"));
}

TEST(Queue, ThreadsMayShareAKernel) {
  const Kernel add = kernel(kAdd);
  std::array<Ints, 4> results;
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (int t = 0; t < 4; ++t) {
      threads.emplace_back([&, t] {
        const Array a = zeros({64});
        for (int n = 0; n < 300; ++n) add(a, t);
        results[t] = a.get<std::int32_t>();
      });
    }
  }
  for (int t = 0; t < 4; ++t) EXPECT_EQ(results[t], Ints(64, 300 * t));
}

TEST(Queue, UseAfterForkIsAnErrorAndNotAHang) {
  const Kernel add = kernel(kAdd);
  const Array a = zeros({4});
  add(a, 1).wait();

  const pid_t child = fork();
  ASSERT_GE(child, 0);
  if (child == 0) {
    alarm(60);
    const auto refused = [](auto action) {
      try {
        (void)action();
        return false;
      } catch (const DeviceError& error) {
        return bool(has(error.what(), "forked"));
      }
    };
    const bool all = refused([&] { add(a, 1); }) &&
                     refused([&] { return a.get<std::int32_t>(); }) &&
                     refused([] { queue().finish(); }) && refused([] { return Queue(); });
    _exit(all ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(a.get<std::int32_t>(), Ints(4, 1));
}

}  // namespace
}  // namespace clyth::test
