// Provided functions that are written in the kernel language, so that one text runs at compile time
// and on the device, for every type. Their callers check the arguments, at the user's line.
#pragma once

#include "frontend/check/check.hpp"

namespace clyth::frontend {

/// A module of nothing but functions, which see `np`, `math` and `clrt`.
class Algorithms final : public Namespace {
 public:
  Algorithms(std::string name, std::string_view source);

  /// Calls a function, at compile time if all its arguments are known then.
  Value run(Context& ctx, std::string_view function, const std::vector<Value>& arguments,
            Span span);

  std::optional<Value> find(std::string_view name) override;
  std::vector<std::string> names() override { return {}; }
  [[nodiscard]] std::string name() const override { return name_; }

 private:
  std::string name_;
  std::shared_ptr<const ast::Tree> tree_;
};

}  // namespace clyth::frontend
