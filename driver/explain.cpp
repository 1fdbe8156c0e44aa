#include "driver/explain.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "driver/remarks.hpp"

namespace clyth::driver {
namespace {

template <class Sizes>
std::string show(const Sizes& sizes, int dimensions) {
  std::string text;
  for (int d = 0; d < dimensions; ++d) text += fmt::format("{}{}", d > 0 ? " x " : "", sizes[d]);
  return text;
}

/// So that the user's text cannot drive a terminal.
std::string printable(std::string text) {
  const auto is_control = [](unsigned char c) { return (c < ' ' && c != '\n') || c == '\x7f'; };
  std::ranges::replace_if(text, is_control, ' ');
  return text;
}

std::string describe_lanes(const Compiled& compiled) {
  const auto& [lanes, axis, spacing] = compiled.coarsening;
  if (compiled.kind.is_cpu) {
    return lanes > 1 ? fmt::format("{} indices run together, in vectors", lanes)
                     : "vectors are left to the driver";
  }
  if (lanes == 1) return "each work-item takes one index";
  return fmt::format("each work-item takes {} indices, {}", lanes,
                     axis > 0      ? "in successive rows"
                     : spacing > 1 ? fmt::format("{} apart", spacing)
                                   : "side by side");
}

std::vector<std::string> describe_mapping(const KernelDefinition::State& kernel,
                                          const Compiled& compiled, const Plan& plan) {
  const int dimensions = plan.dimensions;
  const Geometry& geometry = plan.geometry;
  const std::string items = show(plan.global, dimensions);
  std::vector<std::string> lines{"the global size is " + show(geometry.global, dimensions)};
  if (const std::optional<ir::Mapping>& mapping = compiled.mapping) {
    lines.push_back(mapping->chunked
                        ? fmt::format("{} work-items each loop over a box of indices", items)
                        : fmt::format("{} work-items run in groups of {}", items,
                                      show(plan.local, dimensions)));
    if (dimensions > 1) {
      lines.push_back(
          fmt::format("id {} runs along memory, so it is the hardware's first{}", mapping->order[0],
                      mapping->is_tiled ? "; another does too, so there are tiles" : ""));
    }
  } else {
    lines.push_back(fmt::format("work-items cooperate in groups of {}, {}",
                                show(geometry.local, dimensions),
                                plan.chose_local ? "which the compiler chose" : "as given"));
    if (compiled.is_serialized)
      lines.push_back(fmt::format("{} work-items each loop over a whole group", items));
  }
  if (compiled.mapping || compiled.is_serialized) lines.push_back(describe_lanes(compiled));
  lines.emplace_back(compiled.kind.small ? "addresses are computed in 32 bits"
                                         : "addresses are computed in 64 bits");
  if (!kernel.choices.empty()) {
    lines.push_back("a search chose " + kernel.choices);
  } else if (kernel.tuning != Tuning()) {
    lines.push_back("the tuning is " + kernel.tuning.str());
  }
  return lines;
}

std::string section(std::string_view title, const std::vector<std::string>& lines) {
  std::string text = fmt::format("\n{}\n", title);
  for (const std::string& line : lines) text += fmt::format("  {}\n", line);
  return text;
}

/// Each source line that has remarks, with them under it. The kernel's own file comes first.
std::string by_line(const std::vector<Remark>& remarks, const std::string& home) {
  constexpr std::array<std::string_view, 4> kLabels{"checked", "hoisted", "proven", "64-bit"};
  std::map<std::tuple<bool, std::string, int>, std::vector<std::string>> lines;
  for (const Remark& remark : remarks) {
    const Location at = remark.span.location();
    std::vector<std::string>& rows = lines[{at.file != home, at.file, at.line}];
    if (rows.empty()) {
      const std::size_t start = std::min(at.text.find_first_not_of(" \t"), at.text.size());
      rows.push_back(fmt::format("{}:{}: {}\n", at.file, at.line, at.text.substr(start)));
    }
    std::string row =
        fmt::format("  {:8} {}\n", kLabels[static_cast<int>(remark.kind)], remark.text);
    if (std::ranges::count(rows, row) == 0) rows.push_back(std::move(row));
  }
  std::string text = lines.empty() ? "" : "\n";
  for (const auto& [place, rows] : lines) {
    for (const std::string& row : rows) text += row;
  }
  return text;
}

}  // namespace

std::string explain_launch(const KernelDefinition::State& kernel, const Checked& checked,
                           const Compiled& compiled, const Plan& plan) {
  std::vector<Remark> remarks;
  std::string checks = "Checks are off";
  if (kernel.checked) {
    remarks = remark_on_checks(checked, compiled);
    using Kind = Remark::Kind;
    const auto count = [&](Kind kind) { return std::ranges::count(remarks, kind, &Remark::kind); };
    checks = fmt::format("Checks: {} checked, {} hoisted out of loops, {} proven",
                         count(Kind::Kept), count(Kind::Hoisted), count(Kind::Removed));
  }
  for (Remark& remark : remark_on_widths(compiled)) remarks.push_back(std::move(remark));
  std::ranges::stable_sort(remarks, {}, &Remark::kind);

  const std::vector<std::string>& conditions = compiled.variant->conditions;
  return printable(checks + "\n" + by_line(remarks, kernel.location->file) +
                   section("The launch:", describe_mapping(kernel, compiled, plan)) +
                   section(conditions.empty() ? "This variant assumes nothing."
                                              : "This variant serves launches where:",
                           conditions));
}

}  // namespace clyth::driver
