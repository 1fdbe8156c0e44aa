#include "clyth/tuning.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <span>

#include "clyth/diagnostic.hpp"

namespace clyth {
namespace {

constexpr std::array<std::string_view, 3> kStyles{"auto", "cpu", "gpu"};
constexpr std::array<std::string_view, 4> kSpreads{"auto", "adjacent", "spaced", "rows"};
constexpr int kMostLanes = 16;
constexpr int kMostCopies = 64;

/// Takes the text before the first `separator` off the front.
std::string_view take(std::string_view& text, char separator) {
  const std::string_view part = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), part.size() + 1));
  return part;
}

int parse_count(std::string_view key, std::string_view text) {
  int value = 0;
  const char* const end = text.data() + text.size();
  const auto [next, error] = std::from_chars(text.data(), end, value);
  if (error == std::errc() && next == end && value > 0) return value;
  throw Error(fmt::format("{} takes a positive whole number, not '{}'", key, text));
}

template <class Choice>
Choice parse_choice(std::string_view key, std::string_view text,
                    std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, text);
  if (found != names.end()) return static_cast<Choice>(found - names.begin());
  std::string all;
  for (const std::string_view name : names) all.append(all.empty() ? "" : "|").append(name);
  throw Error(fmt::format("{} takes {}, not '{}'", key, all, text));
}

}  // namespace

Tuning Tuning::parse(std::string_view text) {
  Tuning tuning;
  while (!text.empty()) {
    std::string_view value = take(text, ',');
    const std::string_view key = take(value, '=');
    if (key == "style") {
      tuning.style = parse_choice<Style>(key, value, kStyles);
    } else if (key == "spread") {
      tuning.spread = parse_choice<Spread>(key, value, kSpreads);
    } else if (key == "lanes" || key == "unroll") {
      (key == "lanes" ? tuning.lanes : tuning.unroll) = parse_count(key, value);
    } else if (key == "group") {
      tuning.group = {parse_count(key, take(value, 'x'))};
      while (!value.empty()) tuning.group.push_back(parse_count(key, take(value, 'x')));
    } else {
      throw Error(
          fmt::format("a tuning sets style, lanes, spread, group and unroll, not '{}'", key));
    }
  }
  tuning.validate();
  return tuning;
}

std::string Tuning::str() const {
  std::string text;
  const auto add = [&](std::string_view key, const auto& value) {
    text += fmt::format("{}{}={}", text.empty() ? "" : ",", key, value);
  };
  if (style != Style::Automatic) add("style", kStyles[static_cast<int>(style)]);
  if (lanes != 0) add("lanes", lanes);
  if (spread != Spread::Automatic) add("spread", kSpreads[static_cast<int>(spread)]);
  if (!group.empty()) add("group", group[0]);
  for (std::size_t axis = 1; axis < group.size(); ++axis) text += fmt::format("x{}", group[axis]);
  if (unroll != 0) add("unroll", unroll);
  return text;
}

void Tuning::validate() const {
  if (lanes != 0 &&
      (lanes > kMostLanes || lanes < 0 || !std::has_single_bit(static_cast<unsigned>(lanes))))
    throw Error(fmt::format("lanes is 1, 2, 4, 8 or 16, not {}", lanes));
  if (unroll < 0 || unroll > kMostCopies)
    throw Error(fmt::format("unroll is 1 to {}, not {}", kMostCopies, unroll));
  if (group.size() > 3 || std::ranges::any_of(group, [](std::int64_t size) { return size < 1; }))
    throw Error("group is one to three positive sizes, such as 64x4");
}

}  // namespace clyth
