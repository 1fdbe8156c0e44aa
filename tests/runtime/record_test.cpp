#include "support.hpp"

namespace clyth::test {
namespace {

struct Tag {
  bool is_set;
  std::int16_t codes[2];  // NOLINT(modernize-avoid-c-arrays)
};
CLYTH_RECORD(Tag, is_set, codes)

struct Particle {
  std::uint8_t kind;
  double mass;
  std::array<float, 3> position;
  Tag tag;
};
CLYTH_RECORD(Particle, kind, mass, position, tag)

struct Swapped {
  float value;
  std::int32_t key;
};
CLYTH_RECORD(Swapped, value, key)

TEST(Records, StructsAreElementsAndArguments) {
  const Kernel push = kernel(R"(
@clyth.kernel
def push(particles, by):
    p = particles[clrt.get_global_id(0)]
    p.mass += by.mass * p.kind
    p.position[2] += by.position[1]
    p.tag.codes[1] = by.tag.codes[0]
    p.tag.is_set = True
)");
  const Array particles =
      to_device(queue(), std::vector<Particle>{{1, 0.5, {1, 2, 3}}, {2, 1.5, {4, 5, 6}}});
  push(particles.slice({.step = -1}), Particle{0, 10, {0, 100, 0}, {false, {-7, 0}}});
  const Particle last = particles.get<Particle>().at(1);
  EXPECT_EQ(last.mass, 21.5);
  EXPECT_EQ(last.position, (std::array<float, 3>{4, 5, 106}));
  EXPECT_EQ(last.tag.codes[1], -7);
  EXPECT_TRUE(last.tag.is_set);
  EXPECT_TRUE(has(push.source(particles, Particle{}), "global Particle*"));
}

TEST(Records, LayoutsAreChecked) {
  const Kernel clear = kernel(R"(
import numpy as np
Pair = np.dtype([("key", int32), ("value", float32)])
@clyth.task
def clear(pairs: Pair[:]):
    pairs[0].key = 0
)");
  const Array pairs = Array::zeros(queue(), dtype_of<Swapped>, {2});
  EXPECT_TRUE(
      has(thrown<ArgumentError>([&] { return clear(pairs); }).what(),
          "must be {key: int32, value: float32}[:], and it is {value: float32, key: int32}[2]"));
  EXPECT_THROW((void)pairs.get<Tag>(), ArgumentError);
  EXPECT_THROW((void)pairs.get<std::uint8_t>(), ArgumentError);
  EXPECT_THROW(Array(pairs.buffer(), pairs.dtype(), {1}, {}, 4), ArgumentError);
}

TEST(Records, BadLayoutsAreRefused) {
  const DType f = dtype_of<float>;
  EXPECT_EQ(record_dtype({"", {{"value", f, {}, 0}, {"key", dtype_of<int>, {}, 4}}, 8}),
            dtype_of<Swapped>);
  EXPECT_THROW(record_dtype({"", {}, 4}), Error);
  EXPECT_THROW(record_dtype({"", {{"a", f, {}, 1}}, 4}), Error);
  EXPECT_THROW(record_dtype({"", {{"a", f, {}, -1}}, 4}), Error);
  EXPECT_THROW(record_dtype({"", {{"a", f, {INT64_MAX, 4}, 0}}, 4}), Error);
  EXPECT_THROW(record_dtype({"", {{"a", f, {}, 0}, {"a", f, {}, 4}}, 8}), Error);
  EXPECT_THROW(record_dtype({"", {{"a", f, {}, 0}, {"b", f, {}, 3}}, 8}), Error);
}

TEST(Groups, TuplesAndInstances) {
  const Module parsed = module(R"(
from dataclasses import dataclass
@dataclass
class Line:
    slope: int
    xs: int32[:]
    shift: int = 100
    def __call__(self, i):
        return self.slope * self.xs[i] + self.shift
@clyth.kernel
def draw(outputs, line):
    i = clrt.get_global_id(0)
    outputs[0][i] = line(i) + outputs[1][0]
)");
  const Kernel draw(queue(), parsed.kernel("draw"));
  const Array out = zeros({3});
  const Array xs = to_device(queue(), iota(3));
  const auto call = [&](int slope) {
    return draw.launch(std::vector<Argument>{
        std::tuple(out, std::tuple(slope)),
        instance(parsed.evaluate("Line"), {keyword("xs", xs), keyword("slope", slope)})});
  };
  const Launch first = call(2);
  EXPECT_EQ(out.get<std::int32_t>(), (Ints{102, 104, 106}));
  EXPECT_EQ(call(3).plan.variant, first.plan.variant);
  EXPECT_EQ(out.get<std::int32_t>(), (Ints{103, 106, 109}));
  EXPECT_TRUE(first.plan.access.at(2).writes);
  EXPECT_TRUE(has(
      thrown<ArgumentError>([&] { return draw(out, instance(parsed.evaluate("1"), {})); }).what(),
      "an instance needs a class"));
}

}  // namespace
}  // namespace clyth::test
