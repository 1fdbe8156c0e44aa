// A file is a magic string, a version, the length of the header, the header, and the elements.
// The header is a Python literal: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
// For records, 'descr' lists the fields in order, with gaps: [('id', '|u1'), ('', '|V3'), ...]
#include "tools/formats/npy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <set>
#include <string_view>
#include <utility>

#include "clyth/diagnostic.hpp"
#include "ir/record.hpp"
#include "ir/utf8.hpp"
#include "tools/formats/files.hpp"

namespace clyth::tools {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::size_t kMaxAxes = 64;  // NumPy's own limit
constexpr int kDeepestRecord = 32;
constexpr std::int64_t kLargestRecord = 1 << 24;
constexpr char kNativeOrder = std::endian::native == std::endian::little ? '<' : '>';
constexpr char kForeignOrder = kNativeOrder == '<' ? '>' : '<';

/// NumPy's code without the byte order: "f4".
std::string type_code(Scalar scalar) {
  char kind = 'b';
  if (is_float(scalar)) kind = 'f';
  if (is_complex(scalar)) kind = 'c';
  if (is_signed(scalar)) kind = 'i';
  if (is_unsigned(scalar)) kind = 'u';
  return kind + std::to_string(size_of(scalar));
}

std::string quote(std::string_view name) {
  std::string text = "'";
  for (const char c : name) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_plain = byte >= ' ' && c != '\'' && c != '\\';
    text += is_plain ? std::string(1, c) : fmt::format("\\x{:02x}", byte);
  }
  return text + "'";
}

std::string describe(DType dtype) {
  if (dtype.record == nullptr)
    return fmt::format("'{}{}'", dtype.size() == 1 ? '|' : kNativeOrder, type_code(dtype.scalar));
  std::vector<Field> fields = dtype.record->fields;
  std::ranges::sort(fields, {}, &Field::offset);
  std::string text;
  std::int64_t end = 0;
  const auto pad_to = [&](int offset) {
    if (offset > end) text += fmt::format("('', '|V{}'), ", offset - end);
  };
  for (const Field& field : fields) {
    pad_to(field.offset);
    HostArray outline{.shape = field.shape};
    if (field.dtype.lanes > 1) outline.shape.push_back(field.dtype.lanes);
    text += fmt::format("({}, {}{}), ", quote(field.name), describe(field.dtype),
                        outline.shape.empty() ? "" : ", " + outline.shape_text());
    end = field.offset + ir::size_of(field);
  }
  pad_to(dtype.size());
  return "[" + text.substr(0, text.size() - 2) + "]";
}

/// Bytes of an element that are in the other byte order.
struct Swap {
  std::int64_t offset = 0;
  int size = 0;
};

struct Element {
  DType dtype;
  std::vector<Swap> swaps;
};

struct Header {
  HostArray array;  ///< Without its bytes.
  std::vector<Swap> swaps;
};

class HeaderParser {
 public:
  HeaderParser(std::string_view text, bool is_utf8, const std::string& path)
      : rest_(text), is_utf8_(is_utf8), path_(path) {}

  Header parse() {
    std::set<std::string_view> keys;
    expect("{");
    items_until("}", [&] {
      const std::string_view key = quoted();
      expect(":");
      if (!keys.insert(key).second) damaged("it repeats a key");
      if (key == "descr") {
        Element element = element_type(0);
        header_.array.dtype = element.dtype;
        header_.swaps = std::move(element.swaps);
      } else if (key == "fortran_order") {
        header_.array.fortran_order = take("True");
        if (!header_.array.fortran_order) expect("False");
      } else if (key == "shape") {
        header_.array.shape = shape();
      } else {
        damaged("it has an unknown key");
      }
    });
    skip_spaces();
    if (!rest_.empty()) damaged("text follows its end");
    if (keys.size() != 3) damaged("it lacks 'descr', 'fortran_order' or 'shape'");
    return std::move(header_);
  }

 private:
  [[noreturn]] void damaged(std::string_view reason) const {
    throw FileError(path_, fmt::format("the .npy header is damaged: {}", reason));
  }

  [[noreturn]] void unsupported(std::string_view what) const {
    throw FileError(path_, fmt::format("arrays of {} are not supported", what),
                    "save bool, int8 to uint64, float32, float64 or records of those; astype "
                    "converts an array");
  }

