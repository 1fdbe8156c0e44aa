// Instances and lists are references in Python, and trees of values here. Each carries an Identity,
// and all values with one identity are kept equal: a change is made to every one that a slot holds.
//
// Where paths bring different objects, the merged value is a copy with an identity of its own,
// which "may alias" the originals. That is exact while none of them changes. When one does, the
// others become Lost, and using one of those is an error.
//
// Arrays change in memory, so they need this only where they have been copied.
#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "frontend/check/arrays.hpp"
#include "frontend/check/specializer.hpp"
#include "frontend/object.hpp"

namespace clyth::frontend {
namespace {

using Edit = ir::Callback<Value(const Value&)>;
using Test = ir::Callback<bool(const Value&)>;

Value replace(const Value& value, Test test, Edit edit) {
  if (!value.has_identity()) return value;
  if (value.id > 0 && test(value)) return edit(value);
  if ((value.inside & Value::kHasIdentities) == 0) return value;
  return map_items(value, [&](const Value& item) { return replace(item, test, edit); });
}

void replace_everywhere(Context& ctx, Test test, Edit edit) {
  for (const int slot : ctx.locals.in_use()) {
    const Value& value = std::as_const(ctx.locals)[slot].value;
    if (value.has_identity()) ctx.locals[slot].value = replace(value, test, edit);
  }
}

Value lost(Identity id, std::string why) {
  Value value = Value::of(Kind::Lost, std::move(why));
  value.id = id;
  return value;
}

std::string noun_for(const Value& value) {
  if (value.is(Kind::Cell)) return "variable";
  if (value.is(Kind::Array)) return "array";
  return value.is_list() ? "list" : describe(value);
}

[[noreturn]] void refuse_constant(const Value& target, Span span) {
  fail(span,
       fmt::format("the {} that this changes is read-only, as it comes from outside the kernel",
                   noun_for(target)),
       "change a copy that the kernel makes, or keep what must change in an array");
}

const Value* find_in_slots(const Context& ctx, Identity id) {
  for (const bool is_certain : {true, false}) {
    for (const int slot : ctx.locals.in_use()) {
      const Binding& binding = ctx.locals[slot];
      const bool counts = binding.state == Binding::State::Bound ||
                          (!is_certain && binding.state == Binding::State::Maybe);
      if (!counts) continue;
      if (const Value* found = find_identity(binding.value, id, !is_certain)) return found;
    }
  }
  return nullptr;
}

}  // namespace

bool is_parameter(Identity id) { return id > 0 && id <= kMostParameterIdentities; }

bool may_alias(const Context& ctx, Identity a, Identity b) {
  return ctx.aliases.contains({std::max<Identity>(a, 0), std::max<Identity>(b, 0)});
}

std::vector<Identity> aliases_of(const Context& ctx, Identity id) {
  std::vector<Identity> all;
  for (auto pair = ctx.aliases.lower_bound({id, 0});
       id > 0 && pair != ctx.aliases.end() && pair->first == id; ++pair) {
    all.push_back(pair->second);
  }
  return all;
}

void add_alias(Context& ctx, Identity a, Identity b) {
  a = std::max<Identity>(a, 0);
  b = std::max<Identity>(b, 0);
  if (a == b) return;
  count_work(kItemsPerStep);
  ctx.aliases.insert({{a, b}, {b, a}});
}

const Value* find_identity(const Value& value, Identity id, bool in_unions) {
  if (value.id == id) return &value;
  if ((value.inside & Value::kHasIdentities) == 0 || (value.is(Kind::Union) && !in_unions)) {
    return nullptr;
  }
  count_work(value.items().size());
  for (const Value& item : value.items()) {
    if (const Value* found = find_identity(item, id, in_unions)) return found;
  }
  return nullptr;
}

void note_change(Context& ctx, const Value& target, Span span) {
  span = ctx.locate(span);
  const bool is_array = target.is(Kind::Array);
  if (is_array) ctx.stores.push_back(target.id);
  if (target.id <= 0 && !is_array) refuse_constant(target, span);
  if (is_parameter(target.id)) ctx.changed_parameters.insert(target.id);
  const std::vector<Identity> others = aliases_of(ctx, target.id);
  if (others.empty()) return;

  const bool is_shared = is_array && !target.is_copy;
  const std::string why =
      fmt::format("this may be the {} that line {} changes, and only run time knows\n{}",
                  noun_for(target), span.location().line,
                  is_array ? "start from a .copy() of it"
                           : "make the change in each branch, or make a new one");
  for (const Identity other : others) {
    if (!is_shared && (other == 0 || (is_array && is_parameter(other)))) {
      fail(span,
           fmt::format("the {} that this changes may be one that {}", noun_for(target),
                       other == 0 ? "is a constant" : "comes from the caller"),
           is_array ? "start from a .copy() of it"
                    : "which object changes must be known at compile time; change it in each "
                      "branch, or make a new one");
    }
    if (is_parameter(other)) ctx.changed_parameters.insert(other);
    if (!is_array) ctx.changes.push_back({lost(other, why), ctx.conditions});
  }
  replace_everywhere(
      ctx,
      [&](const Value& value) {
        return may_alias(ctx, target.id, value.id) && (!is_shared || value.is_copy);
      },
      [&](const Value& value) { return lost(value.id, why); });
}

void change(Context& ctx, const Value& target, Span span, Edit edit) {
  const Value current = refresh(ctx, target, span);
  note_change(ctx, current, span);
  Value changed = edit(current);
  const auto is_target = [&](const Value& value) {
    return value.id == current.id && !value.is(Kind::Lost);
  };
  for (const Value& item : changed.items()) {
    if (find_identity(item, current.id, true) != nullptr) {
      fail(span, fmt::format("this makes the {} refer to itself", noun_for(current)),
           "pass it as an argument where it is needed");
    }
  }
  replace_everywhere(ctx, is_target, edit);
  ctx.changes.push_back({std::move(changed), ctx.conditions});
}

Value refresh(Context& ctx, const Value& value, Span span) {
  const auto recent =
      std::span(ctx.changes).subspan(std::min(ctx.frame->first_change, ctx.changes.size()));
  if (recent.empty() || !value.has_identity()) return value;
  const auto latest = [&](const Value& part) {
    return std::find_if(recent.rbegin(), recent.rend(),
                        [&](const Context::Change& made) { return made.value.id == part.id; });
  };
  const auto is_changed = [&](const Value& part) { return latest(part) != recent.rend(); };
  const auto update = [&](const Value& part) {
    if (const Value* held = find_in_slots(ctx, part.id)) return *held;
    const Context::Change& made = *latest(part);
    if (made.conditions != ctx.conditions) {
      fail(span,
           fmt::format("this {} is changed on some paths while it is being used", noun_for(part)),
           "assign it to a variable first");
    }
    return map_items(made.value, [&](const Value& item) { return refresh(ctx, item, span); });
  };
  return replace(value, is_changed, update);
}

Value settle(Context& ctx, const Value& value, Span span) {
  Value current = refresh(ctx, value, span);
  if (!current.has(Kind::Fused)) return current;
  if (current.is(Kind::Fused)) return copy_array(ctx, {current, span});
  return map_items(current, [&](const Value& item) { return settle(ctx, item, span); });
}

void spend(Context& ctx, const Operand& iterator) {
  const Value& value = iterator.value;
  if ((!value.is(Kind::Iterator) && !value.is(Kind::Generator)) || is_run_time_slice(value)) return;
  Value spent =
      lost(value.id, fmt::format("this {} has been used at line {}, and a kernel can go through "
                                 "one only once\nmake a new one for each use, or a tuple of it",
                                 describe(value), ctx.locate(iterator.span).location().line));
  change(ctx, value, iterator.span, [&](const Value&) { return spent; });
}

bool are_one_object(Context& ctx, const Value& a, const Value& b, Span span) {
  const bool are_constants = a.id <= 0 && b.id <= 0;
  if (are_constants ? a.id == 0 || b.id == 0 : may_alias(ctx, a.id, b.id)) {
    fail(span, fmt::format("only run time knows whether this {} is the other", noun_for(a)),
         "compare their fields, or their positions in an array");
  }
  if (a.id != b.id && (is_parameter(a.id) || is_parameter(b.id)) && !ctx.assumes_apart) {
    ctx.assumes_apart = ctx.locate(span);
  }
  return a.id == b.id;
}

}  // namespace clyth::frontend
