// Python's functions about classes and attributes, and those of dataclasses, collections, copy,
// enum, abc and functools.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/objects.hpp"
#include "frontend/library/library.hpp"
#include "frontend/library/native.hpp"

namespace clyth::frontend {
namespace {

using ast::Comparison;

const std::string& to_text(const Operand& operand, std::string_view role) {
  if (!operand.value.is(Kind::String))
    fail(operand.span, fmt::format("{} must be a string that is known at compile time", role));
  return operand.value.text();
}

const ClassPtr& to_class(const NativeCall& call, const Operand& operand) {
  if (!operand.value.is(Kind::Class))
    fail(operand.span,
         fmt::format("{}() needs a class, and this is {}", call.name, describe(operand.value)));
  return operand.value.cls();
}

bool flag(Context& ctx, const Operand* operand, bool otherwise) {
  return operand != nullptr ? to_constant_index(ctx, *operand, "an option") != 0 : otherwise;
}

/// The function with the call's arguments given.
Value with_arguments(Context& ctx, Value function, std::span<const Operand> positional,
                     const Arguments& arguments) {
  std::vector<Value> values;
  std::vector<std::string> names;
  for (const Operand& argument : positional)
    values.push_back(settle(ctx, argument.value, argument.span));
  for (const auto& [name, argument] : arguments.keywords) {
    values.push_back(settle(ctx, argument.value, argument.span));
    names.push_back(name);
  }
  return make_bound(std::move(function), std::move(values), std::move(names));
}

Arguments after(const Arguments& arguments, std::ptrdiff_t count) {
  return {{arguments.positional.begin() + count, arguments.positional.end()},
          arguments.keywords,
          arguments.span};
}

Value super(const NativeCall& call) {
  Context& ctx = call.ctx;
  const auto& given = call.positional(0, 2);
  const Frame& frame = *ctx.frame;
  if (given.size() == 1 || (given.empty() && (!frame.owner || frame.scope->locals.empty()))) {
    fail(call.span, "super() works in a method, or as super(Class, self)");
  }
  if (given.empty() && frame.scope->locals[0].starts_with('.')) {
    fail(call.span, "super() does not work in a generator expression, in Python either",
         "write super(Class, self)");
  }
  const ClassPtr owner = given.empty() ? frame.owner : to_class(call, given[0]);
  const auto make = [&](const Operand& self) {
    const ClassPtr type = self.value.is(Kind::Class) ? self.value.cls() : class_of(self.value);
    if (!type || !type->derives_from(*owner))
      fail(call.span,
           fmt::format("super() needs a {}, and this is {}", owner->name, describe(self.value)));
    return Value::of(Kind::Super, {class_value(owner), self.value});
  };
  const Operand self = given.empty()
                           ? Operand{read_name(ctx, frame.scope->locals[0], call.span), call.span}
                           : given[1];
  return self.value.is(Kind::Union) ? dispatch(ctx, self, make) : make(self);
}

Value property(const NativeCall& call) {
  const auto given = call.bind({"fget", "fset", "fdel", "doc"}, 1);
  return make_descriptor("property",
                         {given[0]->value, given[1] != nullptr ? given[1]->value : Value()});
}

Value property_setter(const NativeCall& call) {
  const auto& given = call.positional(2, 2);
  return make_descriptor("property", {given[0].value.items()[0], given[1].value});
}

Value get_attribute(const NativeCall& call) {
  const bool only_asks = call.name == "hasattr";
  const auto& given = call.positional(2, only_asks ? 2 : 3);
  const std::string& name = to_text(given[1], "an attribute's name");
  const Value& base = given[0].value;
  if (!only_asks && given.size() == 2) return attribute(call.ctx, given[0], name, call.span);
  if (!class_of(base) && !base.is(Kind::Class) && !base.is(Kind::None)) {
    fail(given[0].span, fmt::format("a kernel cannot ask which attributes {} has", describe(base)),
         "use isinstance()");
  }
  const std::optional<Value> found =
      base.is(Kind::None) ? std::nullopt : find_attribute(call.ctx, given[0], name, call.span);
  return only_asks ? Value::boolean(found.has_value()) : found.value_or(given[2].value);
}

Value put_attribute(const NativeCall& call) {
  const auto& given = call.positional(3, 3);
  (call.name == "setattr" ? set_attribute : set_field)(
      call.ctx, given[0], to_text(given[1], "an attribute's name"), given[2], call.span);
  return {};
}

Value initialize_object(const NativeCall& call) {
  const ClassPtr type =
      call.arguments.positional.empty() ? nullptr : class_of(call.arguments.positional[0].value);
  if (type && type->form == Class::Form::Structure) {
    initialize_fields(call.ctx, *type, call.arguments.positional[0].value,
                      after(call.arguments, 1));
  } else {
    std::ignore = call.only();
  }
  return {};
}

Value is_callable(const NativeCall& call) {
  const Value& value = call.only().value;
  const bool is_function =
      value.is(Kind::Function) || value.is(Kind::Native) || value.is(Kind::Bound);
  return Value::boolean(is_function || value.is(Kind::Type) || value.is(Kind::Class) ||
                        find_method(value, "__call__"));
}

Value is_subclass(const NativeCall& call) {
  const auto& given = call.positional(2, 2);
  const Value& bases = given[1].value;
  return Value::boolean(std::ranges::any_of(
      bases.is(Kind::Tuple) ? bases.items() : std::span(&bases, 1), [&](const Value& base) {
        return to_class(call, given[0])->derives_from(*to_class(call, {base, given[1].span}));
      }));
}

/// The options of `field(...)`, which gives itself with its arguments.
void read_options(Class::Field& field, const Value& options) {
  const std::vector<std::string>& names = options.layout()->fields;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const Value& value = options.items()[i + 1];
    if (names[i].starts_with("default")) {
      field.fallback = value;
      field.is_factory = names[i] != "default";
    }
    if (names[i] == "init") field.init = value.constant_integer() != 0;
    if (names[i] == "repr") field.repr = value.constant_integer() != 0;
    if (names[i] == "compare") field.compare = value.constant_integer() != 0;
    if (names[i] == "kw_only") field.keyword_only = value.constant_integer() != 0;
  }
}

void add_fields(Class& type, MemberTable& members, bool keyword_only) {
  type.fields.clear();
  const auto add = [&](const Class::Field& field) {
    const auto known = std::ranges::find(type.fields, field.name, &Class::Field::name);
    (known != type.fields.end() ? *known : type.fields.emplace_back()) = field;
  };
  for (auto base = type.ancestors.rbegin(); base != type.ancestors.rend(); ++base)
    std::ranges::for_each((*base)->fields, add);
  const Value annotations = members.find("__annotations__").value_or(Value());
  for (const Value& name : annotations.items()) {
    keyword_only = keyword_only || name.text() == "*";
    if (name.text() == "*") continue;
    Class::Field field{
        .name = name.text(), .fallback = members.find(name.text()), .keyword_only = keyword_only};
    if (field.fallback && field.fallback->is(Kind::Bound) &&
        identical(field.fallback->items()[0], provided("dataclasses.field"))) {
      read_options(field, *std::exchange(field.fallback, std::nullopt));
      members.entries.erase(field.name);
      if (field.fallback && !field.is_factory) members.entries[field.name] = *field.fallback;
    }
    add(field);
  }
}

/// A copy of a class that the compiler has made, with attributes that can still be changed.
std::pair<Class, MemberTable*> reopen(const NativeCall& call, const Operand& operand) {
  Class type = *to_class(call, operand);
  const auto* table = dynamic_cast<const MemberTable*>(type.members.get());
  if (table == nullptr)
    fail(call.span, fmt::format("{}() must decorate the class where it is defined", call.name));
  auto members = std::make_shared<MemberTable>(*table);
  type.members = members;
  return {std::move(type), members.get()};
}

Value dataclass(const NativeCall& call) {
  const auto given = call.bind({"cls", "init", "eq", "order", "frozen", "kw_only", "repr", "slots",
                                "unsafe_hash", "match_args"},
                               0);
  if (given[0] == nullptr)
    return with_arguments(call.ctx, provided("dataclasses.dataclass"), {}, call.arguments);
  auto [type, members] = reopen(call, *given[0]);
  add_fields(type, *members, flag(call.ctx, given[5], false));
  type.is_dataclass = true;
  type.is_frozen = flag(call.ctx, given[4], false);
  const auto write = [&, members = members](std::string_view name) {
    members->entries.try_emplace(std::string(name), provided(fmt::format("dataclasses.{}", name)));
  };
  if (flag(call.ctx, given[1], true)) write("__init__");
  if (flag(call.ctx, given[2], true)) write("__eq__");
  if (flag(call.ctx, given[6], true)) write("__repr__");
  if (flag(call.ctx, given[3], false)) for_each_word("__lt__ __le__ __gt__ __ge__", write);
  return class_value(std::make_shared<const Class>(std::move(type)));
}

/// The methods that `@dataclass` writes take the class that has them, and then `self`.
Value dataclass_init(const NativeCall& call) {
  const auto& given = call.arguments.positional;
  if (given.size() < 2) fail(call.span, "__init__() needs the instance");
  initialize_fields(call.ctx, *given[0].value.cls(), given[1].value, after(call.arguments, 2));
  return {};
}

Value dataclass_compare(const NativeCall& call) {
  const auto& given = call.positional(3, 3);
  const ClassPtr other = class_of(given[2].value);
  if (!other || other->identity() != class_of(given[1].value)->identity())
    return provided("builtins.NotImplemented");
  const auto key = [&](const Operand& instance) {
    std::vector<Value> items;
    for (const Class::Field& field : given[0].value.cls()->fields) {
      if (field.compare) items.push_back(attribute(call.ctx, instance, field.name, call.span));
    }
    return Operand{Value::of(Kind::Tuple, std::move(items)), instance.span};
  };
  const Comparison op = call.name == "__eq__"   ? Comparison::Eq
                        : call.name == "__lt__" ? Comparison::Lt
                        : call.name == "__le__" ? Comparison::LtE
                        : call.name == "__gt__" ? Comparison::Gt
                                                : Comparison::GtE;
  const Operand left = key(given[1]);
  return compare(call.ctx, op, left, key(given[2]), call.span);
}

const Operand& with_fields(const NativeCall& call) {
  const auto& given = call.arguments.positional;
  const ClassPtr type = given.size() == 1 ? class_of(given[0].value) : nullptr;
  if (!type || (!type->is_dataclass && type->form != Class::Form::NamedTuple)) {
    fail(call.span, fmt::format("{}() takes one instance of a dataclass", call.name));
  }
  return given[0];
}

Value replace(const NativeCall& call) {
  const Operand& instance = with_fields(call);
  Arguments arguments = after(call.arguments, 1);
  for (const Class::Field& field : class_of(instance.value)->fields) {
    if (!field.init ||
        std::ranges::count(arguments.keywords, field.name, &Arguments::Keyword::name) > 0)
      continue;
    arguments.keywords.push_back(
        {field.name, {attribute(call.ctx, instance, field.name, call.span), call.span}});
  }
  return instantiate(call.ctx, class_of(instance.value), arguments);
}

Value as_tuple(const NativeCall& call) {
  const Operand& instance = with_fields(call);
  std::vector<Value> items;
  for (const Class::Field& field : class_of(instance.value)->fields) {
    const Value item = attribute(call.ctx, instance, field.name, call.span);
    const bool is_nested = class_of(item) && class_of(item)->is_dataclass;
    items.push_back(is_nested ? frontend::call(call.ctx, provided("dataclasses.astuple"),
                                               {{item, call.span}}, call.span)
                              : item);
  }
  return Value::of(Kind::Tuple, std::move(items));
}

Value named_tuple(const NativeCall& call) {
  const auto given = call.bind({"typename", "field_names", "defaults"}, 2);
  const std::string& name = to_text(*given[0], "the name");
  Class type{.name = name,
             .form = Class::Form::NamedTuple,
             .members = std::make_shared<MemberTable>(name)};
  std::string words;
  if (given[1]->value.is(Kind::String)) words = given[1]->value.text();
  for (const Value& item : given[1]->value.items())
    words += ' ' + to_text({item, given[1]->span}, "a field's name");
  std::ranges::replace_if(
      words, [](char c) { return c == ',' || c == '\n' || c == '\t'; }, ' ');
  for_each_word(words, [&](std::string_view word) {
    if (!word.empty()) type.fields.push_back({std::string(word)});
  });
  const auto defaults = given[2] != nullptr ? given[2]->value.items() : std::span<const Value>();
  if (defaults.size() > type.fields.size()) fail(call.span, "there are more defaults than fields");
  for (std::size_t i = 0; i < defaults.size(); ++i)
    type.fields[type.fields.size() - defaults.size() + i].fallback = defaults[i];
  return class_value(std::make_shared<const Class>(std::move(type)));
}

Value make_tuple(const NativeCall& call) {
  const auto& given = call.positional(2, 2);
  const ClassPtr type =
      given[0].value.is(Kind::Class) ? given[0].value.cls() : class_of(given[0].value);
  Arguments arguments{.span = call.span};
  for (Value& item : items_of(call.ctx, given[1], std::ssize(type->fields), "TypeError"))
    arguments.positional.push_back({std::move(item), given[1].span});
  return instantiate(call.ctx, type, arguments);
}

Value partial(const NativeCall& call) {
  const auto& given = call.arguments.positional;
  if (given.empty()) fail(call.span, "partial() needs a function");
  return with_arguments(call.ctx, given[0].value, std::span(given).subspan(1), call.arguments);
}

/// `copy.copy`, or `copy.deepcopy`, under which what is one object in the original stays one.
class Copier {
 public:
  explicit Copier(const NativeCall& call) : call_(call), is_deep_(call.name == "deepcopy") {}

