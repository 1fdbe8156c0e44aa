// What the files that implement clyth.runtime share.
#pragma once

#include "frontend/library/native.hpp"

namespace clyth::frontend {

std::span<const Native> group_functions();
std::span<const Native> image_functions();
/// `vloadn`, `vstoren`, their half forms and `prefetch`. Null for any other name.
NativeHandler memory_function(std::string_view name);
/// Declares a function that is written in OpenCL C.
Value declare_extern(const NativeCall& call);
/// What calling such a function does.
std::span<const Native> extern_methods();

/// An array where OpenCL takes a pointer: its elements in C order.
class Elements {
 public:
  Elements(const NativeCall& call, const Operand& array);

  [[nodiscard]] DType dtype() const { return array_.dtype(); }
  /// A table or an array expression counts as constant.
  [[nodiscard]] ir::Space space() const;
  [[nodiscard]] const ExprPtr& size() const { return size_; }
  /// These two take a position that is known to exist.
  [[nodiscard]] ExprPtr read(ExprPtr position) const;
  void write(ExprPtr position, ExprPtr value) const;
  /// Checks that `count` elements exist, from the first and `stride` apart. That is positive.
  void require_count(const ExprPtr& count, const ExprPtr& stride) const;
  /// Whether it is numbers in memory, and not records, their fields or a computed value.
  [[nodiscard]] bool has_pointer() const;
  [[nodiscard]] ExprPtr pointer(bool is_written) const;

 private:
  void note_written() const;

  Context& ctx_;
  Value array_;
  Span span_;
  ExprPtr size_;
};

}  // namespace clyth::frontend
