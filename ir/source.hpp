#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "clyth/diagnostic.hpp"

namespace clyth::ir {

/// Source text in UTF-8 with "\n" line ends.
class SourceFile : public std::enable_shared_from_this<SourceFile> {
 public:
  SourceFile(std::string name, std::string text);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::string_view text() const { return text_; }
  /// The line, from 1, that holds a byte.
  [[nodiscard]] int line_of(std::uint32_t offset) const;
  /// The offset of a line's first byte.
  [[nodiscard]] std::uint32_t start_of(int line) const;

 private:
  std::string name_;
  std::string text_;
  std::vector<std::uint32_t> line_starts_;
};

/// A range of bytes in a file, which someone else keeps alive. Generated code has no file.
struct Span {
  const SourceFile* file = nullptr;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;

  [[nodiscard]] std::string_view text() const;
  [[nodiscard]] Location location() const;
  bool operator==(const Span&) const = default;
};

Diagnostic error_at(Span span, std::string message, std::string hint = {});
Diagnostic warning_at(Span span, std::string message, std::string hint = {});

/// "did you mean 'x'?" for the candidate nearest to `name`, or "" when none is near.
std::string did_you_mean(std::string_view name, std::span<const std::string> candidates);

}  // namespace clyth::ir