  Value copy(const Value& value) {
    Context& ctx = call_.ctx;
    const Operand original{value, call_.span};
    if (value.is(Kind::Union))
      return dispatch(ctx, original,
                      [&](const Operand& one) { return Copier(*this).copy(one.value); });
    if (value.is(Kind::Generator) || value.is(Kind::Iterator) ||
        (is_deep_ && value.is(Kind::Bound)))
      fail(call_.span, fmt::format("a kernel cannot copy {}", describe(value)), "make another");
    if (value.is(Kind::Tuple) && is_deep_) return with_copied_items(value);
    const bool is_instance = value.is(Kind::Object) && class_of(value)->form != Class::Form::Enum;
    if (!is_instance && !value.is_list() && !value.is_array()) return value;
    for (const auto& [known, made] : made_) {
      if (value.id != 0 && known.id == value.id && (!value.is_array() || identical(known, value)))
        return made;
      if (value.id > 0 && known.id != value.id && may_alias(ctx, known.id, value.id)) {
        fail(call_.span, "only run time knows whether two parts of this are one object",
             "copy each part by itself");
      }
    }
    Value made = duplicate(original);
    made_.emplace_back(value, made);
    return made;
  }

 private:
  Value with_copied_items(const Value& value) {
    return map_items(value, [&](const Value& item) { return copy(item); });
  }

