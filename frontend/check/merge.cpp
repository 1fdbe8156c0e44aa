// The value that stands for several where paths meet.
//
// Values of one sort keep their structure, and numbers that differ take their promoted type. Values
// of different sorts make a Union. Different arrays of one type become a pointer, unless the memory
// would not last: then each path copies its array into a "carrier".
#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <limits>
#include <set>

#include "frontend/check/arrays.hpp"

namespace clyth::frontend {
namespace {

using Role = ir::Variable::Role;
using State = Binding::State;

constexpr int kPlaceholder = -1;
constexpr Identity kNothing = std::numeric_limits<Identity>::max();

ExprPtr placeholder(const ir::Type* type) { return ir::leaf(ir::Op::Argument, type, kPlaceholder); }

std::int64_t list_length(const Value& list) {
  return list.is(Kind::Stored) ? list.expr->type->size() : std::ssize(list.items());
}

/// Whether two views differ only in their numbers and in which array of one type they are of.
bool are_aligned(const View& a, const View& b) {
  const bool same_root =
      a.table || b.table
          ? a.table && b.table && Geometry{{}, {}, a.table} == Geometry{{}, {}, b.table}
          : a.base.expr->type == b.base.expr->type;
  return same_root && a.path == b.path &&
         std::ranges::equal(a.axes, b.axes, [](const View::Axis& x, const View::Axis& y) {
           return x.root == y.root;
         });
}

bool have_one_shape(const Value& a, const Value& b) {
  const DType x = a.dtype();
  const DType y = b.dtype();
  const auto shape = static_shape(a);
  return shape && !shape->empty() && shape == static_shape(b) && x.record == y.record &&
         x.lanes == y.lanes;
}

/// Numbers and tuples of different sorts are far more often a mistake than meant.
bool can_unite(const Value& a, const Value& b) {
  const auto is_plain = [](const Value& v) {
    return (v.is_numeric() || v.is_sequence() || v.is(Kind::Stored) || v.is(Kind::Range)) &&
           v.layout() == nullptr;
  };
  if (a.has(Kind::Formula) || b.has(Kind::Formula)) return false;
  if (a.is(Kind::Array) && b.is(Kind::Array)) return a.dtype() == b.dtype() && a.rank() == b.rank();
  return !(is_plain(a) && is_plain(b)) && !a.is(Kind::Cell) && !a.is(Kind::Opaque) &&
         !b.is(Kind::Opaque);
}

/// Merges the values of two states, and then says which of the results may be one object.
class Merger {
 public:
  Merger(Context& ctx, LoopHead* head, bool is_result)
      : ctx_(ctx), head_(head), is_result_(is_result) {}

  std::optional<Value> merge(const Value& a, const Value& b) {
    const bool must_look = (head_ != nullptr || is_result_) && a.has_identity();
    if (!must_look && identical(a, b)) return a;
    if (a.is(Kind::Lost) || b.is(Kind::Absent)) return only(a, true);
    if (b.is(Kind::Lost) || a.is(Kind::Absent)) return only(b, false);
    if (a.is(Kind::Union) || b.is(Kind::Union) || !are_alike(a, b)) return unite(a, b);
    if (a.is_numeric()) return merge_numbers(a, b);
    if (a.is(Kind::Array)) return merge_arrays(a, b);
    if (a.is(Kind::Stored) || b.is(Kind::Stored)) return merge_stored(a, b);
    std::optional<Value> result = merge_items(a, b);
    if (result) result->id = meet(a, b).result;
    return result;
  }

  /// A value that only one of the states has.
  Value only(const Value& value, bool is_first) {
    if (!value.has_identity()) return value;
    walk(value, [&](const Value& part) {
      if (part.id <= 0) return;
      lone_.push_back({is_first ? part.id : kNothing, is_first ? kNothing : part.id, part.id});
    });
    return value;
  }

