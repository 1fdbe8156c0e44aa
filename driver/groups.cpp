#include "driver/groups.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clyth {

using frontend::Kind;
using frontend::Value;

namespace driver {

Value make_group(Group::Kind kind, std::vector<Item> items, ir::Span /*span*/) {
  std::vector<Value> values;
  values.reserve(items.size());
  for (Item& item : items) values.push_back(std::move(item.value));
  return Value::of(kind == Group::Kind::List ? Kind::List : Kind::Tuple, std::move(values));
}

std::size_t count_own(std::span<const CallArgument> arguments) {
  std::size_t own = arguments.size();
  for (const CallArgument& argument : arguments) {
    if (const auto* group = std::get_if<Group>(&argument.value)) own -= std::min(own, group->size);
  }
  return own;
}

}  // namespace driver

std::optional<Unpacked> unpack(const Constant& constant) {
  const Value& value = constant.value();
  if (!value.is_sequence()) return std::nullopt;
  Unpacked group{value.is(Kind::List) ? Group::Kind::List : Group::Kind::Tuple};
  for (Value item : value.items()) {
    if (!item.owner) item.owner = value.owner;
    group.items.emplace_back("", Constant(std::move(item)));
  }
  return group;
}

std::string name_of_item(std::string_view whole, std::size_t position, std::string_view keyword) {
  return keyword.empty() ? fmt::format("{}[{}]", whole, position)
                         : fmt::format("{}.{}", whole, keyword);
}

std::string name_of_argument(std::span<const CallArgument> arguments,
                             std::span<const std::string> parameters, std::size_t index) {
  const std::string& keyword = arguments[index].keyword;
  std::size_t first = driver::count_own(arguments);
  for (std::size_t i = 0; i < index && first <= index; ++i) {
    const auto* group = std::get_if<Group>(&arguments[i].value);
    if (group == nullptr) continue;
    if (index < first + group->size)
      return name_of_item(name_of_argument(arguments, parameters, i), index - first, keyword);
    first += group->size;
  }
  if (!keyword.empty()) return keyword;
  return index < parameters.size() ? parameters[index] : std::to_string(index + 1);
}

}  // namespace clyth
