#include "support.hpp"

namespace clyth::test {
namespace {

TEST(Output, ReachesTheHandlerBeforeTheLaunchReturns) {
  std::string printed;
  const OutputHandler previous =
      set_output_handler([&](std::string_view text) { printed += text; });
  const Kernel talk = kernel(R"(
@clyth.kernel
def talk(x):
    print(clrt.get_global_id(0), x)
)");
  talk.with({.global = {2}})(0.1F);
  set_output_handler(previous);
  EXPECT_EQ(printed, "0 0.1\n1 0.1\n");
}

}  // namespace
}  // namespace clyth::test