  void finish() {
    std::vector<std::pair<Identity, Identity>> found;
    const auto related = [&](Identity x, Identity y) {
      return x > 0 && x != kNothing && (x == y || may_alias(ctx_, x, y));
    };
    const auto compare = [&](const Pair& pair, const Pair& other) {
      if (related(pair.a, other.a) || related(pair.b, other.b))
        found.emplace_back(pair.result, other.result);
    };
    for (const Pair& pair : pairs_) {
      if (pair.result <= 0 || (pair.result == pair.a && pair.a == pair.b)) continue;
      for (const Pair& other : pairs_) compare(pair, other);
      for (const Pair& other : lone_) compare(pair, other);
      for (const Identity source : {pair.a, pair.b}) {
        std::vector<Identity> sources = aliases_of(ctx_, source);
        sources.push_back(source);
        // What a loop's body made is another object the next time round.
        for (const Identity other : sources) {
          if (head_ == nullptr || other <= head_->first_identity)
            found.emplace_back(pair.result, other);
        }
      }
    }
    for (const auto& [x, y] : found) add_alias(ctx_, x, y);
  }

 private:
  struct Pair {
    Identity a = 0;
    Identity b = 0;
    Identity result = 0;
    ExprPtr carrier;
    /// Of two arrays whose views, and not their roots, are copied.
    std::vector<Value> views;
  };

  Identity take_identity(Identity own) {
    const auto claims = [&](const Pair& pair) { return pair.result == own; };
    if (head_ == nullptr) return new_identity();
    if (head_->identities.contains(own) && std::ranges::none_of(pairs_, claims)) return own;
    return *head_->identities.insert(new_identity()).first;
  }

  /// Objects that are one on each path stay one.
  Pair& meet(const Value& a, const Value& b, bool copies_views = false) {
    if (a.id <= 0 && b.id <= 0 && !copies_views && !a.is(Kind::Stored) && !b.is(Kind::Stored)) {
      return constant_ = {a.id, b.id, a.id == b.id ? a.id : 0};
    }
    for (Pair& pair : pairs_) {
      if (pair.a != a.id || pair.b != b.id || pair.views.empty() == copies_views) continue;
      if (!copies_views || (identical(pair.views[0], a) && identical(pair.views[1], b)))
        return pair;
    }
    const bool is_own = head_ != nullptr && head_->identities.contains(a.id);
    const Identity result = a.id == b.id && !is_own && !copies_views ? a.id : take_identity(a.id);
    return pairs_.emplace_back(
        Pair{a.id, b.id, result, nullptr, copies_views ? std::vector{a, b} : std::vector<Value>()});
  }

  [[nodiscard]] bool is_own_carrier(const Value& value) const {
    return head_ != nullptr && value.expr && value.expr->op == ir::Op::Read &&
           head_->carriers.contains(value.expr->index);
  }

  ExprPtr carrier_for(Pair& pair, const Value& a, const ir::Type* type) {
    if (pair.carrier && pair.carrier->type == type) return pair.carrier;
    const auto claims = [&](const Pair& other) {
      return other.carrier && ir::same(*other.carrier, *a.expr);
    };
    if (is_own_carrier(a) && a.expr->type == type && std::ranges::none_of(pairs_, claims)) {
      return pair.carrier = a.expr;
    }
    pair.carrier = add_storage(ctx_, type);
    ctx_.carriers.insert(pair.carrier->index);
    if (head_ != nullptr) head_->carriers.insert(pair.carrier->index);
    return pair.carrier;
  }

  std::optional<Value> merge_items(const Value& a, const Value& b) {
    std::vector<Value> items;
    items.reserve(a.items().size());
    for (const Value& item : a.items()) {
      std::optional<Value> merged = merge(item, b.items()[items.size()]);
      if (!merged) return std::nullopt;
      const bool needs_array = a.is(Kind::Formula) && item.is_array();
      if (needs_array && !merged->is_array()) return std::nullopt;
      items.push_back(std::move(*merged));
    }
    return a.with_items(std::move(items));
  }

