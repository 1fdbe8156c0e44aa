#include "frontend/syntax/scopes.hpp"

#include <gtest/gtest.h>

#include "frontend/syntax/parse.hpp"

namespace clyth::ast {
namespace {

/// The scope of `def f(p, q)` with a body whose first line is line 1. Sets of names read "a b c".
class Function {
 public:
  explicit Function(std::string_view body) {
    std::string text = "def f(p, q):\n ";
    for (const char c : body) text += c == '\n' ? std::string("\n ") : std::string(1, c);
    tree_ = parse_module(decode_source("k.py", text));
    if (!tree_->errors.empty()) throw CompileError(tree_->errors);
    scope_ = analyze_scope(*tree_->body[0]);
  }

  [[nodiscard]] const Scope& scope() const { return scope_; }
  [[nodiscard]] std::string locals() const { return join(scope_.locals); }
  [[nodiscard]] std::string free() const { return join(scope_.free); }
  [[nodiscard]] std::string walrus() const { return names(scope_.walrus_targets); }
  [[nodiscard]] std::string after(int line) const { return names(flow(line).live_after); }
  [[nodiscard]] std::string head(int line) const { return names(flow(line).live_at_head); }
  [[nodiscard]] std::string bound(int line) const { return names(flow(line).bound_inside); }

 private:
  static std::string join(const std::vector<Identifier>& names) {
    std::string out;
    for (const Identifier name : names) out.append(out.empty() ? "" : " ").append(name);
    return out;
  }
  [[nodiscard]] std::string names(const LocalSet& set) const {
    std::vector<Identifier> members;
    for (const int local : set.members()) members.push_back(scope_.locals.at(local));
    return join(members);
  }
  [[nodiscard]] const Scope::Flow& flow(int line) const {
    for (const auto& [stmt, flow] : scope_.flow) {
      if (stmt->span.location().line == line + 1) return flow;
    }
    throw std::out_of_range("no flow on that line");
  }

