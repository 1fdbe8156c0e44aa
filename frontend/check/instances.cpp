// Making instances, and getting and setting their attributes.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/objects.hpp"

namespace clyth::frontend {
namespace {

using Form = Class::Form;

bool is_descriptor(const Value& value, std::string_view kind) {
  return value.is(Kind::Descriptor) && value.text() == kind;
}

/// What a class's attribute is when it is reached through an instance, or through the class.
Value bind_member(const Member& member, const Value& self, const ClassPtr& type) {
  const Value& value = member.value;
  if (is_descriptor(value, "staticmethod")) return value.items()[0];
  if (is_descriptor(value, "classmethod")) return make_bound(value.items()[0], {class_value(type)});
  if (value.is(Kind::Native) && value.text().starts_with("dataclasses.__")) {
    const Value written = make_bound(value, {class_value(member.owner)});
    return self.is(Kind::Class) ? written : make_bound(written, {self});
  }
  return value.is(Kind::Function) && !self.is(Kind::Class) ? make_bound(value, {self}) : value;
}

Value get_member(Context& ctx, const Member& member, const Operand& self, const ClassPtr& type,
                 Span span) {
  if (is_descriptor(member.value, "property") && !self.value.is(Kind::Class))
    return call(ctx, member.value.items()[0], {self}, span);
  if (find_method(member.value, "__get__")) outside_subset(span, "descriptors", "use a property");
  return bind_member(member, self.value, type);
}

/// A value as a field of a Structure gives it back: rounded or wrapped, and Python's own.
Value to_ctype(Context& ctx, const Value& ctype, const Operand* value, Span span) {
  if (ctype.is(Kind::Class)) {
    Value inner = instantiate(ctx, ctype.cls(), {.span = span});
    if (value == nullptr) return inner;
    if (!value->value.is(Kind::Tuple) && !same_head(inner, value->value)) {
      fail(value->span, fmt::format("this field takes a {}, and this is {}", ctype.cls()->name,
                                    describe(value->value)));
    }
    std::size_t i = 0;
    return map_items(inner, [&](const Value& zero) {
      const std::size_t at = i++;
      if (at >= value->value.items().size()) return zero;
      const Operand given{value->value.items()[at], value->span};
      return to_ctype(ctx, ctype.cls()->fields[at].ctype, &given, span);
    });
  }
  TypeSpec type = ctype.type();
  if (type.shape) {
    const auto length = static_cast<std::size_t>(type.shape->front());
    type.shape->erase(type.shape->begin());
    if (type.shape->empty()) type.shape.reset();
    const std::vector<Value> given =
        value != nullptr ? items_of(ctx, *value) : std::vector<Value>();
    if (given.size() > length)
      fail(span, fmt::format("this field has {} items, and this gives {}", length, given.size()));
    check_item_count(length, span);
    std::vector<Value> items;
    for (std::size_t i = 0; i < length; ++i) {
      const Step step(span);
      const Operand item{i < given.size() ? given[i] : Value(), span};
      items.push_back(
          to_ctype(ctx, Value::of(Kind::Type, type), i < given.size() ? &item : nullptr, span));
    }
    return Value::of(Kind::Tuple, std::move(items));
  }
  const Scalar scalar = type.dtype.scalar;
  if (value != nullptr && is_integer(scalar)) to_index(ctx, *value, "this field");
  const Value held =
      construct(ctx, type, value != nullptr ? std::vector{*value} : std::vector<Operand>(), span);
  return as_python_number(held);
}

/// The argument for each field that the constructor takes, or null.
std::vector<const Operand*> match_fields(const Class& type, const Arguments& arguments) {
  std::vector<const Operand*> given(type.fields.size());
  std::size_t next = 0;
  for (std::size_t i = 0; i < given.size() && next < arguments.positional.size(); ++i) {
    if (type.fields[i].init && !type.fields[i].keyword_only)
      given[i] = &arguments.positional[next++];
  }
  if (next < arguments.positional.size()) {
    fail(arguments.span,
         fmt::format("{}() takes {} positional argument{}, and this gives {}", type.name, next,
                     next == 1 ? "" : "s", arguments.positional.size()));
  }
  for (const auto& [name, argument] : arguments.keywords) {
    const auto field = std::ranges::find(type.fields, name, &Class::Field::name);
    if (field == type.fields.end() || !field->init) {
      std::vector<std::string> names;
      for (const Class::Field& known : type.fields) names.push_back(known.name);
      fail(argument.span,
           fmt::format("{}() got an unexpected keyword argument '{}'", type.name, name),
           ir::did_you_mean(name, names));
    }
    if (std::exchange(given[field - type.fields.begin()], &argument) != nullptr) {
      fail(argument.span,
           fmt::format("{}() got multiple values for argument '{}'", type.name, name));
    }
  }
  return given;
}

std::optional<Value> field_value(Context& ctx, const Class& type, const Class::Field& field,
                                 const Operand* given, Span span) {
  if (given != nullptr) return settle(ctx, given->value, given->span);
  if (field.fallback)
    return field.is_factory ? call(ctx, *field.fallback, {}, span) : *field.fallback;
  if (!field.init || type.form == Form::Structure) return std::nullopt;
  fail(span, fmt::format("{}() is missing its argument '{}'", type.name, field.name));
}

void check_slots(const ClassPtr& type, std::string_view name, Span span) {
  std::vector<ClassPtr> classes = type->ancestors;
  classes.push_back(type);
  std::vector<std::string> slots;
  for (const ClassPtr& one : classes) {
    const std::optional<Value> listed = one->members->find("__slots__");
    if (!listed) return;
    walk(*listed, [&](const Value& slot) {
      if (slot.is(Kind::String)) slots.push_back(mangle(one.get(), slot.text()));
    });
  }
  if (std::ranges::count(slots, name) > 0 || std::ranges::count(slots, "__dict__") > 0) return;
  fail(span, fmt::format("'{}' is not in the __slots__ of {}", name, type->name),
       ir::did_you_mean(name, slots));
}

std::optional<Value> super_attribute(Context& ctx, const Operand& base, std::string_view name,
                                     Span span) {
  const Operand self{base.value.items()[1], base.span};
  if (self.value.is(Kind::Union)) {
    return dispatch(ctx, self, [&](const Operand& one) {
      return attribute(ctx, {base.value.with_items({base.value.items()[0], one.value}), base.span},
                       name, span);
    });
  }
  const ClassPtr type = self.value.is(Kind::Class) ? self.value.cls() : class_of(self.value);
  if (const std::optional<Member> member =
          find_member(type, name, base.value.items()[0].cls().get())) {
    return get_member(ctx, *member, self, type, span);
  }
  if (name != "__init__" && name != "__setattr__") return std::nullopt;
  return make_bound(Value::of(Kind::Native, fmt::format("builtins.object.{}", name)), {self.value});
}

std::optional<Value> tuple_attribute(const Value& base, const Class& type, std::string_view name) {
  if (name == "_replace")
    return make_bound(Value::of(Kind::Native, std::string("dataclasses.replace")), {base});
  if (name == "_make")
    return make_bound(Value::of(Kind::Native, std::string("collections._make")), {base});
  if (name != "_fields") return std::nullopt;
  std::vector<Value> names;
  for (const Class::Field& field : type.fields)
    names.push_back(Value::of(Kind::String, field.name));
  return Value::of(Kind::Tuple, std::move(names));
}

}  // namespace

void initialize_fields(Context& ctx, const Class& type, const Value& self,
                       const Arguments& arguments) {
  const Span span = arguments.span;
  const std::vector<const Operand*> given = match_fields(type, arguments);
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (const std::optional<Value> value = field_value(ctx, type, type.fields[i], given[i], span)) {
      set_field(ctx, {self, span}, type.fields[i].name,
                {*value, given[i] != nullptr ? given[i]->span : span}, span);
    }
  }
  if (!type.is_dataclass) return;
  if (const std::optional<Value> method = find_method(self, "__post_init__"))
    call(ctx, *method, {}, span);
}

