#include "support.hpp"

namespace clyth::test {
namespace {

using Pixel = std::array<std::uint8_t, 4>;

constexpr const char* kInvert = R"(
@clyth.kernel
def invert(out, picture):
    y, x = clrt.grid(2)
    out[y, x] = 1 - picture[y, x]
)";

TEST(Image, IsReadAndWrittenByKernelsOfAnyQueue) {
  const Queue other(queue().context(), queue().device());
  const Image picture(other, {}, {1, 2}, std::vector<Pixel>{{0, 1, 2, 3}, {255, 254, 128, 7}});
  const Image out(other, {}, picture.shape(), picture.stored());
  kernel(kInvert)(Image::wrap(queue(), out.handle()), picture).wait();
  EXPECT_EQ(out.get<Pixel>(), (std::vector<Pixel>{{255, 254, 253, 252}, {0, 1, 127, 248}}));
}

TEST(Image, RefusesWhatDoesNotFit) {
  const auto refusal = [](const auto& action) { return thrown<ArgumentError>(action).exception(); };
  const Image image(queue(), {.dimensions = 1}, {3}, dtype_of<Pixel>);
  EXPECT_EQ(refusal([&] { (void)image.get<float>(); }), "TypeError");
  EXPECT_EQ(refusal([&] { image.write({}); }), "ValueError");
  EXPECT_EQ(refusal([&] { Image(queue(), {}, {3}, dtype_of<Pixel>); }), "ValueError");
  EXPECT_EQ(refusal([&] {
              Image(queue(), {.dimensions = 4}, {1, 1, 1, 1}, dtype_of<Pixel>);
            }),
            "ValueError");
  EXPECT_EQ(refusal([&] { Image::wrap(queue(), zeros({4}).buffer().handle()); }), "TypeError");
}

}  // namespace
}  // namespace clyth::test
