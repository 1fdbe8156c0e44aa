// Changes a program by its syntax tree. Changed bytes seldom get past the parser, let alone to a
// name that exists.
#include <algorithm>
#include <array>
#include <cstring>
#include <random>
#include <string_view>
#include <vector>

#include "frontend/syntax/parse.hpp"
#include "target.hpp"

extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t room);

namespace clyth::fuzz {
namespace {

// In these, `$` stands for an expression of the program.
// clang-format off
constexpr std::array kExpressions{
    "0", "1", "-1", "2", "3", "64", "65536", "2**31", "2**63 - 1", "-2**63", "2**64", "2**126", "0.5",
    "1e308", "-0.0", "float('nan')", "float('inf')", "1j", "True", "None", "...", "''", "'x'", "b'x'",
    "()", "[]", "int", "float", "($,)", "($, $)", "[$, $]", "(*$, $)", "[$] * $", "-$", "~$", "(not $)",
    "($ + $)", "($ - $)", "($ * $)", "($ / $)", "($ // $)", "($ % $)", "($ ** $)", "($ << $)", "($ >> $)",
    "($ & $)", "($ @ $)", "($ < $)", "($ == $)", "($ is $)", "($ in $)", "($ and $)", "($ or $)",
    "($ if $ else $)", "(x := $)", "(lambda: $)", "(lambda x: $)($)", "[$ for x in $]",
    "($ for x in $ if $)", "$[$]", "$[$, $]", "$[$:$]", "$[::$]", "$[None]", "$.T", "$.shape", "$()",
    "$($)", "$($, $)", "$(*$)", "len($)", "range($)", "type($)", "f'{$}'", "f'{$!r:>5}'", "(yield $)"};
constexpr std::array kStatements{
    "return", "return $", "break", "continue", "pass", "x = $", "x, y = $", "x += $", "$[$] = $",
    "$[$] += $", "del x", "$", "print($)", "assert $, $", "raise ValueError($)", "yield $",
    "clrt.barrier()"};
constexpr std::array kHeaders{"if $:", "while $:", "for x in $:", "for x in range($):", "def x():"};
// clang-format on

/// The parts of a program's text.
struct Parts {
  struct Range {
    std::size_t begin;
    std::size_t end;
  };
  std::string text;
  std::vector<Range> expressions;
  std::vector<Range> attributes;
  std::vector<Range> statements;

  explicit Parts(std::string bytes) {
    try {
      const auto tree = ast::parse_module(ast::decode_source("input.py", std::move(bytes)));
      text = tree->source->text();
      for (const ast::Stmt* stmt : tree->body) ast::for_each_child(*stmt, [&](auto& n) { add(n); });
    } catch (const CompileError&) {  // no text, so no parts
    }
  }

  void add(const ast::Node& node) {
    if (node.kind <= ast::Kind::BadExpr) {
      expressions.push_back({node.span.begin, node.span.end});
    } else if (node.kind <= ast::Kind::BadStmt) {
      statements.push_back({node.span.begin, node.span.end});
    }
    if (const auto* attribute = node.as<ast::Attribute>())
      attributes.push_back({attribute->attr_span.begin, attribute->attr_span.end});
    ast::for_each_child(node, [&](const ast::Node& child) { add(child); });
  }

  [[nodiscard]] bool is_empty() const { return expressions.empty() || statements.empty(); }
  [[nodiscard]] std::string at(Range part) const {
    return text.substr(part.begin, part.end - part.begin);
  }
  [[nodiscard]] std::size_t column(Range part) const {
    return part.begin - (std::string_view(text).substr(0, part.begin).rfind('\n') + 1);
  }
  [[nodiscard]] std::string with(Range part, const std::string& other) const {
    return text.substr(0, part.begin) + other + text.substr(part.end);
  }
};

/// Moves every line but the first from one indentation to another.
std::string reindent(std::string_view text, std::size_t from, std::size_t to) {
  std::string result;
  for (std::size_t i = 0; i < text.size(); ++i) {
    result += text[i];
    if (text[i] != '\n') continue;
    result.append(to, ' ');
    i = std::min({text.find_first_not_of(' ', i + 1) - 1, i + from, text.size()});
  }
  return result;
}

class Mutator {
 public:
  Mutator(const Parts& program, const Parts& donor, unsigned seed)
      : program_(program), donor_(donor), random_(seed) {}

