// Kernels on memory of every origin and layout.
#include "support.hpp"

namespace clyth::test {
namespace {

constexpr DType kInt = dtype_of<std::int32_t>;

/// Right only if the compiler knows when `a` and `b` are the same memory.
constexpr const char* kAlias = R"(
@clyth.task
def alias(a, b):
    before = b[0]
    a[0] = before + 10
    a[1] = b[0]
)";

Handle<cl_mem> sub_buffer(const Handle<cl_mem>& parent, std::size_t origin, std::size_t size) {
  const cl_buffer_region region{origin, size};
  return Handle<cl_mem>::adopt(
      clCreateSubBuffer(parent.get(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr));
}

TEST(Memory, WrapsAnotherLibrarysBuffer) {
  const Foreign foreign;
  const auto memory = foreign.upload(iota(4));
  {
    const Queue wrapped = Queue::wrap(foreign.queue.get());
    const Array a = wrap<std::int32_t>(wrapped, memory.get(), {4});
    EXPECT_EQ(a.buffer().handle(), memory.get());
    kernel(kAdd, wrapped)(a, 10);
  }
  EXPECT_EQ(foreign.download<std::int32_t>(memory, 4), (Ints{10, 11, 12, 13}));
}

TEST(Memory, WrappingKeepsTheBufferAlive) {
  const Foreign foreign;
  const Array a =
      wrap<std::int32_t>(Queue::wrap(foreign.queue.get()), foreign.upload(iota(4)).get(), {4});
  EXPECT_EQ(a.get<std::int32_t>(), iota(4));
}

TEST(Memory, SubBuffersAreLocatedInTheirParent) {
  const Foreign foreign;
  const Queue wrapped = Queue::wrap(foreign.queue.get());
  const auto parent = foreign.upload(Ints(2048));
  const Array whole = wrap<std::int32_t>(wrapped, parent.get(), {2048});
  const Array part = wrap<std::int32_t>(wrapped, sub_buffer(parent, 4096, 16).get(), {4});
  EXPECT_EQ(part.layout().allocation, whole.layout().allocation);
  EXPECT_EQ(part.layout().origin, 4096U);

  kernel(kAdd, wrapped)(part, 7);
  EXPECT_EQ(whole.slice({1023, 1029}).get<std::int32_t>(), (Ints{0, 7, 7, 7, 7, 0}));
}

TEST(Memory, HostMemoryIsUsedWhereItLies) {
  Ints host = iota(1001);
  // One element in, so that the address is aligned for nothing wider than an int.
  const std::span<std::int32_t> tail = std::span(host).subspan(1);
  const Array a(Buffer::over(queue(), std::as_writable_bytes(tail)), kInt, {1000});
  EXPECT_EQ(a.layout().allocation, 0U);
  EXPECT_EQ(a.layout().origin, reinterpret_cast<std::uintptr_t>(tail.data()));

  kernel(kAdd)(a, -1);
  const Mapping mapping = a.map(MapMode::Read);
  EXPECT_EQ(static_cast<void*>(mapping.bytes().data()), tail.data());
  EXPECT_EQ(Ints(tail.begin(), tail.end()), iota(1000));
  EXPECT_EQ(host[0], 0);
}

TEST(Memory, HostMemoryOutlivesItsKernels) {
  auto host = std::make_shared<Ints>(1 << 20);
  const std::weak_ptr<Ints> watch = host;
  Event event;
  {
    const auto bytes = std::as_writable_bytes(std::span(*host));
    const Array a(Buffer::over(queue(), bytes, std::move(host)), kInt, {1 << 20});
    event = kernel(kAdd)(a, 1);
    EXPECT_FALSE(watch.expired());
  }
  EXPECT_TRUE(event.done());
  EXPECT_TRUE(watch.expired());
}

TEST(Memory, ReadOnlyMemoryCanOnlyBeRead) {
  const Ints host{5, 6, 7};
  const Array table(Buffer::over(queue(), std::as_bytes(std::span(host))), kInt, {3});
  const Array out = zeros({2});
  kernel(kGather)(out, table, to_device(queue(), Ints{2, 0}));
  EXPECT_EQ(out.get<std::int32_t>(), (Ints{7, 5}));
  EXPECT_THROW(kernel(kAdd)(table, 1), ArgumentError);
  EXPECT_THROW(table.fill(0), ArgumentError);
  EXPECT_EQ(table.get<std::int32_t>(), (Ints{5, 6, 7}));
}

TEST(Memory, AnotherContextsArrayIsRefusedByName) {
  const Queue other(queue().device());
  const Array out = zeros({1});
  const auto error =
      thrown<ArgumentError>([&] { kernel(kGather)(out, zeros({1}, other), zeros({1})); });
  EXPECT_TRUE(has(error.what(), "'table'"));
  EXPECT_THROW(Buffer::wrap(other, out.buffer().handle()), ArgumentError);
}

TEST(Memory, StridedReversedAndOffsetViews) {
  const Kernel number = kernel(R"(
@clyth.kernel
def number(a):
    i = clrt.get_global_id(0)
    a[i] = i + 1
)");
  const auto after = [&](Slice slice) {
    const Array a = zeros({7});
    number(a.slice(slice));
    return a.get<std::int32_t>();
  };
  EXPECT_EQ(after({1, 6}), (Ints{0, 1, 2, 3, 4, 5, 0}));
  EXPECT_EQ(after({.step = 3}), (Ints{1, 0, 0, 2, 0, 0, 3}));
  EXPECT_EQ(after({5, 0, -2}), (Ints{0, 3, 0, 2, 0, 1, 0}));
}

TEST(Memory, TransposedAndBroadcastViews) {
  const Kernel copy = kernel(R"(
@clyth.kernel
def copy(out, a):
    i, j = clrt.grid(2)
    out[i, j] = a[i, j]
)");
  const Array a = to_device(queue(), iota(6), {2, 3});
  const Array out = zeros({3, 2});
  copy(out, a.transpose());
  EXPECT_EQ(out.get<std::int32_t>(), (Ints{0, 3, 1, 4, 2, 5}));
  copy(out, Array(a.buffer(), kInt, {3, 2}, {0, 4}, 16));
  EXPECT_EQ(out.get<std::int32_t>(), (Ints{4, 5, 4, 5, 4, 5}));
}

TEST(Memory, ArgumentsMayOverlap) {
  const Kernel alias = kernel(kAlias);
  const Array apart = zeros({2});
  alias(apart, zeros({1}));
  EXPECT_EQ(apart.get<std::int32_t>(), (Ints{10, 0}));

  const Array same = zeros({2});
  alias(same, same);
  EXPECT_EQ(same.get<std::int32_t>(), (Ints{10, 10}));

  const Array views = zeros({4});
  alias(views.slice({2}),
        Array(Buffer::wrap(queue(), views.buffer().handle()), kInt, {2}, {-8}, 8));
  EXPECT_EQ(views.get<std::int32_t>(), (Ints{0, 0, 10, 10}));
}

TEST(Memory, AnEmptyArrayMayBePassed) {
  const Array out = zeros({1});
  kernel(R"(
@clyth.task
def total(out, a):
    out[0] = 100 + len(a)
    for x in a:
        out[0] += x
)")(out, zeros({0}));
  EXPECT_EQ(out.item<std::int32_t>(), 100);
}

TEST(Memory, DroppingAnArrayInUseIsSafe) {
  const Kernel gather = kernel(kGather);
  const Array out = zeros({1000});
  const Array where = to_device(queue(), iota(1000));
  const auto gate = Handle<cl_event>::adopt(clCreateUserEvent(queue().context(), nullptr));
  {
    const std::array<Argument, 3> arguments{out, to_device(queue(), iota(1000)), where};
    gather.launch(arguments, std::array{Event::wrap(gate.get())});
  }
  const Array reuse = to_device(Queue(queue().context(), queue().device()), Ints(1000, -1));
  clSetUserEventStatus(gate.get(), CL_COMPLETE);
  EXPECT_EQ(out.get<std::int32_t>(), iota(1000));
}

}  // namespace
}  // namespace clyth::test