  Value merge_numbers(const Value& a, const Value& b) {
    const int lanes = std::max(held_type(ctx_, a)->lanes(), held_type(ctx_, b)->lanes());
    const ir::ScalarType type =
        ir::promote(scalar_type(ctx_, a), scalar_type(ctx_, b), ctx_.real());
    return Value::number(placeholder(ir::number_type(type.scalar, lanes)), type.weak);
  }

  std::optional<Value> merge_stored(const Value& a, const Value& b) {
    Pair& pair = meet(a, b);
    std::optional<Value> result = a;
    if (!a.expr || !b.expr || !ir::same(*a.expr, *b.expr) || is_own_carrier(a)) {
      result = stored_form(ctx_, std::vector{a, b});
      if (!result) return std::nullopt;
      result->expr = carrier_for(pair, a, result->expr->type);
    }
    result->id = pair.result;
    return result;
  }

  /// Whether a reference to an array could outlive what it refers to.
  [[nodiscard]] bool needs_copy(const Value& a, const Value& b) const {
    if (!a.expr) return false;
    const bool same_root = ir::same(*a.expr, *b.expr);
    if (is_result_) {
      const Role role = ctx_.function.variables[a.expr->index].role;
      return !same_root || role == Role::Named || role == Role::Temporary;
    }
    if (head_ == nullptr) return false;
    if (is_own_carrier(a)) return true;
    const auto is_made_inside = [&](const Value& array) {
      const auto newest = ctx_.newest_storage.find(array.expr->index);
      return newest != ctx_.newest_storage.end() && newest->second > head_->first_variable;
    };
    return !same_root && (is_made_inside(a) || is_made_inside(b));
  }

  Value merge_views(const Value& a, const Value& b) {
    const auto same_kind = [](const Value& x, const Value& y) { return x.kind == y.kind; };
    if (same_head(a, b) && std::ranges::equal(a.items(), b.items(), same_kind))
      return *merge_items(a, b);
    View x(a);
    View y(b);
    for (int axis = 0; axis < x.rank(); ++axis) {
      if (x.axes[axis].expected != y.axes[axis].expected) x.axes[axis].expected = -1;
    }
    return *merge_items(x.spelled_out(true), y.spelled_out(true));
  }

  std::optional<Value> merge_arrays(const Value& a, const Value& b) {
    const bool is_aligned = are_aligned(View(a), View(b));
    const bool copies = !is_aligned || needs_copy(a, b);
    if (is_aligned && (!copies || a.expr->type->space == ir::Space::Private)) {
      Value result = merge_views(a, b);
      Pair& pair = meet(a, b);
      if (copies) {
        result.expr = carrier_for(pair, a, a.expr->type);
      } else if (a.expr && !ir::same(*a.expr, *b.expr)) {
        result.expr = placeholder(a.expr->type);
      }
      result.id = pair.result;
      result.is_copy = copies || a.is_copy || b.is_copy;
      return result;
    }
    if (!have_one_shape(a, b)) return std::nullopt;
    DType element = a.dtype();
    if (element.record == nullptr) {
      element.scalar = ir::promote({element.scalar}, {b.dtype().scalar}, ctx_.real()).scalar;
    }
    if ((is_parameter(a.id) || is_parameter(b.id)) && !ctx_.assumes_apart)
      ctx_.assumes_apart = ctx_.locate(ctx_.span);
    Pair& pair = meet(a, b, true);
    Value result = Value::array(
        carrier_for(pair, a, ir::array_type(element, ir::Space::Private, *static_shape(a))));
    result.id = pair.result;
    result.is_copy = true;
    return result;
  }

