// A jump past the innermost loop sets a flag and breaks. After each loop that it has to leave,
// the flag is tested and the jump is made again.
#include <algorithm>
#include <utility>

#include "codegen/legalize.hpp"
#include "ir/walk.hpp"

namespace clyth::codegen {
namespace {

using namespace ir;

struct Escape {
  Jump jump;
  VarId flag = 0;
};

/// The If that ends the `else` of an If, as an `elif` does, or null.
If* next_link(If& branch) {
  return branch.orelse.empty() ? nullptr : branch.orelse.back().as<If>();
}

/// An `elif` whose test needs statements nests one level deeper in C, and compilers allow 256. A
/// long chain of them becomes one block, which each branch leaves.
void flatten_long_chain(Stmt& stmt, Function& function) {
  constexpr int kDeepest = 32;
  int depth = 0;
  for (If* link = stmt.as<If>(); link != nullptr; link = next_link(*link)) {
    if (link->orelse.size() > 1) ++depth;
  }
  if (depth <= kDeepest) return;
  Block block{function.add_label(), {}};
  block.body.push_back({std::move(stmt.node), stmt.span});
  for (If* link = block.body.back().as<If>(); link != nullptr && !link->orelse.empty();
       link = block.body.back().as<If>()) {
    if (falls_through(link->then)) link->then.push_back({Jump{block.label}});
    append(block.body, std::exchange(link->orelse, {}));
  }
  stmt.node = std::move(block);
}

class JumpLowering {
 public:
  explicit JumpLowering(Function& function) : function_(function) {}

  /// Adds to `escapes` the jumps that go further than `innermost`.
  void lower(Body& body, Label innermost, std::vector<Escape>& escapes) {
    Body out;
    for (Stmt& stmt : body) {
      const Span span = stmt.span;
      if (const auto* jump = stmt.as<Jump>(); jump != nullptr && jump->label != innermost) {
        const VarId flag = flag_for(*jump);
        note({*jump, flag}, escapes);
        out.push_back({Assign{flag, boolean(true)}, span});
        out.push_back({Jump{innermost}, span});
        continue;
      }
      const Label label = label_of(stmt);
      std::vector<Escape> inner;
      for_each_body(stmt, [&](Body& nested) {
        label >= 0 ? lower(nested, label, inner) : lower(nested, innermost, escapes);
      });
      for (const Escape& escape : inner) {
        if (escape.jump.label == innermost)
          out.push_back({Assign{escape.flag, boolean(false)}, span});
      }
      out.push_back(std::move(stmt));
      for (const Escape& escape : inner) {
        const bool arrives = escape.jump.label == innermost;
        if (!arrives) note(escape, escapes);
        out.push_back(
            {If{function_.read(escape.flag), {{arrives ? escape.jump : Jump{innermost}, span}}},
             span});
      }
    }
    body = std::move(out);
  }

 private:
  static void note(const Escape& escape, std::vector<Escape>& escapes) {
    if (std::ranges::count(escapes, escape.flag, &Escape::flag) == 0) escapes.push_back(escape);
  }

  VarId flag_for(const Jump& jump) {
    for (const auto& [known, flag] : flags_) {
      if (known.label == jump.label && known.is_continue == jump.is_continue) return flag;
    }
    const VarId flag = function_.add_variable(jump.is_continue ? "skip" : "done",
                                              number_type(Scalar::Bool), Variable::Role::Named);
    return flags_.emplace_back(Escape{jump, flag}).flag;
  }

  Function& function_;
  std::vector<Escape> flags_;
};

}  // namespace

void lower_jumps(Program& program) {
  for (const int index : callees_first(program)) {
    Function& function = program.functions[index];
    walk(function.body, [&](Stmt& stmt) { flatten_long_chain(stmt, function); });
    std::vector<Escape> none;
    JumpLowering(function).lower(function.body, -1, none);
    // The tests of flags can make it look as if the end were reachable.
    if (!function.results.empty() && falls_through(function.body)) {
      function.body.push_back({return_zeros(function)});
    }
  }
}

}  // namespace clyth::codegen
