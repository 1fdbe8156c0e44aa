#include "frontend/object.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/changes.hpp"

namespace clyth::frontend {
namespace {

Value owned_by(const Value& member, const ClassPtr& owner) {
  if (member.is(Kind::Descriptor)) {
    return map_items(member, [&](const Value& function) { return owned_by(function, owner); });
  }
  if (!member.is(Kind::Function)) return member;
  Closure closure = member.closure();
  closure.owner = owner;
  return Value::function(std::move(closure), {member.items().begin(), member.items().end()});
}

bool assigns_to_part_of(const ast::Node& node, ast::Identifier self) {
  const auto is_part = [&](const ast::Expr* target) {
    const auto* tuple = target->as<ast::Tuple>();
    const auto is_rooted = [&](const ast::Expr* part) {
      return part->kind != ast::Kind::Name && root_of(*part).span.text() == self;
    };
    return tuple != nullptr ? std::ranges::any_of(tuple->elements, is_rooted) : is_rooted(target);
  };
  if (const auto* assign = node.as<ast::Assign>())
    return std::ranges::any_of(assign->targets, is_part);
  if (const auto* update = node.as<ast::AugAssign>()) return is_part(update->target);
  bool found = false;
  ast::for_each_child(node, [&](const ast::Node& child) {
    found = found || (child.kind >= ast::Kind::FunctionDef && assigns_to_part_of(child, self));
  });
  return found;
}

std::vector<ClassPtr> resolution_order(const ClassPtr& type) {
  std::vector<ClassPtr> order{type};
  order.insert(order.end(), type->ancestors.begin(), type->ancestors.end());
  return order;
}

}  // namespace

bool Class::derives_from(const Class& other) const {
  return identity() == other.identity() ||
         std::ranges::any_of(
             ancestors, [&](const ClassPtr& base) { return base->identity() == other.identity(); });
}

int Layout::find(std::string_view field) const {
  const auto found = std::ranges::find(fields, field);
  return found == fields.end() ? -1 : static_cast<int>(found - fields.begin());
}

Value class_value(ClassPtr type) { return {.kind = Kind::Class, .payload = std::move(type)}; }

Value make_instance(ClassPtr type, std::vector<std::string> fields, std::vector<Value> values) {
  const Kind kind = type->form == Class::Form::NamedTuple ? Kind::Tuple : Kind::Object;
  const Value head{
      .kind = kind,
      .payload = std::make_shared<const Layout>(Layout{std::move(type), std::move(fields)})};
  return head.with_items(std::move(values));
}

ClassPtr class_of(const Value& value) {
  return value.layout() != nullptr ? value.layout()->type : nullptr;
}

Value make_bound(Value callable, std::vector<Value> arguments, std::vector<std::string> keywords) {
  arguments.insert(arguments.begin(), std::move(callable));
  const Value head{.kind = Kind::Bound,
                   .payload = std::make_shared<const Layout>(Layout{nullptr, std::move(keywords)})};
  return head.with_items(std::move(arguments));
}

Value make_descriptor(std::string kind, std::vector<Value> functions) {
  return Value::of(Kind::Descriptor, std::move(kind)).with_items(std::move(functions));
}

bool holds_own_value(const Class& enumeration) {
  return std::ranges::all_of(enumeration.enumerators, [](const auto& entry) {
    const Value& value = entry.second;
    return value.is(Kind::Number) && value.weak && value.expr->type->is(Scalar::Int64);
  });
}

Value make_enum_member(ClassPtr enumeration, Value held) {
  return make_instance(std::move(enumeration), {"_value_"}, {std::move(held)});
}

Value enum_member_at(const ClassPtr& enumeration, std::size_t position) {
  return make_enum_member(enumeration, holds_own_value(*enumeration)
                                           ? enumeration->enumerators[position].second
                                           : Value::integer(static_cast<Int128>(position)));
}

std::optional<Member> find_member(const ClassPtr& type, std::string_view name, const Class* after) {
  for (const ClassPtr& owner : resolution_order(type)) {
    if (after != nullptr) {
      if (owner->identity() == after->identity()) after = nullptr;
    } else if (const std::optional<Value> value = owner->members->find(name)) {
      return Member{owned_by(*value, owner), owner};
    }
  }
  return std::nullopt;
}

// C3: take the first head that is in no list's tail, until the lists are empty.
std::optional<std::vector<ClassPtr>> linearize(const std::vector<ClassPtr>& bases) {
  std::vector<std::vector<ClassPtr>> lists;
  lists.reserve(bases.size() + 1);
  for (const ClassPtr& base : bases) lists.push_back(resolution_order(base));
  lists.push_back(bases);
  std::vector<ClassPtr> order;
  while (true) {
    std::erase_if(lists, [](const auto& list) { return list.empty(); });
    if (lists.empty()) return order;
    const auto next = std::ranges::find_if(lists, [&](const auto& candidate) {
      return std::ranges::none_of(lists, [&](const auto& list) {
        return std::find(list.begin() + 1, list.end(), candidate.front()) != list.end();
      });
    });
    if (next == lists.end()) return std::nullopt;
    order.push_back(next->front());
    for (auto& list : lists) std::erase(list, order.back());
  }
}

bool changes_itself(const ClassPtr& type) {
  for (const ClassPtr& owner : resolution_order(type)) {
    for (const std::string& name : owner->members->names()) {
      if (name == "__init__" || name == "__post_init__") continue;
      try {
        const Value method = owner->members->find(name).value_or(Value());
        if (method.is(Kind::Function) && !method.closure().parameters().empty() &&
            assigns_to_part_of(*method.closure().node, method.closure().parameters()[0].name)) {
          return true;
        }
      } catch (const CompileError&) {
        continue;  // no kernel can call it
      }
    }
  }
  return false;
}

std::string mangle(const Class* within, std::string_view name) {
  if (within == nullptr || !name.starts_with("__") || name.ends_with("__"))
    return std::string(name);
  const std::size_t start = within->name.find_first_not_of('_');
  if (start == std::string::npos) return std::string(name);
  return fmt::format("_{}{}", within->name.substr(start), name);
}

}  // namespace clyth::frontend
