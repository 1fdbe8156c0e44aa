#include "codegen/structs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "codegen/classes/type_names.hpp"
#include "codegen/print_expr.hpp"
#include "ir/record.hpp"

namespace clyth::codegen {

void Structs::add(DType element, std::string_view hint, Names& names) {
  const Record* record = element.record;
  if (record == nullptr || std::ranges::count(structs_, element, &Struct::dtype) > 0) return;
  Struct entry{element,
               names.claim(record->name.empty() ? fmt::format("{}_record", hint) : record->name)};
  for (const Field& field : record->fields) {
    add(field.dtype, field.name, names);
    entry.members.push_back(entry.scope.claim(field.name));
  }
  structs_.push_back(std::move(entry));
}

void Structs::add_classes(const ir::Program& program, Names& names) {
  for (const auto& [type, hint] : classes::name_types(program)) {
    if (std::ranges::count(structs_, type, &Struct::type) > 0) continue;
    Struct entry{.name = names.claim(hint), .type = type};
    for (const ir::Type::Member& member : type->members)
      entry.members.push_back(entry.scope.claim(member.name));
    structs_.push_back(std::move(entry));
  }
}

const Structs::Struct& Structs::find(const ir::Type& type) const {
  return *std::ranges::find(structs_, &type, &Struct::type);
}

const Structs::Struct& Structs::find(const Record& record) const {
  return *std::ranges::find(structs_, &record, [](const Struct& s) { return s.dtype.record; });
}

std::string Structs::type_name(const ir::Type& type) const {
  if (type.is_struct()) return find(type).name;
  return type.dtype.record != nullptr ? find(*type.dtype.record).name : c_type(type);
}

const std::string& Structs::member(const Record& record, std::size_t field) const {
  return find(record).members[field];
}

const std::string& Structs::member(const ir::Type& type, std::size_t index) const {
  return find(type).members[index];
}

std::string Structs::class_definition(const Struct& entry) const {
  constexpr std::size_t kLongestLine = 80;
  const auto& members = entry.type->members;
  std::string text;
  std::size_t start = 0;
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (i > 0 && members[i].type == members[i - 1].type && text.size() - start < kLongestLine) {
      text.insert(text.size() - 2, ", " + entry.members[i]);
      continue;
    }
    start = text.size();
    text += fmt::format("  {} {};\n", type_name(*members[i].type), entry.members[i]);
  }
  return fmt::format("\ntypedef struct {{\n{}}} {};\n", text, entry.name);
}

std::string Structs::member_type(DType dtype, bool has_doubles) const {
  if (dtype.record != nullptr) return find(*dtype.record).name;
  if (dtype.scalar == Scalar::Bool) return "uchar";
  if (part_of(dtype.scalar) == Scalar::Float64 && !has_doubles)
    return is_complex(dtype.scalar) ? "ulong2" : "ulong";
  return std::string(opencl_name(dtype.scalar));
}

std::string Structs::definition(const Struct& entry, bool has_doubles) const {
  const Record& record = *entry.dtype.record;
  std::map<int, std::size_t> by_offset;
  for (std::size_t i = 0; i < record.fields.size(); ++i) by_offset[record.fields[i].offset] = i;

  Names scope = entry.scope;
  std::string text;
  std::int64_t end = 0;
  const auto pad_to = [&](int offset) {
    if (offset > end)
      text += fmt::format("  uchar {}[{}];\n", scope.claim("padding"), offset - end);
  };
  bool is_packed = false;
  for (const auto& [offset, i] : by_offset) {
    const Field& field = record.fields[i];
    pad_to(offset);
    text += fmt::format("  {} {}", member_type(field.dtype, has_doubles), entry.members[i]);
    for (const std::int64_t extent : field.shape) text += fmt::format("[{}]", extent);
    text += field.dtype.lanes > 1 ? fmt::format("[{}];\n", field.dtype.lanes) : ";\n";
    end = offset + ir::size_of(field);
    const int alignment = field.dtype.alignment();
    is_packed = is_packed || offset % alignment != 0 || record.size % alignment != 0;
  }
  pad_to(record.size);
  // Plain `packed` would have a GPU read every field byte by byte.
  const std::string attributes =
      is_packed ? fmt::format(" __attribute__((packed, aligned({})))", entry.dtype.alignment())
                : "";
  return fmt::format("\ntypedef struct{} {{\n{}}} {};\n", attributes, text, entry.name);
}

std::string Structs::definitions(bool has_doubles) const {
  std::string text;
  for (const Struct& entry : structs_)
    text += entry.type != nullptr ? class_definition(entry) : definition(entry, has_doubles);
  return text;
}

}  // namespace clyth::codegen
