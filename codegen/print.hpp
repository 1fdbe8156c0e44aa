// Prints legalized programs as one OpenCL C file.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "codegen/legalize.hpp"
#include "codegen/names.hpp"
#include "codegen/structs.hpp"
#include "ir/walk.hpp"

namespace clyth::codegen {

class SourceFileWriter {
 public:
  /// Kernels have exactly these names, which must be legal and distinct.
  explicit SourceFileWriter(const std::vector<std::string>& kernel_names);

  struct Kernel {
    std::string name;
    Requirements requirements;
    bool may_contract = true;  ///< Whether a multiply and an add may fuse.
  };
  /// Makes the lines of a kernel's comment, which may be any text, from its parameters' names.
  using Commenter = ir::Callback<std::vector<std::string>(std::span<const std::string>)>;
  /// Functions that an earlier kernel has in the same form are shared with it.
  void add(const ir::Program& program, const Kernel& kernel, Commenter comment);

  [[nodiscard]] std::string finish(const std::vector<std::string>& comment) const;
  [[nodiscard]] const Structs& structs() const { return structs_; }

 private:
  /// Adds a definition, unless the file has an equal one, and gives its name.
  std::string define(std::string_view hint, ir::Callback<std::string(std::string_view)> text_for);
  /// Adds the source of what an External calls, unless the file has it.
  void link(const ir::Linkage& linkage);

  Names names_;
  Structs structs_;
  std::map<std::pair<std::string, bool>, std::string> defined_;
  std::set<std::string> extensions_;
  std::set<std::string> prelude_;
  std::set<std::string> linked_;
  std::string definitions_;
  bool contracts_ = true;
};

/// A parameter's type as it stands in a signature: "global const float* restrict".
std::string c_declared_type(const ir::Variable& variable, const Structs& structs);

}  // namespace clyth::codegen
