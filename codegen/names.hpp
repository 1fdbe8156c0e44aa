#pragma once

#include <string>
#include <string_view>
#include <unordered_set>
#include <vector>

namespace clyth::codegen {

/// The C identifier nearest to a name. It is the name itself unless C or OpenCL would object.
std::string legal_name(std::string_view name);

/// Text made safe for a `//` comment: one line of ASCII that cannot continue onto the next.
std::string comment_text(std::string_view text);

/// The identifiers that are visible at one point of a file.
class Names {
 public:
  /// A legal name like `hint` that nothing visible has.
  std::string claim(std::string_view hint);
  /// Takes, for good, every name that some C may define for the rest of its file.
  void avoid_those_of(std::string_view source);

  [[nodiscard]] std::size_t open_scope() const { return order_.size(); }
  void close_scope(std::size_t scope);

 private:
  std::unordered_set<std::string> taken_;
  std::vector<std::string> order_;
};

}  // namespace clyth::codegen
