#include "ir/record.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <set>

#include "clyth/diagnostic.hpp"

namespace clyth {
namespace {

/// A path names a field with one byte.
constexpr std::size_t kMostFields = 256;

void check_field(const Field& field, int record_size) {
  if (field.name.empty()) throw Error("a field of a record needs a name");
  std::int64_t room = field.offset < 0 ? 0 : record_size - std::int64_t{field.offset};
  for (const std::int64_t extent : field.shape) {
    if (extent < 1) throw Error(fmt::format("the field '{}' has no elements", field.name));
    room /= extent;
  }
  if (room < field.dtype.size()) {
    throw Error(fmt::format("the field '{}' does not lie within the record's {} bytes", field.name,
                            record_size));
  }
}

void check(const Record& record) {
  if (record.fields.empty() || record.fields.size() > kMostFields) {
    throw Error(fmt::format("a record has 1 to {} fields, and this has {}", kMostFields,
                            record.fields.size()));
  }
  std::set<std::string_view> names;
  std::multimap<int, const Field*> by_offset;
  for (const Field& field : record.fields) {
    check_field(field, record.size);
    if (!names.insert(field.name).second)
      throw Error(fmt::format("two fields are named '{}'", field.name));
    by_offset.emplace(field.offset, &field);
  }
  const Field* last = nullptr;
  for (const auto& [offset, field] : by_offset) {
    if (last != nullptr && last->offset + ir::size_of(*last) > offset)
      throw Error(fmt::format("the fields '{}' and '{}' overlap", last->name, field->name));
    last = field;
  }
}

}  // namespace

DType record_dtype(Record record) {
  check(record);
  static std::mutex mutex;
  static auto& records = *new std::multimap<int, Record>;  // outlives the users' static objects
  const std::lock_guard lock(mutex);
  const auto [first, end] = records.equal_range(record.size);
  auto found =
      std::find_if(first, end, [&](auto& old) { return old.second.fields == record.fields; });
  if (found == end) found = records.emplace(record.size, std::move(record));
  return {Scalar::UInt8, 1, &found->second};
}

int DType::alignment() const {
  if (record == nullptr) return size_of(scalar);
  int widest = 1;
  for (const Field& field : record->fields) widest = std::max(widest, field.dtype.alignment());
  return std::min(widest, record->size & -record->size);
}

std::string Record::layout() const {
  std::string text;
  std::int64_t end = 0;
  for (const Field& field : fields) {
    std::string axes;
    for (const std::int64_t extent : field.shape)
      axes += (axes.empty() ? "[" : ", ") + std::to_string(extent);
    text += fmt::format("{}{}: {}{}{}", text.empty() ? "" : ", ", field.name, field.dtype.name(),
                        axes, axes.empty() ? "" : "]");
    if (field.offset != end) text += fmt::format(" at {}", field.offset);
    end = field.offset + ir::size_of(field);
  }
  return fmt::format("{{{}{}}}", text, end == size ? "" : fmt::format("; {} bytes", size));
}

namespace ir {

std::int64_t size_of(const Field& field) {
  std::int64_t bytes = field.dtype.size();
  for (const std::int64_t extent : field.shape) bytes *= extent;
  return bytes;
}

std::vector<const Field*> fields_on(DType element, std::string_view path) {
  std::vector<const Field*> fields;
  for (const char step : path) {
    fields.push_back(&element.record->fields.at(static_cast<unsigned char>(step)));
    element = fields.back()->dtype;
  }
  return fields;
}

std::span<const ExprPtr> array_indices(const Expr& load) {
  return std::span(load.operands).subspan(1, load[0]->type->rank());
}

bool is_aligned(const Expr& load) {
  const DType element = load[0]->type->dtype;
  if (element.record == nullptr) return true;
  const int wanted = load.type->dtype.alignment();
  int offset = 0;
  for (const Field* field : fields_on(element, load.text)) {
    if (!field->shape.empty() && field->dtype.size() % wanted != 0) return false;
    offset += field->offset;
  }
  return element.alignment() % wanted == 0 && offset % wanted == 0;
}

}  // namespace ir
}  // namespace clyth