  void skip_spaces() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  bool take(std::string_view token) {
    skip_spaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) damaged(fmt::format("expected '{}'", token));
  }

  template <typename ParseItem>
  void items_until(std::string_view closing, ParseItem parse_item) {
    while (!take(closing)) {
      parse_item();
      if (!take(",")) return expect(closing);
    }
  }

  std::string_view quoted() {
    take("u");  // Python 2's unicode
    const char quote = take("\"") ? '"' : '\'';
    if (quote == '\'' && !take("'")) damaged("expected a string");
    std::size_t end = 0;
    while (end < rest_.size() && rest_[end] != quote) end += rest_[end] == '\\' ? 2 : 1;
    if (end >= rest_.size()) damaged("a string has no end");
    const std::string_view text = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return text;
  }

  std::vector<std::int64_t> shape() {
    std::vector<std::int64_t> extents;
    expect("(");
    items_until(")", [&] {
      if (extents.size() == kMaxAxes) damaged("it has too many axes");
      extents.push_back(size());
      take("L");  // Python 2's long
    });
    return extents;
  }

  std::int64_t size() {
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc() || value < 0) damaged("an extent is not a possible size");
    rest_.remove_prefix(end - rest_.data());
    return value;
  }

  /// One that `repr` writes. Its last character stays in `text`.
  unsigned take_escape(std::string_view& text) {
    constexpr std::string_view kLetters = "\\'\"tnr";
    constexpr std::string_view kMeanings = "\\'\"\t\n\r";
    text.remove_prefix(1);
    if (const std::size_t at = kLetters.find(text[0]); at != std::string_view::npos)
      return static_cast<unsigned char>(kMeanings[at]);
    const std::size_t digits = text[0] == 'x' ? 2 : text[0] == 'u' ? 4 : text[0] == 'U' ? 8 : 0;
    const std::string_view hex = text.substr(1, digits);
    unsigned code = 0;
    const char* end = std::from_chars(hex.data(), hex.data() + hex.size(), code, 16).ptr;
    const bool is_character = code < 0xD800 || (code > 0xDFFF && code <= 0x10FFFF);
    if (digits == 0 || hex.size() < digits || end != hex.data() + digits || !is_character)
      unsupported("records with such field names");
    text.remove_prefix(digits);
    return code;
  }

  /// In UTF-8. Older versions of the format are in Latin-1.
  std::string field_name() {
    const bool has_title = take("(");
    if (has_title) {
      quoted();
      expect(",");
    }
    std::string name;
    for (std::string_view text = quoted(); !text.empty(); text.remove_prefix(1)) {
      unsigned code = static_cast<unsigned char>(text[0]);
      const bool is_escape = code == '\\';
      if (is_escape) code = take_escape(text);
      if (is_utf8_ && !is_escape) {
        name += text[0];
      } else {
        ir::append_utf8(name, code);
      }
    }
    if (has_title) expect(")");
    return name;
  }

  void add_field(Record& record, std::vector<Swap>& swaps, int depth) {
    expect("(");
    Field field{.name = field_name(), .offset = record.size};
    expect(",");
    Element element{{Scalar::UInt8}};
    if (field.name.empty() && take("'|V")) {
      field.shape = {size()};
      expect("'");
    } else {
      element = element_type(depth + 1);
      if (field.name.empty()) damaged("a field has no name");
    }
    if (take(",")) field.shape = shape();
    expect(")");
    field.dtype = element.dtype;
    const auto bytes = HostArray{field.dtype, field.shape}.expected_bytes();
    if (!bytes || *bytes > kLargestRecord - record.size) unsupported("records this large");
    record.size += static_cast<int>(*bytes);
    for (std::int64_t at = field.offset; !element.swaps.empty() && at < record.size;
         at += field.dtype.size()) {
      for (const Swap& swap : element.swaps) swaps.push_back({at + swap.offset, swap.size});
    }
    if (!field.name.empty()) record.fields.push_back(std::move(field));
  }

  Element record_type(int depth) {
    if (depth > kDeepestRecord) unsupported("records nested this deeply");
    Record record;
    std::vector<Swap> swaps;
    items_until("]", [&] { add_field(record, swaps, depth); });
    try {
      return {record_dtype(std::move(record)), std::move(swaps)};
    } catch (const Error& error) {
      throw FileError(path_, error.what());
    }
  }

  Element element_type(int depth) {
    if (take("[")) return record_type(depth);
    std::string_view code = quoted();
    const bool is_swapped = code.starts_with(kForeignOrder);
    if (code.find_first_of("<>|=") == 0) code.remove_prefix(1);
    for (int i = 0; i <= static_cast<int>(Scalar::Complex128); ++i) {
      Element element{{static_cast<Scalar>(i)}};
      if (code != type_code(element.dtype.scalar)) continue;
      const int part = size_of(part_of(element.dtype.scalar));
      for (int at = 0; is_swapped && at < element.dtype.size(); at += part) {
        element.swaps.push_back({at, part});
      }
      return element;
    }
    if (code.starts_with('O')) {
      throw FileError(path_, "the file holds pickled Python objects, which are never loaded",
                      "save an array of numbers");
    }
    if (code.find_first_of("SU") == 0) unsupported("strings");
    if (code.find_first_of("Mm") == 0) unsupported("dates and times");
    unsupported(fmt::format("type '{}'", code.substr(0, 16)));
  }

  std::string_view rest_;
  bool is_utf8_;
  const std::string& path_;
  Header header_;
};

