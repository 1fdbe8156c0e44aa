// A file is a magic string, a version, the length of the header, the header, and the elements.
// The header is a Python literal: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
#include "tools/formats/npy.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <set>
#include <string_view>
#include <utility>

#include "tools/formats/files.hpp"

namespace clyth::tools {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr std::size_t kMaxAxes = 64;  // NumPy's own limit, so a version 1 header always suffices
constexpr char kNativeOrder = std::endian::native == std::endian::little ? '<' : '>';
constexpr char kForeignOrder = kNativeOrder == '<' ? '>' : '<';

/// NumPy's code without the byte order: "f4".
std::string type_code(Scalar scalar) {
  char kind = 'b';
  if (is_float(scalar)) kind = 'f';
  if (is_signed(scalar)) kind = 'i';
  if (is_unsigned(scalar)) kind = 'u';
  return kind + std::to_string(size_of(scalar));
}

struct Header {
  HostArray array;  ///< Without its bytes.
  bool swapped = false;
};

class HeaderParser {
 public:
  HeaderParser(std::string_view text, const std::string& path) : rest_(text), path_(path) {}

  Header parse() {
    std::set<std::string_view> keys;
    expect("{");
    items_until("}", [&] {
      const std::string_view key = quoted();
      expect(":");
      if (!keys.insert(key).second) damaged("it repeats a key");
      if (key == "descr") {
        element_type();
      } else if (key == "fortran_order") {
        header_.array.fortran_order = take("True");
        if (!header_.array.fortran_order) expect("False");
      } else if (key == "shape") {
        expect("(");
        items_until(")", [&] { extent(); });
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
                    "save bool, int8 to uint64, float32 or float64; astype converts an array");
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
    const char quote = take("\"") ? '"' : '\'';
    if (quote == '\'' && !take("'")) damaged("expected a string");
    const std::size_t end = rest_.find(quote);
    if (end == std::string_view::npos) damaged("a string has no end");
    const std::string_view text = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return text;
  }

  void extent() {
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc() || value < 0) damaged("an extent is not a possible size");
    if (header_.array.shape.size() == kMaxAxes) damaged("it has too many axes");
    header_.array.shape.push_back(value);
    rest_.remove_prefix(end - rest_.data());
    take("L");  // Python 2's long
  }

  void element_type() {
    if (take("[")) unsupported("records");
    std::string_view code = quoted();
    if (code.find_first_of("<>|=") == 0) {
      header_.swapped = code.front() == kForeignOrder;
      code.remove_prefix(1);
    }
    for (int i = 0; i <= static_cast<int>(Scalar::Float64); ++i) {
      header_.array.scalar = static_cast<Scalar>(i);
      if (code == type_code(header_.array.scalar)) return;
    }
    if (code.starts_with('O')) {
      throw FileError(path_, "the file holds pickled Python objects, which are never loaded",
                      "save an array of numbers");
    }
    if (code == "f2") unsupported("float16");
    if (code.starts_with('c')) unsupported("complex numbers");
    if (code.find_first_of("SU") == 0) unsupported("strings");
    if (code.find_first_of("Mm") == 0) unsupported("dates and times");
    unsupported(fmt::format("type '{}'", code.substr(0, 16)));
  }

  std::string_view rest_;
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
  Header header = HeaderParser(take_header(elements, path), path).parse();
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

  if (header.swapped) {
    const int step = size_of(array.scalar);
    for (auto at = bytes.begin(); at != bytes.end(); at += step) std::reverse(at, at + step);
  }
  array.bytes = std::move(bytes);
  return std::move(array);
}

std::string encode_npy(const HostArray& array) {
  std::string header =
      fmt::format("{{'descr': '{}{}', 'fortran_order': {}, 'shape': {}, }}",
                  size_of(array.scalar) == 1 ? '|' : kNativeOrder, type_code(array.scalar),
                  array.fortran_order ? "True" : "False", array.shape_text());
  constexpr std::size_t kAlignment = 64;
  const std::size_t unpadded = kMagic.size() + 4 + header.size() + 1;
  header.append((kAlignment - unpadded % kAlignment) % kAlignment, ' ');
  header += '\n';

  std::string file(kMagic);
  file += {1, 0, static_cast<char>(header.size() & 0xff), static_cast<char>(header.size() >> 8)};
  file += header;
  file += array.bytes;
  return file;
}

}  // namespace clyth::tools