  std::shared_ptr<const Tree> tree_;
  Scope scope_;
};

TEST(Scope, ListsLocalsInSourceOrder) {
  const Function f(
      "a = (b := 1)\nc: int\nimport d.x, y as e\nfor g, *h in p: del i\n"
      "try: j = 1\nexcept E as k: l = 1\nmatch p:\n case [m, *n]: pass\nclass O: z = 1");
  EXPECT_EQ(f.locals(), "p q a b c d e g h i j k l m n O");
  EXPECT_EQ(f.walrus(), "b");
  EXPECT_EQ(f.free(), "int E");
  EXPECT_EQ(f.scope().find("a"), 2);
  EXPECT_EQ(f.scope().find("z"), -1);
}

TEST(Scope, LeavesOutGlobalsAndComprehensionTargets) {
  const Function f("global g\nnonlocal n\ng = n = g\nr = [(w := i + j) for i in i for j in k]");
  EXPECT_EQ(f.locals(), "p q r w");
  EXPECT_EQ(f.free(), "n g i k");
}

TEST(Scope, SeesThroughNestedFunctions) {
  const Function f("def g(a, b=a):\n c = 1\n return lambda d: a + c + d + e + p");
  EXPECT_EQ(f.free(), "a e");
}

TEST(Scope, FindsOnlyItsOwnYield) {
  EXPECT_EQ(Function("def g(): yield\nh = lambda: (yield)").scope().first_yield, nullptr);
  const Function f("p[(yield 1)] = yield 2");
  EXPECT_EQ(f.scope().first_yield->span.text(), "yield 1");
}

TEST(Scope, OfALambda) {
  const auto tree = parse_expression(decode_source("e", "lambda a, b=c: (d := a) + e"));
  const Scope scope = analyze_scope(*tree->body[0]->to<ExprStmt>().value);
  EXPECT_EQ(scope.locals, (std::vector<Identifier>{"a", "b", "d"}));
  EXPECT_EQ(scope.free, std::vector<Identifier>{"e"});
}

TEST(Liveness, EndsAtABinding) {
  EXPECT_EQ(Function("if p: a = b = c = d = 1\na = 2\nb += a\ndel c\nq[d] = 0").after(1),
            "q b c d");
  EXPECT_EQ(Function("if p: a = 1\na: int\nreturn a").after(1), "a");
}

TEST(Liveness, EndsAtReturnAndRaise) {
  const Function f("if p: a = b = 1\nif q: return a\nelse: raise E\nreturn b");
  EXPECT_EQ(f.after(1), "q a");
  EXPECT_EQ(f.after(2), "b");
}

TEST(Liveness, SurvivesAWalrusThatMayNotRun) {
  const Function f(
      "if p: pass\n(a := 1) and (b := 1)\n0 < 1 < (c := 1)\n(d := 1) if 1 else 0\n"
      "[(e := 1) for _ in ()]\nreturn a, b, c, d, e");
  EXPECT_EQ(f.after(1), "b c d e");
}

TEST(Liveness, GoesRoundLoops) {
  const Function f("for i in p:\n t = i + s\n if t: u = 1\n s = t\nreturn u");
  EXPECT_EQ(f.head(1), "u s");
  EXPECT_EQ(f.after(3), "t u");
  EXPECT_EQ(f.bound(1), "t u s");
}

TEST(Liveness, KeepsAForTargetThatIsReadAfterTheLoop) {
  const Function f("for i in p: pass\nfor j in q: j = 1\nreturn i");
  EXPECT_EQ(f.head(1), "q i");
  EXPECT_EQ(f.bound(1), "");
  EXPECT_EQ(f.bound(2), "j");
}

TEST(Liveness, FollowsBreakContinueAndElse) {
  const Function f(
      "while p:\n"
      " if p: a = b = 1\n"
      " if q: break\n"
      " if p: pass\n"
      " continue\n"
      " q = 1\n"
      "else:\n"
      " a = b\n"
      "return a");
  EXPECT_EQ(f.head(1), "p q a b");
  EXPECT_EQ(f.after(4), "p q a b");
  EXPECT_EQ(f.after(1), "a");
  EXPECT_EQ(Function("while p:\n a = 1\n break\nelse: a = 2\nreturn a").head(1), "p");
  EXPECT_EQ(Function("while p:\n for i in (): a = 1\n else: break\n a = 2\nreturn a").head(2), "a");
}

TEST(Liveness, LeavesWhileTrueOnlyByBreak) {
  EXPECT_EQ(Function("while True:\n a = 1\n if p: break\nreturn a").head(1), "p");
  EXPECT_EQ(Function("while q:\n a = 1\n if p: break\nreturn a").head(1), "p q a");
}

TEST(Liveness, CountsTheTestOfAWhile) {
  const Function f("while (a := p) > 0: q = a\nelse: b = 1");
  EXPECT_EQ(f.head(1), "p");
  EXPECT_EQ(f.bound(1), "q a");
}

TEST(Liveness, KeepsCapturedLocalsEverywhere) {
  const Function f(
      "a = b = c = d = e = 1\ng = lambda x=b: a\nh = (c for _ in d)\n[e for _ in ()]\nif p: pass");
  EXPECT_EQ(f.after(5), "a c");
}

TEST(Liveness, AllowsForExceptions) {
  EXPECT_EQ(Function("try:\n if p: pass\n a = 1\nexcept E: return a").after(2), "a");
  EXPECT_EQ(Function("try:\n if p: a = 1\n return\nfinally: g(a)").after(2), "a");
  EXPECT_EQ(Function("with p:\n if p: pass\n a = g()\nreturn a").after(2), "a");
  EXPECT_EQ(Function("if p: pass\nmatch q:\n case 1: a = 1\nreturn a").after(1), "q a");
}

TEST(Liveness, CopesWithDeepLoops) {
  std::string body;
  for (int i = 0; i < 90; ++i) body += std::string(i, ' ') + "while p:\n";
  EXPECT_EQ(Function(body + std::string(90, ' ') + "a += 1").head(1), "p a");
}

TEST(Bindings, LookIntoBlocksButNotDefinitions) {
  const auto tree = parse_module(decode_source(
      "k.py",
      "if (a := 1):\n  b, c.x = d = 1\n  e: int\n  def f(): g = 1\nelse:\n  del h\n  import i.j"));
  std::string names;
  for_each_binding(*tree->body[0], [&](Identifier name, const Node&) { names += name; });
  EXPECT_EQ(names, "abdfhi");
}

}  // namespace
}  // namespace clyth::ast