/// Removes everything up to the elements from `file`, and returns the header's text.
std::string_view take_header(std::string_view& file, const std::string& path) {
  if (!file.starts_with(kMagic)) {
    throw FileError(path, "this is not a .npy file",
                    file.starts_with("PK") ? "it looks like a .npz archive; use numpy.save"
                                           : "numpy.save writes one");
  }
  const auto take = [&](std::size_t count) {
    if (file.size() < count) throw FileError(path, "the file is truncated: it ends in its header");
    const std::string_view taken = file.substr(0, count);
    file.remove_prefix(count);
    return taken;
  };
  const auto take_number = [&](int size) {
    std::size_t value = 0;
    for (int i = 0; i < size; ++i) {
      value |= std::size_t{static_cast<unsigned char>(take(1).front())} << (8 * i);
    }
    return value;
  };

  take(kMagic.size());
  const std::size_t major = take_number(1);
  const std::size_t minor = take_number(1);
  if (major < 1 || major > 3 || minor != 0) {
    throw FileError(path, fmt::format(".npy version {}.{} is not supported", major, minor));
  }
  return take(take_number(major == 1 ? 2 : 4));
}

}  // namespace

HostArray decode_npy(std::string bytes, const std::string& path) {
  std::string_view elements = bytes;
  const std::string_view text = take_header(elements, path);
  Header header = HeaderParser(text, bytes[kMagic.size()] == 3, path).parse();
  HostArray& array = header.array;

  const auto size = array.expected_bytes();
  if (!size) {
    throw FileError(path, fmt::format("no array can have the shape {}", array.shape_text()));
  }
  if (std::cmp_less(elements.size(), *size)) {
    throw FileError(path,
                    fmt::format("the file is truncated: shape {} needs {} bytes, and it has {}",
                                array.shape_text(), *size, elements.size()));
  }
  // Like numpy.load, read the first array of a file that several were saved to.
  bytes.erase(0, bytes.size() - elements.size());
  bytes.resize(*size);

  for (auto at = bytes.begin(); !header.swaps.empty() && at != bytes.end();
       at += array.dtype.size()) {
    for (const Swap& swap : header.swaps)
      std::reverse(at + swap.offset, at + swap.offset + swap.size);
  }
  array.bytes = std::move(bytes);
  return std::move(array);
}

std::string encode_npy(const HostArray& array) {
  std::string header =
      fmt::format("{{'descr': {}, 'fortran_order': {}, 'shape': {}, }}", describe(array.dtype),
                  array.fortran_order ? "True" : "False", array.shape_text());
  constexpr std::size_t kAlignment = 64;
  // Version 3 has UTF-8, and four bytes for the length.
  const bool is_plain = header.size() + kAlignment <= UINT16_MAX &&
                        std::ranges::all_of(header, [](unsigned char c) { return c < 0x80; });
  const std::size_t length_bytes = is_plain ? 2 : 4;
  const std::size_t unpadded = kMagic.size() + 2 + length_bytes + header.size() + 1;
  header.append((kAlignment - unpadded % kAlignment) % kAlignment, ' ');
  header += '\n';

  std::string file(kMagic);
  file += {static_cast<char>(is_plain ? 1 : 3), 0};
  for (std::size_t i = 0; i < length_bytes; ++i)
    file += static_cast<char>(header.size() >> (8 * i));
  file += header;
  file += array.bytes;
  return file;
}

}  // namespace clyth::tools
