// The code at the end of a path that takes its values to the variables of the merged ones.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "frontend/check/arrays.hpp"

namespace clyth::frontend {
namespace {

using State = Binding::State;

/// Assignments that must act as one, since the target of one may be the source of another.
class Moves {
 public:
  explicit Moves(Context& ctx) : ctx_(ctx) {}

  void add(const Operand& from, const Value& to) {
    const Value& value = from.value;
    if (to.is(Kind::Lost) || to.is(Kind::Absent) || value.is(Kind::Absent)) return;
    if (value.is(Kind::Union)) return add_from_union(from, to);
    if (to.is(Kind::Union)) {
      const std::ptrdiff_t position = position_for(value, to);
      add(from, to.items()[position]);
      return assign(to.expr, ir::constant(to.expr->type, position));
    }
    if (to.is(Kind::Array)) return add_array(from, to);
    if (to.is(Kind::Stored)) return add_list(from, to);
    if (to.is(Kind::Number)) return add_number(from, to);
    if (value.children == to.children) return;
    for (std::size_t i = 0; i < to.items().size(); ++i)
      add({value.items()[i], from.span}, to.items()[i]);
  }

  void assign(const ExprPtr& to, ExprPtr from) {
    if (to->op != ir::Op::Read || ir::same(*to, *from)) return;
    const auto is_assigned = [&](const ir::Expr& e) {
      return e.op == ir::Op::Read && assigned_.contains(e.index);
    };
    if (ir::any_node(*from, is_assigned)) from = early(from);
    assigned_.insert(to->index);
    const Override out(ctx_.out, &phases_[kAssign]);
    assign_variable(ctx_, to->index, std::move(from));
  }

  /// Adds what `work` adds, for when a test holds. Plain assignments do no harm otherwise, unless
  /// they are `exclusive` with others to the same variables.
  void when(const ExprPtr& test, bool exclusive, ir::Callback<void()> work) {
    std::array<ir::Body, kPhases> inner;
    std::swap(phases_, inner);
    work();
    std::swap(phases_, inner);
    const bool is_plain = !exclusive && inner[kRead].empty() && inner[kCopy].empty();
    ExprPtr kept;
    for (std::size_t phase = 0; phase < kPhases; ++phase) {
      if (inner[phase].empty()) continue;
      if (is_plain) return ir::append(phases_[phase], std::move(inner[phase]));
      if (!kept) kept = early(test);
      phases_[phase].push_back({ir::If{kept, std::move(inner[phase]), {}}, ctx_.locate(ctx_.span)});
    }
  }

  void finish() {
    for (ir::Body& phase : phases_) ir::append(*ctx_.out, std::move(phase));
  }

 private:
  static constexpr std::size_t kRead = 0;
  static constexpr std::size_t kCopy = 1;
  static constexpr std::size_t kAssign = 2;
  static constexpr std::size_t kPhases = 3;

  ExprPtr early(const ExprPtr& value) {
    const Override out(ctx_.out, &phases_[kRead]);
    return keep(ctx_, value);
  }

  /// The item of a union that a value goes to, which may have been Lost on another path.
  static std::ptrdiff_t position_for(const Value& value, const Value& choice) {
    const auto items = choice.items();
    const auto alike =
        std::ranges::find_if(items, [&](const Value& item) { return are_alike(item, value); });
    return (alike != items.end() ? alike : std::ranges::find(items, Kind::Lost, &Value::kind)) -
           items.begin();
  }

  void add_number(const Operand& from, const Value& to) {
    if (from.value.expr && ir::same(*from.value.expr, *to.expr)) return;
    const Override out(ctx_.out, &phases_[kRead]);
    assign(to.expr, cast(ctx_, from, to.expr->type, Cast::Operand));
  }