  Value duplicate(const Operand& original) {
    Context& ctx = call_.ctx;
    const Value& value = original.value;
    if (value.is_array())
      return settle(ctx, call(ctx, provided("numpy.copy"), {original}, call_.span), call_.span);
    if (const auto own = find_method(value, fmt::format("__{}__", call_.name))) {
      if (is_deep_) outside_subset(call_.span, "'__deepcopy__'", "give the class a plain method");
      return call(ctx, *own, {}, call_.span);
    }
    const Value parts = keep(ctx, value.is_list() ? load_list(ctx, value) : value);
    // A Structure holds its nested ones, and does not refer to them.
    const bool holds_parts = class_of(value) && class_of(value)->form == Class::Form::Structure;
    return fresh(is_deep_ || holds_parts ? with_copied_items(parts) : parts);
  }

  const NativeCall& call_;
  bool is_deep_;
  std::vector<std::pair<Value, Value>> made_;
};

Value unchanged(const NativeCall& call) { return call.only().value; }

}  // namespace

std::span<const Native> class_functions(std::string_view module) {
  static constexpr Native kBuiltins[] = {
      {"super", super},
      {"property", property},
      {"staticmethod classmethod",
       [](const NativeCall& call) {
         return make_descriptor(std::string(call.name), {call.only().value});
       }},
      {"getattr hasattr", get_attribute},
      {"setattr", put_attribute},
      {"callable", is_callable},
      {"issubclass", is_subclass},
  };
  static constexpr Native kProperty[] = {{"setter", property_setter}};
  static constexpr Native kObject[] = {{"__init__", initialize_object},
                                       {"__setattr__", put_attribute}};
  static constexpr Native kDataclasses[] = {
      {"dataclass", dataclass},
      {"field",
       [](const NativeCall& call) {
         return with_arguments(call.ctx, provided("dataclasses.field"), {}, call.arguments);
       }},
      {"__init__", dataclass_init},
      {"__eq__ __lt__ __le__ __gt__ __ge__", dataclass_compare},
      {"replace", replace},
      {"astuple", as_tuple},
  };
  static constexpr Native kCollections[] = {{"namedtuple", named_tuple}, {"_make", make_tuple}};
  static constexpr Native kCopy[] = {{"copy deepcopy", [](const NativeCall& call) {
                                        return Copier(call).copy(call.only().value);
                                      }}};
  static constexpr Native kEnum[] = {
      {"auto", [](const NativeCall&) { return provided("enum.auto"); }}, {"unique", unchanged}};
  static constexpr Native kAbc[] = {{"abstractmethod", unchanged}};
  static constexpr Native kTyping[] = {{"final override runtime_checkable", unchanged}};
  // What `wraps` copies means nothing in a kernel, so it gives a decorator that changes nothing.
  static constexpr Native kFunctools[] = {
      {"partial", partial}, {"wraps", [](const NativeCall&) { return provided("typing.final"); }}};
  const std::pair<std::string_view, std::span<const Native>> tables[] = {
      {"builtins", kBuiltins},
      {"builtins.property", kProperty},
      {"builtins.object", kObject},
      {"dataclasses", kDataclasses},
      {"collections", kCollections},
      {"copy", kCopy},
      {"enum", kEnum},
      {"abc", kAbc},
      {"typing", kTyping},
      {"functools", kFunctools}};
  for (const auto& [name, table] : tables) {
    if (name == module) return table;
  }
  return {};
}

}  // namespace clyth::frontend
