// Tuples, lists and instances as arguments: from their items to a Value, and back.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "clyth/plan.hpp"
#include "frontend/value.hpp"

namespace clyth::driver {

struct Item {
  std::string_view keyword;
  frontend::Value value;
};

/// Throws ArgumentError at `span` if the items are not what the kind calls for.
frontend::Value make_group(Group::Kind kind, std::vector<Item> items, ir::Span span);

/// A record's dtype or a Structure as an instance of itself, with a type in place of each number or
/// array. Nothing for any other value.
std::optional<frontend::Value> types_of_fields(const frontend::Value& type);

/// How many of a list of arguments are the call's own, and not items.
std::size_t count_own(std::span<const CallArgument> arguments);

}  // namespace clyth::driver
