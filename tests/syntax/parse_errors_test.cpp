// The wording and places of syntax errors, recovery and limits. test_parser.py checks the trees.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "frontend/syntax/parse.hpp"

namespace clyth::ast {
namespace {

std::shared_ptr<const Tree> parse(const std::string& text) {
  return parse_module(decode_source("k.py", text));
}

// "LINE:COLUMN: message (hint) [LINE:COLUMN of a note]", a line for each.
std::string errors_of(const Tree& tree) {
  std::string out;
  for (const Diagnostic& error : tree.errors) {
    if (!out.empty()) out += '\n';
    out += fmt::format("{}:{}: {}", error.location.line, error.location.column, error.message);
    if (!error.hint.empty()) out += fmt::format(" ({})", error.hint);
    for (const Note& note : error.notes) {
      out += fmt::format(" [{}:{}]", note.location.line, note.location.column);
    }
  }
  return out;
}

std::vector<int> error_lines(const std::string& text) {
  const auto tree = parse(text);
  std::vector<int> lines;
  for (const Diagnostic& error : tree->errors) lines.push_back(error.location.line);
  return lines;
}

std::string repeat(std::string_view text, int count) {
  std::string out;
  for (int i = 0; i < count; ++i) out += text;
  return out;
}

TEST(SyntaxErrors, NameTheMistakeAndItsPlace) {
  // clang-format off
  const std::vector<std::pair<const char*, const char*>> cases{
      {"if a  # why\n  b", "1:5: expected ':'"},
      {"def f():\nx", "2:1: expected an indented block after 'def' on line 1"},
      {"for a in b:\n", "1:12: expected an indented block after 'for' on line 1"},
      {"a\n  b", "2:3: unexpected indent"},
      {"if a:\n    b\n  c", "3:3: unindent does not match any outer indentation level"},
      {"if a:\n    b\n\tc",
       "3:2: inconsistent use of tabs and spaces in indentation (indent with spaces only)"},
      {"print x", "1:1: missing parentheses in call to 'print' (this is Python 2; write print(...))"},
      {"a, 1 = b", "1:4: cannot assign to a literal"},
      {"True = 1", "1:1: cannot assign to True"},
      {"a(i) = 1", "1:1: cannot assign to a function call "
                   "(an element is written with square brackets, as in a[i])"},
      {"a, b += 1", "1:1: a tuple cannot be the target of '+='"},
      {"if a = 1: b", "1:6: cannot assign in a condition (did you mean '==' or ':='?)"},
      {"if a && b: c", "1:7: expected an expression, found '&' (Python spells '&&' as 'and')"},
      {"i++", "1:4: expected an expression, found the end of the line "
              "(Python has no '++' or '--'; write '+= 1' or '-= 1')"},
      {"x = 0.5f",
       "1:5: invalid decimal literal (Python has no 'f' suffix; write 0.5 or float32(0.5))"},
      {"x = a − b", "1:7: invalid character '−' (U+2212) (use '-')"},
      {"def f(lambda): a", "1:7: expected a parameter name, found the keyword 'lambda'"},
      {"f(a,\n  b c)", "2:5: expected ')', found 'c' (perhaps a comma is missing) [1:2]"},
      {"x = [f(a,\n  b]]", "2:4: closing ']' does not match opening '(' [1:7]"},
      {"x = [f(a,\n  b)\ny = 1", "1:5: '[' was never closed"},
      {"x = a)", "1:6: unmatched ')'"},
      {"f('a)\ny = 1", "1:3: unterminated string literal"},
      {"x = f'{a'\ny = 1", "1:7: f-string: '{' was never closed (write '{{' for a literal brace)"},
      {"try:\n  a\nb", "1:1: 'try' needs an 'except' or 'finally' block"},
  };
  // clang-format on
  for (const auto& [source, expected] : cases) EXPECT_EQ(errors_of(*parse(source)), expected);
}

TEST(Recovery, ReportsEachMistakeOnce) {
  EXPECT_EQ(error_lines("def f(a)\n"        // 1
                        "  x = (1 +\n"      // 2
                        "  y = 1 $ 2 $\n"   // 3
                        "  if a b:\n"       // 4
                        "    1 = 2\n"       // 5
                        "  elif c:\n"       //
                        "    pass\n"        //
                        "  else:\n"         //
                        "    z = [f(1,\n"   // 9
                        "           2\n"    //
                        "def g(:\n"         // 11
                        "  return 'a\n"     // 12
                        "match a b:\n"      // 13
                        "  case 1: pass\n"  //
                        "  case +: pass\n"  // 15
                        "fine = 1\n"),
            (std::vector{1, 2, 3, 4, 5, 9, 11, 12, 13, 15}));
}

TEST(Recovery, DoesNotCascadeFromIndentation) {
  EXPECT_EQ(error_lines("if a:\n    b\n  c\n  d\n    e\nf\n"), std::vector{3});
  EXPECT_EQ(error_lines("a\n  b\n  c\nd\n"), std::vector{2});
  EXPECT_EQ(error_lines("try:\n    a\n\tb\n\tc\nexcept:\n\td\n"), std::vector{3});
  EXPECT_EQ(error_lines("try:\n  x = '''a\nexcept: b\n"), std::vector{2});
  EXPECT_EQ(error_lines("try:\n  a\nexcpt A:\n  b\nfinally:\n  c\n"), std::vector{1});
}

TEST(Recovery, KeepsTheOtherStatements) {
  const auto tree = parse("a = 1\nb = = 2\ndef f(): pass\n");
  ASSERT_EQ(tree->body.size(), 3U);
  EXPECT_EQ(tree->body[0]->kind, Kind::Assign);
  EXPECT_EQ(tree->body[1]->kind, Kind::BadStmt);
  EXPECT_EQ(tree->body[2]->kind, Kind::FunctionDef);
}

TEST(Recovery, StopsAfterTwentyErrors) {
  for (const char* line : {"1 = a\n", "$\n", "(\n", "if a:\n", "@a\nb\n", "f'{\n"}) {
    const auto tree = parse(repeat(line, 100));
    ASSERT_EQ(tree->errors.size(), 20U) << line;
    EXPECT_EQ(tree->errors.back().notes.back().message, "too many errors; the rest are not shown");
  }
}

int depth_of(const Node& node) {
  int deepest = 0;
  for_each_child(node, [&](const Node& child) { deepest = std::max(deepest, depth_of(child)); });
  return deepest + 1;
}

std::vector<std::string> chains(int n) {
  return {"a" + repeat("+a", n),
          "a" + repeat(".a", n),
          "a" + repeat("()", n),
          "a" + repeat("[0]", n),
          "a" + repeat("**a", n),
          repeat("-", n) + "a",
          repeat("not ", n) + "a",
          repeat("lambda:", n) + "a",
          repeat("lambda a=", n) + "a" + repeat(":a", n),
          repeat("a if a else ", n) + "a",
          "if a: a\n" + repeat("elif a: a\n", n)};
}

TEST(Limits, AllowLongChains) {
  for (const std::string& source : chains(990)) EXPECT_EQ(errors_of(*parse(source)), "");
  EXPECT_EQ(errors_of(*parse(repeat("(", 200) + repeat(")", 200))), "");
  EXPECT_EQ(errors_of(*parse("[" + repeat("a or a < a,", 5000) + "]")), "");
}

TEST(Limits, BoundTheDepthOfEveryTree) {
  std::vector<std::string> sources = chains(20000);
  for (const char* opener : {"(", "[", "{", "f(", "f'{", "f'{a:{"})
    sources.push_back(repeat(opener, 20000));
  sources.push_back(repeat("(", 100) + "a" + repeat(repeat("+a", 100) + ")", 100));
  std::string& blocks = sources.emplace_back();
  for (int i = 0; i < 200; ++i) blocks += repeat(" ", i) + "if a:\n";

  for (const std::string& source : sources) {
    const auto tree = parse(source);
    EXPECT_EQ(tree->errors.size(), 1U) << errors_of(*tree);
    for (const Stmt* stmt : tree->body) EXPECT_LE(depth_of(*stmt), kMaxTreeDepth);
  }
}

TEST(ParseExpression, TakesWhatEvalTakes) {
  const auto parse_text = [](const char* text) {
    return parse_expression(decode_source("e", text));
  };
  const auto tree = parse_text("  a, b # why\n\n");
  EXPECT_EQ(errors_of(*tree), "");
  ASSERT_EQ(tree->body.size(), 1U);
  EXPECT_EQ(tree->body[0]->to<ExprStmt>().value->span.text(), "a, b");
  for (const char* text : {"", "a = 1", "a; b", "a\nb", "*a", "yield", "(a", "a b"}) {
    EXPECT_EQ(parse_text(text)->errors.size(), 1U) << text;
  }
}

TEST(Strings, FlagACharacterNameThatIsNotKnown) {
  const auto tree = parse(R"('\N{GREEK SMALL LETTER PI}'; '\N{SNAKE}')");
  const auto string = [&](int i) { return tree->body[i]->to<ExprStmt>().value->to<String>(); };
  EXPECT_EQ(string(0).value, "π");
  EXPECT_FALSE(string(0).has_unknown_character);
  EXPECT_TRUE(string(1).has_unknown_character);
}

}  // namespace
}  // namespace clyth::ast
