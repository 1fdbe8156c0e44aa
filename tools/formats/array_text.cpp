#include "tools/formats/array_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

namespace clyth::tools {
namespace {

constexpr std::int64_t kMaxShownInFull = 1000;
constexpr std::int64_t kEdge = 3;
constexpr std::size_t kLineWidth = 100;
constexpr std::int64_t kGap = -1;

/// A number, a record as a tuple, or a sub-array of either as lists.
std::string value_text(DType dtype, std::span<const std::int64_t> shape, const char* bytes) {
  std::string text;
  const auto add = [&](const std::string& item) { text += (text.empty() ? "" : ", ") + item; };
  if (!shape.empty()) {
    std::int64_t stride = dtype.size();
    for (const std::int64_t extent : shape.subspan(1)) stride *= extent;
    for (std::int64_t i = 0; i < shape[0]; ++i)
      add(value_text(dtype, shape.subspan(1), bytes + i * stride));
    return "[" + text + "]";
  }
  if (dtype.record == nullptr) return Number::load(dtype.scalar, bytes).str();
  for (const Field& field : dtype.record->fields)
    add(value_text(field.dtype, field.shape, bytes + field.offset));
  return "(" + text + (dtype.record->fields.size() == 1 ? ",)" : ")");
}

class Printer {
 public:
  Printer(const HostArray& array, std::string prefix)
      : array_(array), strides_(array.strides()), margin_(prefix.size()), out_(std::move(prefix)) {}

  std::string print() {
    if (array_.shape.size() > 1) measure(0, 0);
    block(0, 0);
    return std::move(out_);
  }

 private:
  /// The indices to show along an axis, with kGap where some are left out.
  [[nodiscard]] std::vector<std::int64_t> shown(std::size_t axis) const {
    const std::int64_t extent = array_.shape[axis];
    std::vector<std::int64_t> indices;
    for (std::int64_t i = 0; i < extent; ++i) {
      if (array_.size() > kMaxShownInFull && extent > 2 * kEdge && i == kEdge) {
        indices.push_back(kGap);
        i = extent - kEdge;
      }
      indices.push_back(i);
    }
    return indices;
  }

  [[nodiscard]] std::string text_at(std::int64_t offset) const {
    return value_text(array_.dtype, {}, array_.bytes.data() + offset);
  }

  void measure(std::size_t axis, std::int64_t offset) {
    if (axis == array_.shape.size()) {
      width_ = std::max(width_, text_at(offset).size());
      return;
    }
    for (const std::int64_t i : shown(axis)) {
      if (i != kGap) measure(axis + 1, offset + i * strides_[axis]);
    }
  }

  [[nodiscard]] std::string element(std::int64_t offset) const {
    return fmt::format("{:>{}}", text_at(offset), width_);
  }

  void break_line(std::size_t axis, std::size_t count) {
    out_.append(count, '\n');
    line_start_ = out_.size();
    out_.append(margin_ + axis + 1, ' ');
  }

  void block(std::size_t axis, std::int64_t offset) {
    if (axis == array_.shape.size()) {
      out_ += element(offset);
      return;
    }
    const std::size_t inner_axes = array_.shape.size() - axis - 1;
    out_ += '[';
    for (const std::int64_t i : shown(axis)) {
      const std::int64_t at = offset + i * strides_[axis];
      if (i != 0) {
        out_ += ',';
        const std::size_t next = i == kGap ? 3 : element(at).size();
        if (inner_axes > 0 || out_.size() - line_start_ + next + 2 > kLineWidth) {
          break_line(axis, std::max<std::size_t>(inner_axes, 1));
        } else {
          out_ += ' ';
        }
      }
      if (i == kGap) {
        out_ += "...";
      } else {
        block(axis + 1, at);
      }
    }
    out_ += ']';
  }

  const HostArray& array_;
  std::vector<std::int64_t> strides_;
  std::size_t margin_;
  std::string out_;
  std::size_t line_start_ = 0;
  std::size_t width_ = 1;  ///< Of the widest element, when there are columns to align.
};

}  // namespace

std::string array_text(std::string_view name, const HostArray& array) {
  if (array.size() == 0) return fmt::format("{} = []\n", name);
  return Printer(array, fmt::format("{} = ", name)).print() + '\n';
}

}  // namespace clyth::tools
