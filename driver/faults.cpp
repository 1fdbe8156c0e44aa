// From the record of a failed check to the exception that the user sees.
#include <fmt/core.h>

#include <algorithm>
#include <cstddef>

#include "clyth/plan.hpp"
#include "ir/text.hpp"

namespace clyth {
namespace {

ir::Text plain_text(const FaultSite& site) {
  ir::Text text{{{.text = site.message[0]}}};
  for (std::size_t i = 0; i < site.value_types.size(); ++i) {
    text.append({.kind = ir::Text::Part::Kind::Str, .scalar = site.value_types[i]});
    text.append({.text = site.message[i + 1]});
  }
  return text;
}

}  // namespace

std::size_t fault_bytes(std::span<const FaultSite> sites) {
  std::size_t bytes = sizeof(FaultRecord);
  for (const FaultSite& site : sites) {
    bytes = std::max(
        bytes, offsetof(FaultRecord, values) + site.value_types.size() * sizeof(std::int64_t));
  }
  return bytes;
}

KernelError make_kernel_error(const Variant& variant, const FaultRecord& record, int dimensions) {
  return make_kernel_error(variant, record, dimensions, {});
}

KernelError make_kernel_error(const Variant& variant, const FaultRecord& record, int dimensions,
                              std::span<const std::int64_t> more) {
  const FaultSite& site = variant.sites.at(record.site - 1);
  std::vector<std::int64_t> words(record.values.begin(), record.values.end());
  words.insert(words.end(), more.begin(), more.end());
  words.resize(site.value_types.size());
  const std::string text = site.text ? site.text->render(words) : plain_text(site).render(words);
  std::string ids = std::to_string(record.work_item[0]);
  for (int d = 1; d < dimensions; ++d) ids += fmt::format(", {}", record.work_item[d]);
  if (dimensions > 1) ids = "(" + ids + ")";
  return {site.exception,
          {.message = fmt::format("{}{}{} (in work-item {})", site.exception,
                                  text.empty() ? "" : ": ", text, ids),
           .location = site.location,
           .notes = site.calls},
          record.work_item};
}

}  // namespace clyth
