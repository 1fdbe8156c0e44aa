// From the records that a launch has left in its output buffer to the text that it printed.
#include <algorithm>

#include "clyth/plan.hpp"
#include "ir/text.hpp"

namespace clyth {

std::string format_output(const Plan& plan, std::span<const std::int64_t> words) {
  struct Record {
    /// The work-group, the barriers passed, and the work-item.
    std::array<std::int64_t, 7> order{};
    const ir::Text* text = nullptr;
    std::span<const std::int64_t> values;
  };
  const Geometry& geometry = plan.geometry;
  const std::size_t dimensions = geometry.global.size();
  std::vector<Record> records;
  while (!words.empty()) {
    // A kernel that is not checked may have written anything here.
    const auto site = static_cast<std::uint32_t>(words[0]);
    if (site == 0 || site > plan.variant->prints.size()) break;
    Record record{.text = plan.variant->prints[site - 1].get()};
    const std::size_t count = record.text->value_count();
    if (words.size() < 1 + count + dimensions) break;
    record.values = words.subspan(1, count);
    record.order[3] = words[0] >> 32;
    for (std::size_t d = 0; d < dimensions; ++d) {
      const std::int64_t id = record.order[4 + d] = words[1 + count + d];
      if (!geometry.local.empty()) record.order[d] = (id - geometry.offset[d]) / geometry.local[d];
    }
    records.push_back(record);
    words = words.subspan(1 + count + dimensions);
  }
  std::ranges::stable_sort(records, {}, &Record::order);
  std::string text;
  for (const Record& record : records) text += record.text->render(record.values);
  return text;
}

}  // namespace clyth
