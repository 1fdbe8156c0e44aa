// `explain` and `tune`. Which choice wins is up to the machine, so no test depends on it.
#include "support.hpp"

namespace clyth::test {
namespace {

TEST(Explain, NamesTheCheckThatRemains) {
  const std::string text = kernel(kGather).explain(zeros({8}), zeros({8}), zeros({8}));
  EXPECT_TRUE(has(text, "test.py:5: out[i] = table[where[i]]\n  checked  IndexError in `table["));
  EXPECT_TRUE(has(text, "proven   IndexError in `out[i]`"));
}

}  // namespace
}  // namespace clyth::test
