// From the bytes of a file to UTF-8 text with "\n" line ends.
#include <fmt/core.h>
#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

#include "frontend/syntax/parse.hpp"
#include "frontend/syntax/token.hpp"
#include "ir/utf8.hpp"

namespace clyth::ast {
namespace {

constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
constexpr std::string_view kSaveAsUtf8 = "save the file as UTF-8";
constexpr auto kNowhere = std::string_view::npos;

[[noreturn]] void fail(const std::string& name, std::string message, std::string_view hint = {}) {
  Diagnostic error = ir::error_at({}, std::move(message), std::string(hint));
  error.location.file = name;
  throw CompileError(std::move(error));
}

[[noreturn]] void fail_at(const std::string& name, const std::string& text, std::size_t offset,
                          std::size_t size, std::string message, std::string_view hint) {
  const ir::SourceFile file(name, text);
  const ir::Span span{&file, static_cast<std::uint32_t>(offset),
                      static_cast<std::uint32_t>(offset + size)};
  throw CompileError(ir::error_at(span, std::move(message), std::string(hint)));
}

// Some Windows tools write these by default. Without a byte-order mark, the zeros tell.
std::string_view wide_encoding(std::string_view bytes) {
  using namespace std::string_view_literals;
  if (bytes.starts_with("\xFF\xFE\0\0"sv) || bytes.starts_with("\0\0\xFE\xFF"sv)) return "UTF-32";
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) return "UTF-16";
  if (bytes.size() < 4) return {};
  const auto zero = [&](std::size_t i) { return bytes[i] == '\0'; };
  return zero(0) != zero(1) && zero(0) == zero(2) && zero(1) == zero(3) ? "UTF-16" : "";
}

void unify_line_ends(std::string& text) {
  std::size_t size = text.find('\r');
  if (size == kNowhere) return;
  for (std::size_t i = size; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\r' && text[i + 1] == '\n') continue;
    text[size++] = c == '\r' ? '\n' : c;
  }
  text.resize(size);
}

std::string_view encoding_in_comment(std::string_view comment) {
  constexpr std::string_view kWord = "coding";
  for (auto at = comment.find(kWord); at != kNowhere; at = comment.find(kWord, at + 1)) {
    std::string_view rest = comment.substr(at + kWord.size());
    if (!rest.starts_with(':') && !rest.starts_with('=')) continue;
    rest.remove_prefix(std::min(rest.find_first_not_of(" \t", 1), rest.size()));
    const auto* end = std::find_if_not(rest.begin(), rest.end(), [](char c) {
      return is_ascii_name_char(c) || c == '-' || c == '.';
    });
    if (end != rest.begin()) return {rest.begin(), end};
  }
  return {};
}

// PEP 263: a comment on one of the first two lines, with no code before it.
std::string_view declared_encoding(std::string_view text) {
  for (int i = 0; i < 2 && !text.empty(); ++i) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    const std::size_t first = line.find_first_not_of(" \t\f");
    if (first == kNowhere) continue;
    if (line[first] != '#') break;
    if (const auto encoding = encoding_in_comment(line); !encoding.empty()) return encoding;
  }
  return {};
}

std::string normalized(std::string_view encoding) {
  std::string name;
  for (const char c : encoding) name += c == '_' ? '-' : to_lower(c);
  // Editors add suffixes, as in "utf-8-unix".
  const auto is = [&](std::string_view base) {
    return name.starts_with(base) && (name.size() == base.size() || name[base.size()] == '-');
  };
  if (is("utf-8")) return "utf-8";
  if (is("latin-1") || is("iso-8859-1") || is("iso-latin-1") || name == "latin") return "latin1";
  // Python's names that iconv lacks.
  if (name == "u8" || name == "utf") return "utf8";
  if (name == "mac-roman") return "macintosh";
  return name;
}

std::string transcode(const std::string& name, std::string& bytes, std::string_view encoding) {
  iconv_t converter = iconv_open("UTF-8", normalized(encoding).c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    fail_at(name, bytes, encoding.data() - bytes.data(), encoding.size(),
            fmt::format("unknown encoding '{}'", encoding), kSaveAsUtf8);
  }
  std::string text;
  char* in = bytes.data();
  std::size_t in_left = bytes.size();
  for (bool more = true; more;) {
    std::array<char, 4096> buffer{};
    char* out = buffer.data();
    std::size_t out_left = buffer.size();
    const bool stopped = iconv(converter, &in, &in_left, &out, &out_left) == kNowhere;
    more = stopped && errno == E2BIG;
    // Some converters hold the last letter back, in case an accent follows.
    if (!more) iconv(converter, nullptr, nullptr, &out, &out_left);
    text.append(buffer.data(), out);
  }
  iconv_close(converter);
  if (in_left > 0) {
    fail_at(name, text + std::string(in, in_left), text.size(), 1,
            fmt::format("byte 0x{:02x} is not valid in the declared encoding, '{}'",
                        static_cast<unsigned char>(*in), encoding),
            "correct the coding line, or remove it and save the file as UTF-8");
  }
  return text;
}

void check_text(const std::string& name, const std::string& text) {
  for (std::size_t i = 0; i < text.size();) {
    if (static_cast<signed char>(text[i]) > 0) {
      ++i;
      continue;
    }
    if (text[i] == '\0') {
      fail_at(name, text, i, 1, "source code cannot contain null bytes", "is this a binary file?");
    }
    const ir::Utf8Char c = ir::first_char(std::string_view(text).substr(i));
    if (!c.valid) {
      fail_at(name, text, i, 1,
              fmt::format("byte 0x{:02x} is not valid UTF-8", static_cast<unsigned char>(text[i])),
              "save the file as UTF-8, or name its encoding in a first line like "
              "'# coding: latin-1'");
    }
    i += c.size;
  }
}

}  // namespace

std::shared_ptr<const ir::SourceFile> decode_source(std::string name, std::string bytes) {
  if (bytes.size() > kMaxSourceBytes) {
    fail(name, fmt::format("the file is larger than {} MiB", kMaxSourceBytes >> 20U),
         "pass large tables to the kernel as arrays");
  }
  if (const auto wide = wide_encoding(bytes); !wide.empty()) {
    fail(name, fmt::format("the file is encoded in {}, which Python cannot read", wide),
         kSaveAsUtf8);
  }
  const bool marked = bytes.starts_with(kByteOrderMark);
  if (marked) bytes.erase(0, kByteOrderMark.size());
  unify_line_ends(bytes);

  const std::string_view encoding = declared_encoding(bytes);
  if (!encoding.empty() && normalized(encoding) != "utf-8") {
    if (marked) {
      fail_at(name, bytes, encoding.data() - bytes.data(), encoding.size(),
              fmt::format("the file has UTF-8's byte-order mark but declares '{}'", encoding),
              "declare 'utf-8', or remove the coding line");
    }
    bytes = transcode(name, bytes, encoding);
  }
  check_text(name, bytes);
  return std::make_shared<ir::SourceFile>(std::move(name), std::move(bytes));
}

}  // namespace clyth::ast
