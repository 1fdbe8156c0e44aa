#include "clyth/diagnostic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <clocale>
#include <cwchar>
#include <string_view>
#include <utility>

#include "ir/utf8.hpp"

namespace clyth {
namespace {

constexpr std::string_view kMargin = "    ";
constexpr std::string_view kEllipsis = "...";
constexpr int kTabWidth = 4;
// A longer line is cut to this many characters, starting a little before the caret.
constexpr int kLongestLine = 140;
constexpr int kLeadIn = 50;

// What a terminal would obey rather than show, the controls of text direction included.
bool is_control(char32_t c) {
  return c < 0x20 || (c >= 0x7F && c < 0xA0) || c == 0x61C || c == 0x200E || c == 0x200F ||
         (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
}

// The C library knows the widths, but tells them only under a UTF-8 locale.
int terminal_width(char32_t c) {
  if (c < 0x80) return 1;
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  if (utf8 == nullptr) return 1;
  const locale_t previous = uselocale(utf8);
  const int width = wcwidth(static_cast<wchar_t>(c));
  uselocale(previous);
  return width < 0 ? 1 : width;
}

// Moves the first character of `text` to `out` in a harmless form, and returns its width there.
int show_char(std::string& out, std::string_view& text) {
  const ir::Utf8Char c = ir::first_char(text);
  const std::string_view bytes = text.substr(0, c.size);
  text.remove_prefix(c.size);
  if (c.valid && !is_control(c.code)) {
    out += bytes;
    return terminal_width(c.code);
  }
  const std::uint32_t code = c.code;
  const std::string escape =
      code < 0x100 ? fmt::format("\\x{:02x}", code) : fmt::format("\\u{:04x}", code);
  out += escape;
  return static_cast<int>(escape.size());
}

// Further lines of a message are indented, so that they cannot pass for another diagnostic.
void show_message(std::string& out, std::string_view text) {
  while (text.ends_with('\n')) text.remove_suffix(1);
  while (!text.empty()) {
    if (text[0] == '\n') {
      out += "\n  ";
      text.remove_prefix(1);
    } else {
      show_char(out, text);
    }
  }
  out += '\n';
}

void show_line(std::string& out, const Location& location) {
  std::string_view text = location.text;
  const int size = ir::count_chars(text);
  const int caret = std::clamp(location.column - 1, 0, size);
  const int first = std::clamp(caret - kLeadIn, 0, std::max(size - kLongestLine, 0));
  const int last = std::min(size, first + kLongestLine);
  for (int i = 0; i < first; ++i) text.remove_prefix(ir::first_char(text).size);

  out += kMargin;
  if (first > 0) out += kEllipsis;
  int before = first > 0 ? static_cast<int>(kEllipsis.size()) : 0;
  int marked = 0;
  for (int i = first, column = before; i < last; ++i) {
    int width = 0;
    if (text[0] == '\t') {
      width = kTabWidth - column % kTabWidth;
      out.append(width, ' ');
      text.remove_prefix(1);
    } else {
      width = show_char(out, text);
    }
    column += width;
    if (i < caret) {
      before += width;
    } else if (i - caret < location.length) {
      marked += width;
    }
  }
  if (last < size) out += kEllipsis;
  out += '\n';
  if (location.column > 0) {
    out.append(kMargin).append(before, ' ').append("^").append(std::max(marked - 1, 0), '~');
    out += '\n';
  }
}

void show_entry(std::string& out, const Location& location, std::string_view label,
                std::string_view message) {
  if (!location.file.empty()) {
    for (std::string_view file = location.file; !file.empty();) show_char(out, file);
    if (location.line > 0) out += fmt::format(":{}", location.line);
    if (location.line > 0 && location.column > 0) out += fmt::format(":{}", location.column);
    out += ": ";
  }
  out.append(label).append(": ");
  show_message(out, message);
  if (location.line > 0 && !location.text.empty()) show_line(out, location);
}

std::string render_all(const std::vector<Diagnostic>& diagnostics) {
  std::string out;
  for (const Diagnostic& diagnostic : diagnostics) out += diagnostic.render();
  return out;
}

}  // namespace

std::string Diagnostic::render() const {
  std::string out;
  show_entry(out, location, severity == Severity::Error ? "error" : "warning", message);
  if (!hint.empty()) show_entry(out, {}, "hint", hint);
  for (const Note& note : notes) show_entry(out, note.location, "note", note.message);
  return out;
}

CompileError::CompileError(std::vector<Diagnostic> diagnostics)
    : Error(render_all(diagnostics)), diagnostics_(std::move(diagnostics)) {}

CompileError::CompileError(Diagnostic diagnostic) : Error(diagnostic.render()) {
  diagnostics_.push_back(std::move(diagnostic));
}

ArgumentError::ArgumentError(std::string exception, Diagnostic diagnostic)
    : Error(diagnostic.render()),
      exception_(std::move(exception)),
      diagnostic_(std::move(diagnostic)) {}

KernelError::KernelError(std::string exception, Diagnostic diagnostic,
                         std::array<std::int64_t, 3> work_item)
    : Error(diagnostic.render()),
      exception_(std::move(exception)),
      diagnostic_(std::move(diagnostic)),
      work_item_(work_item) {}

}  // namespace clyth