  std::string run() {
    const unsigned choice = random_() % 10;
    if (choice < 2 && !program_.attributes.empty() && !donor_.attributes.empty())
      return program_.with(pick(program_.attributes), donor_.at(pick(donor_.attributes)));
    return choice < 7 ? change_expression() : change_statement();
  }

 private:
  template <class Items>
  typename Items::value_type pick(const Items& items) {
    return items[random_() % items.size()];
  }
  bool toss() { return random_() % 2 == 0; }

  /// Expressions nearby are the likeliest to be in scope.
  std::string expression_near(std::size_t place) {
    Parts::Range best = pick(program_.expressions);
    const auto distance = [&](Parts::Range part) {
      return std::max(part.begin, place) - std::min(part.begin, place);
    };
    for (int i = 0; i < 4; ++i)
      best = std::min(best, pick(program_.expressions),
                      [&](auto a, auto b) { return distance(a) < distance(b); });
    return program_.at(best);
  }

  std::string fill(std::string_view pattern, std::size_t place, std::string first = {}) {
    std::string text;
    for (const char c : pattern) {
      text += c != '$' ? std::string(1, c) : first.empty() ? expression_near(place) : first;
      if (c == '$') first.clear();
    }
    return text;
  }

  std::string change_expression() {
    const Parts::Range old = pick(program_.expressions);
    if (toss()) return program_.with(old, fill(pick(kExpressions), old.begin, program_.at(old)));
    return program_.with(old,
                         toss() ? expression_near(old.begin) : donor_.at(pick(donor_.expressions)));
  }

  std::string change_statement() {
    const Parts::Range old = pick(program_.statements);
    const std::size_t column = program_.column(old);
    const std::string next_line = "\n" + std::string(column, ' ');
    if (random_() % 3 == 0) {
      return program_.with(old, fill(pick(kHeaders), old.begin) + next_line + "    " +
                                    reindent(program_.at(old), column, column + 4));
    }
    const Parts::Range other = pick(donor_.statements);
    const std::string fresh = toss() ? fill(pick(kStatements), old.begin)
                                     : reindent(donor_.at(other), donor_.column(other), column);
    return program_.with(old, toss() ? fresh : fresh + next_line + program_.at(old));
  }

  const Parts& program_;
  const Parts& donor_;
  std::mt19937 random_;
};

/// Gives the size of what it wrote, or zero.
std::size_t mutate(const Parts& program, const Parts& donor, unsigned seed, std::uint8_t* out,
                   std::size_t room) {
  if (program.is_empty() || donor.is_empty()) return 0;
  const std::string text = Mutator(program, donor, seed).run();
  if (text.size() > room) return 0;
  std::memcpy(out, text.data(), text.size());
  return text.size();
}

}  // namespace

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size,
                                               std::size_t room, unsigned seed) {
  const Parts program(text_of(data, size));
  const std::size_t written = seed % 16 == 0 ? 0 : mutate(program, program, seed, data, room);
  return written > 0 ? written : LLVMFuzzerMutate(data, size, room);
}

extern "C" std::size_t LLVMFuzzerCustomCrossOver(const std::uint8_t* data, std::size_t size,
                                                 const std::uint8_t* other, std::size_t other_size,
                                                 std::uint8_t* out, std::size_t room,
                                                 unsigned seed) {
  return mutate(Parts(text_of(data, size)), Parts(text_of(other, other_size)), seed, out, room);
}

}  // namespace clyth::fuzz
