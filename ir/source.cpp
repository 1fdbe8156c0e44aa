#include "ir/source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "ir/utf8.hpp"

namespace clyth::ir {
namespace {

// In half edits, so that a wrong case is nearer than a wrong letter.
constexpr std::size_t kEditCost = 2;
constexpr std::size_t kCaseCost = 1;

std::size_t replacement_cost(char a, char b) {
  if (a == b) return 0;
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  return lower(a) == lower(b) ? kCaseCost : kEditCost;
}

// Levenshtein's distance, with a swap of neighbours as one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> previous(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  for (std::size_t j = 0; j <= b.size(); ++j) row[j] = j * kEditCost;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(previous);
    previous.swap(row);
    row[0] = i * kEditCost;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({previous[j] + kEditCost, row[j - 1] + kEditCost,
                         previous[j - 1] + replacement_cost(a[i - 1], b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + kEditCost);
      }
    }
  }
  return row.back();
}

}  // namespace

SourceFile::SourceFile(std::string name, std::string text)
    : name_(std::move(name)), text_(std::move(text)), line_starts_{0} {
  for (auto at = text_.find('\n'); at != std::string::npos; at = text_.find('\n', at + 1)) {
    line_starts_.push_back(static_cast<std::uint32_t>(at + 1));
  }
}

int SourceFile::line_of(std::uint32_t offset) const {
  const auto next = std::upper_bound(line_starts_.begin(), line_starts_.end(), offset);
  return static_cast<int>(next - line_starts_.begin());
}

std::uint32_t SourceFile::start_of(int line) const {
  const auto index = static_cast<std::size_t>(std::max(line, 1) - 1);
  return index < line_starts_.size() ? line_starts_[index]
                                     : static_cast<std::uint32_t>(text_.size());
}

std::string_view Span::text() const {
  return file == nullptr ? std::string_view() : file->text().substr(begin, end - begin);
}

Location Span::location() const {
  if (file == nullptr) return {};
  const int line = file->line_of(begin);
  std::string_view text = file->text().substr(file->start_of(line));
  text = text.substr(0, text.find('\n'));
  const std::size_t before = std::min<std::size_t>(begin - file->start_of(line), text.size());
  return {file->name(), line, 1 + count_chars(text.substr(0, before)),
          count_chars(text.substr(before, end - begin)), std::string(text)};
}

Diagnostic error_at(Span span, std::string message, std::string hint) {
  return {Severity::Error, std::move(message), span.location(), std::move(hint), {}};
}

Diagnostic warning_at(Span span, std::string message, std::string hint) {
  return {Severity::Warning, std::move(message), span.location(), std::move(hint), {}};
}

std::string did_you_mean(std::string_view name, std::span<const std::string> candidates) {
  constexpr std::size_t kLongestName = 100;
  if (name.size() > kLongestName) return {};
  const std::string* best = nullptr;
  std::size_t best_distance = 0;
  for (const std::string& candidate : candidates) {
    if (candidate == name || candidate.size() > kLongestName) continue;
    // A third of the longer name may differ. Names of one letter may differ only in case.
    const std::size_t longer = std::max(name.size(), candidate.size());
    const std::size_t limit = std::max(kCaseCost, longer / 3 * kEditCost);
    const std::size_t distance = edit_distance(name, candidate);
    if (distance > limit) continue;
    // Ties go by the alphabet, since callers collect candidates from hash tables.
    if (best == nullptr || distance < best_distance ||
        (distance == best_distance && candidate < *best)) {
      best = &candidate;
      best_distance = distance;
    }
  }
  return best == nullptr ? std::string() : fmt::format("did you mean '{}'?", *best);
}

}  // namespace clyth::ir