  /// The items of a union, with one for each sort.
  std::optional<std::vector<Value>> sorts_of(const Value& value) {
    if (!value.is(Kind::Union)) return std::vector{value};
    std::vector<Value> sorts;
    for (const Value& item : value.items()) {
      if (item.is(Kind::Absent)) continue;
      const auto alike =
          std::ranges::find_if(sorts, [&](const Value& sort) { return are_alike(sort, item); });
      if (alike == sorts.end()) {
        sorts.push_back(item);
      } else if (std::optional<Value> both = merge_values(ctx_, *alike, item, is_result_)) {
        *alike = std::move(*both);
      } else {
        return std::nullopt;
      }
    }
    return sorts;
  }

  std::optional<Value> unite(const Value& a, const Value& b) {
    const ExprPtr tag = placeholder(ir::number_type(Scalar::Int32));
    if (are_parallel(a, b)) {
      std::optional<Value> result = merge_items(a, b);
      if (result && !ir::same(*a.expr, *b.expr)) result->expr = tag;
      return result;
    }
    std::optional<std::vector<Value>> items = sorts_of(a);
    const std::optional<std::vector<Value>> others = sorts_of(b);
    if (!items || !others) return std::nullopt;
    std::vector<bool> is_matched(items->size());
    for (const Value& other : *others) {
      const auto first = std::span(*items).first(is_matched.size());
      const auto alike =
          std::ranges::find_if(first, [&](const Value& item) { return are_alike(item, other); });
      if (alike == first.end()) {
        if (!std::ranges::all_of(first, [&](const Value& item) { return can_unite(item, other); }))
          return std::nullopt;
        items->push_back(only(other, false));
        continue;
      }
      std::optional<Value> both = merge(*alike, other);
      if (!both) return std::nullopt;
      *alike = std::move(*both);
      is_matched[alike - first.begin()] = true;
    }
    for (std::size_t i = 0; i < is_matched.size(); ++i) {
      if (!is_matched[i]) only((*items)[i], true);
    }
    if (items->size() == 1) return items->front();
    // Where one side has every sort already, its order saves it from renumbering.
    const auto rank = [&](const Value& item) {
      if (others->size() != items->size() || is_matched.size() == items->size())
        return std::ptrdiff_t{item.is(Kind::None) ? -1 : 0};
      return std::ranges::find_if(*others,
                                  [&](const Value& other) { return are_alike(item, other); }) -
             others->begin();
    };
    std::ranges::stable_sort(*items, {}, rank);
    return Value{.kind = Kind::Union, .expr = tag}.with_items(std::move(*items));
  }