Value instantiate(Context& ctx, const ClassPtr& type, const Arguments& arguments) {
  const Span span = arguments.span;
  if (!type->exception.empty()) fail(span, "an exception can only be raised");
  if (type->form == Form::Enum) {
    if (arguments.positional.size() != 1)
      fail(span, fmt::format("{}() takes a member's value", type->name));
    return member_with_value(ctx, type, arguments.positional[0]);
  }
  for (const char* name : {"__new__", "__setattr__", "__getattribute__", "__del__"}) {
    if (find_member(type, name))
      outside_subset(span, fmt::format("a class with '{}'", name), "use __init__ and properties");
  }
  std::vector<std::string> names;
  std::vector<Value> values;
  const std::vector<const Operand*> given = type->form == Form::NamedTuple
                                                ? match_fields(*type, arguments)
                                                : std::vector<const Operand*>();
  for (const Class::Field& field :
       type->form == Form::Plain ? std::span<const Class::Field>() : type->fields) {
    values.push_back(type->form == Form::Structure
                         ? to_ctype(ctx, field.ctype, nullptr, span)
                         : *field_value(ctx, *type, field, given[names.size()], span));
    names.push_back(field.name);
  }
  Value instance = make_instance(type, std::move(names), std::move(values));
  if (type->form == Form::NamedTuple) return instance;

  SlotScope slots(ctx);
  const int slot = slots.pin(instance = fresh(instance), "self");
  const std::size_t changes = ctx.changes.size();
  if (const std::optional<Value> method = find_method(instance, "__init__")) {
    call(ctx, {*method, span}, arguments);
  } else if (type->form == Form::Structure) {
    initialize_fields(ctx, *type, instance, arguments);
  } else if (!arguments.positional.empty() || !arguments.keywords.empty()) {
    fail(span, fmt::format("{}() takes no arguments", type->name),
         "give it an __init__, or make it a dataclass");
  }
  // Nothing else has seen it yet, so these are not changes that others must hear of.
  const auto own =
      std::remove_if(ctx.changes.begin() + static_cast<std::ptrdiff_t>(changes), ctx.changes.end(),
                     [&](const Context::Change& made) { return made.value.id == instance.id; });
  ctx.changes.erase(own, ctx.changes.end());
  return ctx.locals[slot].value;
}

