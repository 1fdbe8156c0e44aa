#include "clyth/diagnostic.hpp"

#include <gtest/gtest.h>

#include "ir/source.hpp"

namespace clyth::ir {
namespace {

// An error "m" at the first `part` of the text.
std::string render_at(const std::string& text, const std::string& part) {
  const SourceFile file("k.py", text);
  const auto begin = static_cast<std::uint32_t>(text.find(part));
  return error_at({&file, begin, static_cast<std::uint32_t>(begin + part.size())}, "m").render();
}

TEST(Render, ShowsLineCaretHintAndNotes) {
  const SourceFile file("k.py", "def f():\n  return nope\nf()\n");
  Diagnostic warning = warning_at({&file, 18, 22}, "odd", "try this");
  warning.notes.push_back({"called here", Span{&file, 23, 26}.location()});
  EXPECT_EQ(warning.render(),
            "k.py:2:10: warning: odd\n"
            "      return nope\n"
            "             ^~~~\n"
            "hint: try this\n"
            "k.py:3:1: note: called here\n"
            "    f()\n"
            "    ^~~\n");
}

TEST(Render, LeavesOutWhatTheLocationLacks) {
  EXPECT_EQ((Diagnostic{Severity::Error, "m", {"k.py"}}.render()), "k.py: error: m\n");
  EXPECT_EQ(error_at({}, "m").render(), "error: m\n");
}

TEST(Render, AlignsTheCaretAfterTabsAndWideCharacters) {
  EXPECT_EQ(render_at("\ta\tb", "b"), "k.py:1:4: error: m\n        a   b\n            ^\n");
  EXPECT_EQ(render_at("変数 = 値", "値"), "k.py:1:6: error: m\n    変数 = 値\n           ^~\n");
  EXPECT_EQ(render_at("x\u0304 + y", "y"), "k.py:1:6: error: m\n    x\u0304 + y\n        ^\n");
}

TEST(Render, MarksOnlyTheFirstLineOfASpan) {
  EXPECT_EQ(render_at("f(a,\n  b)", "(a,\n  b)"), "k.py:1:2: error: m\n    f(a,\n     ^~~\n");
}

TEST(Render, CutsALongLineRoundTheCaret) {
  const std::string out = render_at(std::string(5000, 'a') + "X" + std::string(5000, 'b'), "X");
  EXPECT_LT(out.size(), 300U);
  EXPECT_TRUE(out.starts_with("k.py:1:5001: error: m\n    ...a"));
  const auto column = [&](char c) { return out.find(c) - out.rfind('\n', out.find(c)); };
  EXPECT_EQ(column('^'), column('X'));
}

TEST(Render, ShowsControlCharactersAsText) {
  const Diagnostic error{Severity::Error, "a\x1b[2J\xff", {"x\ny", 1, 2, 1, "\az"}};
  EXPECT_EQ(error.render(), "x\\x0ay:1:2: error: a\\x1b[2J\\xff\n    \\x07z\n        ^\n");
}

TEST(Exceptions, SayTheRenderedText) {
  const Diagnostic error = error_at({}, "IndexError: 5");
  EXPECT_STREQ(KernelError("IndexError", error, {}).what(), "error: IndexError: 5\n");
  EXPECT_STREQ(ArgumentError("TypeError", error).what(), "error: IndexError: 5\n");
  EXPECT_EQ(CompileError(std::vector{error, error}).what(), error.render() + error.render());
}

TEST(DidYouMean, SuggestsOnlyWhatIsNear) {
  const std::vector<std::string> names{"get_global_id", "get_local_id", "sqrt", "n", "total"};
  EXPECT_EQ(did_you_mean("get_globl_id", names), "did you mean 'get_global_id'?");
  EXPECT_EQ(did_you_mean("sqtr", names), "did you mean 'sqrt'?");
  EXPECT_EQ(did_you_mean("N", names), "did you mean 'n'?");
  EXPECT_EQ(did_you_mean("m", names), "");
  EXPECT_EQ(did_you_mean("velocity", names), "");
}

}  // namespace
}  // namespace clyth::ir