  Context& ctx_;
  LoopHead* head_;
  bool is_result_;
  std::deque<Pair> pairs_;
  std::vector<Pair> lone_;
  Pair constant_;
};

Binding merge_bindings(Merger& merger, const Binding& a, const Binding& b) {
  if (a.state == State::Conflict) return a;
  if (b.state == State::Conflict) return b;
  const State state = a.state == b.state ? a.state : State::Maybe;
  if (a.state == State::Unbound) return {state, merger.only(b.value, false)};
  if (b.state == State::Unbound) return {state, merger.only(a.value, true)};
  std::optional<Value> merged = merger.merge(a.value, b.value);
  if (!merged) return {State::Conflict, Value::of(Kind::Tuple, {a.value, b.value})};
  return {state, std::move(*merged)};
}

bool is_live(const Context& ctx, int slot, const ast::LocalSet* live) {
  const Frame* frame = ctx.slots[slot].frame;
  if (frame == nullptr) return true;
  if (frame != ctx.frame)
    live = frame->waiting != nullptr ? &frame->waiting->live_at_head : nullptr;
  return live == nullptr || (*live)[slot - frame->base];
}

/// The innermost parts of two values that are of different sorts.
std::pair<Value, Value> first_difference(const Value& a, const Value& b) {
  if (a.is(Kind::Array) || !same_head(a, b)) return {a, b};
  for (std::size_t i = 0; i < a.items().size(); ++i) {
    auto inner = first_difference(a.items()[i], b.items()[i]);
    if (!are_alike(inner.first, inner.second) && !can_unite(inner.first, inner.second))
      return inner;
  }
  return {a, b};
}

}  // namespace

bool is_placeholder(const ir::Expr& expr) {
  return expr.op == ir::Op::Argument && expr.index == kPlaceholder;
}

bool are_alike(const Value& a, const Value& b) {
  if (a.is_numeric() && b.is_numeric()) {
    return !a.is_vector() || !b.is_vector() || a.expr->type->lanes() == b.expr->type->lanes();
  }
  if (a.is(Kind::Array) && b.is(Kind::Array))
    return are_aligned(View(a), View(b)) || have_one_shape(a, b);
  if (a.is_list() && b.is_list()) return list_length(a) == list_length(b);
  if (a.is(Kind::Flat) && b.is(Kind::Flat)) return are_alike(a.items()[0], b.items()[0]);
  return same_head(a, b);
}

bool are_parallel(const Value& a, const Value& b) {
  const auto is_gone = [](const Value& item) {
    return item.is(Kind::Absent) || item.is(Kind::Lost);
  };
  return a.is(Kind::Union) && b.is(Kind::Union) &&
         std::ranges::equal(a.items(), b.items(), [&](const Value& x, const Value& y) {
           return is_gone(x) || is_gone(y) || are_alike(x, y);
         });
}

std::optional<Value> merge_values(Context& ctx, const Value& a, const Value& b, bool is_result) {
  Merger merger(ctx, nullptr, is_result);
  std::optional<Value> merged = merger.merge(a, b);
  merger.finish();
  return merged;
}

std::string merge_hint(const Value& a, const Value& b) {
  if (a.has(Kind::Fused) || b.has(Kind::Fused))
    return "to outlast a branch or a loop, an array needs a shape that is known at compile time: "
           "float32[:, 3]";
  const auto [x, y] = first_difference(a, b);
  if (x.is(Kind::Array) && y.is(Kind::Array)) {
    return "arrays that meet must have one type and as many axes, or have one shape that is "
           "known at compile time";
  }
  const std::string parts =
      identical(x, a) ? "" : fmt::format("{} meets {} inside; ", describe(x), describe(y));
  return parts + "numbers are promoted where paths meet, but tuples and lists must have one length";
}

Value place(const Value& merged, const std::string& name,
            ir::Callback<ExprPtr(const ir::Type*, const std::string&)> make) {
  return map_leaves(merged, name, [&](const ExprPtr& leaf, const std::string& leaf_name) {
    return is_placeholder(*leaf) ? make(leaf->type, leaf_name) : leaf;
  });
}

Locals merge_locals(Context& ctx, const std::vector<const Locals*>& states,
                    const ast::LocalSet* live, LoopHead* head) {
  std::set<int> slots;
  for (const Locals* state : states) {
    for (const int slot : state->in_use()) {
      if (slot < std::ssize(ctx.slots) && is_live(ctx, slot, live)) slots.insert(slot);
    }
  }
  Locals merged;
  for (const int slot : slots) merged[slot] = (*states.front())[slot];
  for (const Locals* state : std::span(states).subspan(1)) {
    Merger merger(ctx, head, false);
    for (const int slot : slots)
      merged[slot] = merge_bindings(merger, merged[slot], (*state)[slot]);
    merger.finish();
  }
  for (const int slot : slots) {
    merged[slot].value = map_leaves(
        merged[slot].value, ctx.slots[slot].name,
        [&](const ExprPtr& leaf, const std::string& name) {
          if (is_placeholder(*leaf)) return ctx.function.read(home(ctx, slot, name, leaf->type));
          if (leaf->op == ir::Op::Read && ctx.function.variables[leaf->index].name.empty()) {
            ctx.function.variables[leaf->index].name = name;
          }
          return leaf;
        });
  }
  return merged;
}

}  // namespace clyth::frontend