std::optional<Value> find_method(const Value& self, std::string_view name) {
  const ClassPtr type = class_of(self);
  const std::optional<Member> member = type ? find_member(type, name) : std::nullopt;
  if (!member || member->value.is(Kind::None)) return std::nullopt;
  return bind_member(*member, self, type);
}

std::optional<Value> find_attribute(Context& ctx, const Operand& base, std::string_view name,
                                    Span span) {
  const Value& value = base.value;
  if (value.is(Kind::Super)) return super_attribute(ctx, base, name, span);
  const bool is_class = value.is(Kind::Class);
  const ClassPtr type = is_class ? value.cls() : class_of(value);
  if (type->form == Form::Enum) {
    if (std::optional<Value> found = enum_attribute(ctx, base, name)) return found;
  }
  const int field = is_class ? -1 : value.layout()->find(name);
  // A field hides all else but a property, and no field can have a property's name.
  if (field >= 0)
    return value.id > 0 ? keep(ctx, value.items()[field], std::string(name)) : value.items()[field];
  if (const std::optional<Member> member = find_member(type, name))
    return get_member(ctx, *member, base, type, span);
  if (name == (is_class ? "__name__" : "__class__"))
    return is_class ? Value::of(Kind::String, type->name) : class_value(type);
  if (type->form == Form::NamedTuple) {
    if (std::optional<Value> found = tuple_attribute(value, *type, name)) return found;
  }
  const std::optional<Value> fallback = find_method(value, "__getattr__");
  if (!fallback) return std::nullopt;
  return call(ctx, *fallback, {{Value::of(Kind::String, std::string(name)), span}}, span);
}

