// NumPy reads all of `b` before it stores any of it in `a[...] = b`. A loop does the same if the
// two lie apart, or if `b` is `a` shifted and the loop runs the right way, as `memmove` does.
// Where neither holds, the store sets `b` aside first.
#include <algorithm>

#include "frontend/check/arrays.hpp"

namespace clyth::frontend {
namespace {

using ir::Op;

struct Use {
  Value array;
  bool is_in_step = false;  ///< Each element of the whole needs only its own element of this.
};

void find_uses(const Value& value, bool is_in_step, std::vector<Use>& uses) {
  if (value.is(Kind::Array)) {
    if (value.expr) uses.push_back({value, is_in_step});
    return;
  }
  if (value.is(Kind::Fused)) is_in_step = is_in_step && View(value).is_whole();
  if (value.is(Kind::Formula))
    is_in_step = is_in_step && value.formula().form == Formula::Form::Map;
  for (const Value& item : value.items()) find_uses(item, is_in_step, uses);
}

/// The least and greatest index that a view has along an axis of its root.
std::pair<ExprPtr, ExprPtr> bounds(const View& view, int root) {
  const ExprPtr zero = ir::index_constant(0);
  ExprPtr low = view.starts[root];
  ExprPtr high = low;
  for (int axis = 0; axis < view.rank(); ++axis) {
    if (view.axes[axis].root != root) continue;
    const ExprPtr reach =
        ir::binary(Op::Mul, ir::binary(Op::Sub, view.extent(axis), ir::index_constant(1)),
                   view.axes[axis].step);
    const ExprPtr is_forward = ir::binary(Op::GreaterEqual, view.axes[axis].step, zero);
    low = ir::binary(Op::Add, low, ir::select(is_forward, zero, reach));
    high = ir::binary(Op::Add, high, ir::select(is_forward, reach, zero));
  }
  return {low, high};
}

bool covers(const View& view, int root) {
  return std::ranges::any_of(
      view.axes, [&](const View::Axis& axis) { return axis.root == root && !axis.extent; });
}

ExprPtr equal(const ExprPtr& a, const ExprPtr& b) {
  return ir::same(*a, *b) ? ir::boolean(true) : ir::binary(Op::Equal, a, b);
}

ExprPtr lie_apart(const View& a, const View& b) {
  if (!a.path.starts_with(b.path) && !b.path.starts_with(a.path)) return ir::boolean(true);
  ExprPtr apart = ir::boolean(false);
  for (int root = 0; root < static_cast<int>(std::min(a.starts.size(), b.starts.size())); ++root) {
    if (covers(a, root) || covers(b, root)) continue;
    const auto [a_low, a_high] = bounds(a, root);
    const auto [b_low, b_high] = bounds(b, root);
    const bool are_fixed = a_low == a_high && b_low == b_high;
    apart = ir::binary(Op::Or, apart,
                       are_fixed ? ir::unary(Op::Not, equal(a_low, b_low))
                                 : ir::binary(Op::Or, ir::binary(Op::Less, a_high, b_low),
                                              ir::binary(Op::Less, b_high, a_low)));
  }
  return apart;
}

/// Whether the source is the target shifted so that each element is read before it is stored to.
ExprPtr is_ahead(const View& target, const View& source, Op ahead) {
  if (target.path != source.path) return ir::boolean(false);
  const ExprPtr zero = ir::index_constant(0);
  ExprPtr in_step = ir::boolean(true);
  ExprPtr ordered = ir::boolean(true);
  for (int axis = target.rank(); axis-- > 0;) {
    const View::Axis& own = target.axes[axis];
    if (own.root < 0) continue;
    const ExprPtr is_single = ir::binary(Op::LessEqual, target.extent(axis), ir::index_constant(1));
    if (own.root != source.axes[axis].root ||
        std::ranges::count(target.axes, own.root, &View::Axis::root) > 1) {
      in_step = ir::binary(Op::And, in_step, is_single);
      continue;
    }
    const ExprPtr same_step = equal(own.step, source.axes[axis].step);
    in_step = ir::binary(
        Op::And, in_step,
        ir::binary(Op::Or, same_step,
                   same_step->is_constant() && !is_single->is_constant() ? ir::boolean(false)
                                                                         : is_single));
    const ExprPtr& from = source.starts[own.root];
    const ExprPtr& to = target.starts[own.root];
    const ExprPtr leads = ir::select(ir::binary(Op::Greater, own.step, zero),
                                     ir::binary(ahead, from, to), ir::binary(ahead, to, from));
    ordered = ir::select(equal(from, to), ordered, leads);
  }
  return ir::binary(Op::And, in_step, ordered);
}

ExprPtr is_same_or_reversed(const View& target, const View& source) {
  const View::Axis& own = target.axes[0];
  if (target.path != source.path || own.root < 0 || own.root != source.axes[0].root)
    return ir::boolean(false);
  View reversed = target;
  reversed.advance(0, ir::binary(Op::Sub, target.extent(0), ir::index_constant(1)));
  const auto matches = [&](const ExprPtr& start, const ExprPtr& step) {
    return ir::binary(Op::And, equal(source.axes[0].step, step),
                      equal(source.starts[own.root], start));
  };
  const ExprPtr is_reversed = matches(reversed.starts[own.root], ir::unary(Op::Negate, own.step));
  // One that is merely shifted is for the other orders.
  const ExprPtr is_same = ir::same(*source.starts[own.root], *target.starts[own.root])
                              ? equal(source.axes[0].step, own.step)
                              : ir::boolean(false);
  return ir::binary(Op::Or, is_same, is_reversed);
}

}  // namespace

Orders safe_orders(Context& ctx, const Value& target, const Value& source, Span span) {
  Orders orders{ir::boolean(true), ir::boolean(true), ir::boolean(true)};
  std::vector<Use> uses;
  find_uses(source, true, uses);
  // Through index arrays it may store anywhere in its array, and those are read as it goes.
  const bool scatters = target.is(Kind::Fused);
  const Value stored = scatters ? View(target).formula.items()[2] : target;
  if (scatters) {
    const Value formula = View(target).formula;
    for (const Value& indices : formula.items().subspan(3)) find_uses(indices, false, uses);
  }
  const View to(stored);
  for (const Use& use : uses) {
    if (use.array.id != stored.id && !may_alias(ctx, use.array.id, stored.id)) {
      const auto is_given = [&](Identity id) {
        return is_parameter(id) || std::ranges::any_of(aliases_of(ctx, id), is_parameter);
      };
      const bool may_overlap = use.array.expr->type->space == stored.expr->type->space &&
                               is_given(use.array.id) && is_given(stored.id);
      if (may_overlap && !ctx.assumes_apart) ctx.assumes_apart = ctx.locate(span);
      continue;
    }
    // An array that may be the target is treated as if it were: if not, any order will do.
    if (use.array.expr->type != stored.expr->type) continue;
    const View from(use.array);
    const ExprPtr apart = lie_apart(to, from);
    const auto order = [&](Op ahead) {
      return use.is_in_step && !scatters ? ir::binary(Op::Or, is_ahead(to, from, ahead), apart)
                                         : apart;
    };
    orders.forward = ir::binary(Op::And, orders.forward, order(Op::Greater));
    orders.backward = ir::binary(Op::And, orders.backward, order(Op::Less));
    const bool is_row = use.is_in_step && !scatters && to.rank() == 1 && from.rank() == 1;
    orders.mirrored =
        ir::binary(Op::And, orders.mirrored,
                   is_row ? ir::binary(Op::Or, is_same_or_reversed(to, from), apart) : apart);
  }
  return orders;
}

}  // namespace clyth::frontend