  void add_from_union(const Operand& from, const Value& to) {
    const Override conditions(ctx_.conditions, ctx_.conditions + 1);
    const bool is_parallel = are_parallel(from.value, to);
    const auto items = from.value.items();
    std::vector<std::ptrdiff_t> targets;
    bool is_one_to_one = to.is(Kind::Union);
    for (std::ptrdiff_t i = 0; is_one_to_one && i < std::ssize(items); ++i) {
      const std::ptrdiff_t target = is_parallel                 ? i
                                    : items[i].is(Kind::Absent) ? -1
                                                                : position_for(items[i], to);
      is_one_to_one = target < 0 || std::ranges::count(targets, target) == 0;
      targets.push_back(target);
    }
    ExprPtr tag = from.value.expr;
    for (std::ptrdiff_t i = 0; i < std::ssize(items); ++i) {
      if (items[i].is(Kind::Absent)) continue;
      const ExprPtr test = holds_item(from.value, i);
      when(test, !is_one_to_one, [&] {
        add({items[i], from.span}, is_one_to_one ? to.items()[targets[i]] : to);
      });
      if (is_one_to_one && targets[i] != i)
        tag = ir::select(test, ir::constant(tag->type, targets[i]), tag);
    }
    if (is_one_to_one) assign(to.expr, tag);
  }

  /// Whether one of the copies may overwrite an array.
  [[nodiscard]] bool may_be_target(const ExprPtr& array) const {
    if (!array || array->type->space != ir::Space::Private) return false;
    const ir::Variable::Role role = ctx_.function.variables[array->index].role;
    return role == ir::Variable::Role::Named || role == ir::Variable::Role::Temporary ||
           ctx_.carriers.contains(array->index);
  }

  void add_list(Operand from, const Value& to) {
    if (from.value.expr && ir::same(*from.value.expr, *to.expr)) return;
    if (may_be_target(from.value.expr)) {
      const Override out(ctx_.out, &phases_[kRead]);
      Value staged = from.value;
      staged.expr = add_storage(ctx_, staged.expr->type);
      copy_list(ctx_, from, staged);
      from.value = std::move(staged);
    }
    const Override out(ctx_.out, &phases_[kCopy]);
    copy_list(ctx_, from, to);
  }

  void copy(Operand from, const Value& to) {
    if (may_be_target(from.value.expr)) {
      const Override out(ctx_.out, &phases_[kRead]);
      from.value = copy_array(ctx_, from);
    }
    const Override out(ctx_.out, &phases_[kCopy]);
    initialize(ctx_, to, from);
  }

  void add_array(const Operand& from, const Value& to) {
    if (identical(from.value, to)) return;
    const View source(from.value);
    const View target(to);
    const bool same_root = to.expr && from.value.expr && ir::same(*from.value.expr, *to.expr);
    if (to.expr && ctx_.carriers.contains(to.expr->index)) {
      if (target.is_whole()) return same_root && source.is_whole() ? void() : copy(from, to);
      if (!same_root) copy({source.base, from.span}, target.base);
    } else if (to.expr) {
      assign(to.expr, from.value.expr);
    }
    for (std::size_t i = 0; i < target.starts.size(); ++i)
      assign(target.starts[i], source.starts[i]);
    for (int axis = 0; axis < target.rank(); ++axis) {
      if (target.axes[axis].extent) assign(target.axes[axis].extent, source.extent(axis));
      assign(target.axes[axis].step, source.axes[axis].step);
    }
  }

  Context& ctx_;
  std::array<ir::Body, kPhases> phases_;
  std::set<ir::VarId> assigned_;
};

}  // namespace

void transfer(Context& ctx, const Operand& from, const Value& to) {
  Moves moves(ctx);
  moves.add(from, to);
  moves.finish();
}

void route(Context& ctx, const Edge& edge, const Locals& target) {
  if (ctx.evaluating()) return;
  ir::Body code;
  const Override out(ctx.out, &code);
  const Override span(ctx.span, edge.span);
  Moves moves(ctx);
  for (const int slot : target.in_use()) {
    const Binding& from = edge.locals[slot];
    const Binding& to = target[slot];
    if (to.state == State::Unbound || to.state == State::Conflict) continue;
    if (to.state == State::Maybe && from.state != State::Maybe) {
      moves.assign(ctx.function.read(bound_flag(ctx, slot)),
                   ir::boolean(from.state == State::Bound));
    }
    if (from.state == State::Unbound) continue;
    const auto add = [&] { moves.add({from.value, edge.span}, to.value); };
    with_note(
        [&] {
          return Note{fmt::format("'{}' becomes {} where paths meet", ctx.slots[slot].name,
                                  describe(to.value)),
                      edge.span.location()};
        },
        [&] {
          from.state == State::Maybe
              ? moves.when(ctx.function.read(bound_flag(ctx, slot)), true, add)
              : add();
        });
  }
  moves.finish();
  if (!code.empty()) ir::append(ctx.patches[edge.slot], std::move(code));
}

}  // namespace clyth::frontend