void set_field(Context& ctx, const Operand& instance, std::string_view name, const Operand& value,
               Span span) {
  const ClassPtr type = class_of(instance.value);
  if (!instance.value.is(Kind::Object) || type->form == Form::Enum) {
    fail(span, fmt::format("cannot assign to a part of {}", describe(instance.value)),
         type && type->form == Form::NamedTuple ? "use ._replace(...)" : "");
  }
  check_slots(type, name, span);
  Value held = settle(ctx, value.value, value.span);
  if (const auto field = std::ranges::find(type->fields, name, &Class::Field::name);
      type->form == Form::Structure && field != type->fields.end()) {
    const Operand given{held, value.span};
    held = to_ctype(ctx, field->ctype, &given, span);
    // A nested Structure is a part of this one's memory, so what refers to it sees the new fields.
    if (field->ctype.is(Kind::Class)) {
      const Operand inner{attribute(ctx, instance, name, span), span};
      for (std::size_t i = 0; i < held.items().size(); ++i)
        set_field(ctx, inner, held.layout()->fields[i], {held.items()[i], value.span}, span);
      return;
    }
  }
  held = keep(ctx, held, std::string(name));
  change(ctx, instance.value, span, [&](const Value& old) {
    std::vector<std::string> names = old.layout()->fields;
    std::vector<Value> items(old.items().begin(), old.items().end());
    if (const int field = old.layout()->find(name); field >= 0) {
      items[field] = held;
      return old.with_items(std::move(items));
    }
    names.emplace_back(name);
    items.push_back(held);
    Value grown = make_instance(type, std::move(names), std::move(items));
    grown.id = old.id;
    return grown;
  });
}

void set_attribute(Context& ctx, const Operand& base, std::string_view name, const Operand& value,
                   Span span) {
  const Operand instance = refresh(ctx, base);
  check_usable(instance);
  if (instance.value.is(Kind::Union)) {
    const auto set = [&](const Operand& one) {
      set_attribute(ctx, one, name, value, span);
      return Value();
    };
    dispatch(ctx, instance, set, "AttributeError");
    return;
  }
  if (instance.value.is(Kind::Class) || instance.value.is(Kind::Module)) {
    fail(span,
         fmt::format("{} is a constant, which a kernel cannot change", describe(instance.value)),
         "keep what must change in an instance or an array");
  }
  const ClassPtr type = class_of(instance.value);
  const std::optional<Member> member = type ? find_member(type, name) : std::nullopt;
  if (member && is_descriptor(member->value, "property")) {
    const Value& setter = member->value.items()[1];
    if (setter.is(Kind::None))
      fail(span, fmt::format("the property '{}' of {} has no setter", name, type->name));
    call(ctx, setter, {instance, value}, span);
    return;
  }
  if (type && type->is_frozen) {
    fail(span, fmt::format("cannot assign to '{}', since {} is frozen", name, type->name),
         "use dataclasses.replace(...)");
  }
  set_field(ctx, instance, name, value, span);
}

std::vector<std::string> attribute_names(const Value& value) {
  const ClassPtr type = value.is(Kind::Class) ? value.cls() : class_of(value);
  if (!type) return {};
  std::vector<std::string> names = type->members->names();
  if (value.layout() != nullptr)
    names.insert(names.begin(), value.layout()->fields.begin(), value.layout()->fields.end());
  for (const ClassPtr& base : type->ancestors) {
    for (std::string& name : base->members->names()) names.push_back(std::move(name));
  }
  return names;
}

}  // namespace clyth::frontend
