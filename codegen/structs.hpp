// The structs of a file: records, which have exactly their layout on any device, and the structs
// that form_structs makes.
#pragma once

#include <string>
#include <vector>

#include "codegen/names.hpp"
#include "ir/program.hpp"

namespace clyth::codegen {

/// The structs of one file. A member that is a vector is an array of its lanes, since OpenCL C
/// would pad and align a vector.
class Structs {
 public:
  /// Names the element's record, if it is a new one, and those within it. `hint` serves for a
  /// record that has no name.
  void add(DType element, std::string_view hint, Names& names);
  /// Names the program's other structs, where they are new.
  void add_classes(const ir::Program& program, Names& names);

  /// "Particle", or of any other type what `c_type` gives.
  [[nodiscard]] std::string type_name(const ir::Type& type) const;
  [[nodiscard]] const std::string& member(const Record& record, std::size_t field) const;
  [[nodiscard]] const std::string& member(const ir::Type& type, std::size_t index) const;
  /// The typedefs. Without `has_doubles` no float64 field is used, and each is declared as bits.
  [[nodiscard]] std::string definitions(bool has_doubles) const;

 private:
  struct Struct {
    DType dtype;
    std::string name;
    std::vector<std::string> members;
    Names scope;
    const ir::Type* type = nullptr;  ///< If it is not a record.
  };
  [[nodiscard]] const Struct& find(const Record& record) const;
  [[nodiscard]] const Struct& find(const ir::Type& type) const;
  [[nodiscard]] std::string class_definition(const Struct& entry) const;
  [[nodiscard]] std::string member_type(DType dtype, bool has_doubles) const;
  [[nodiscard]] std::string definition(const Struct& entry, bool has_doubles) const;

  std::vector<Struct> structs_;  ///< Inner ones first.
};

}  // namespace clyth::codegen
