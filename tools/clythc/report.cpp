#include "tools/clythc/report.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <nlohmann/json.hpp>
#include <string_view>
#include <utility>

#include "tools/clythc/environment.hpp"

namespace clyth::tools {
namespace {

using Json = nlohmann::ordered_json;

/// Raised when a field changes its meaning or goes. New fields may appear in any release.
constexpr int kJsonVersion = 1;

/// A kind of entry, with the parameters of its escape sequence.
struct Label {
  std::string_view word;
  std::string_view style;
};
constexpr Label kError{"error", "1;31"};
constexpr Label kWarning{"warning", "1;35"};
constexpr Label kHint{"hint", "1;32"};
constexpr Label kNote{"note", "1;36"};

Label label_of(const Diagnostic& diagnostic) {
  return diagnostic.severity == Severity::Error ? kError : kWarning;
}

bool uses_colour() {
  if (reporting().colour != Colour::Automatic) return reporting().colour == Colour::Always;
  return isatty(STDERR_FILENO) != 0 && environment("NO_COLOR").empty() &&
         environment("TERM") != "dumb";
}

std::string paint(std::string_view text, std::string_view style) {
  return text.empty() ? "" : fmt::format("\033[{}m{}\033[0m", style, text);
}

/// Colours the parts of the plain form, which has made the user's text harmless.
std::string coloured_entry(Label label, const std::string& message, const Location& location) {
  const std::string head =
      Diagnostic{.location = {location.file, location.line, location.column}}.render();
  const std::string plain = Diagnostic{.message = message, .location = location}.render();
  std::string_view rest = std::string_view(plain).substr(head.size() - 1);
  rest.remove_suffix(1);
  const bool has_caret = location.line > 0 && location.column > 0 && !location.text.empty();
  const std::size_t caret = has_caret ? rest.rfind('^') : rest.size();
  return fmt::format("{}{} {}{}\n", paint(head.substr(0, head.rfind(kError.word)), "1"),
                     paint(fmt::format("{}:", label.word), label.style), rest.substr(0, caret),
                     paint(rest.substr(caret), label.style));
}

std::string coloured(const Diagnostic& diagnostic) {
  std::string text = coloured_entry(label_of(diagnostic), diagnostic.message, diagnostic.location);
  if (!diagnostic.hint.empty()) text += coloured_entry(kHint, diagnostic.hint, {});
  for (const Note& note : diagnostic.notes)
    text += coloured_entry(kNote, note.message, note.location);
  return text;
}

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json json_entry(const std::string& message, const Location& location) {
  const bool has_column = location.line > 0 && location.column > 0;
  return {{"message", message},
          {"file", or_null(location.file)},
          {"line", location.line > 0 ? Json(location.line) : Json()},
          {"column", has_column ? Json(location.column) : Json()},
          {"end_column", has_column ? Json(location.column + location.length) : Json()}};
}

std::string json_line(const Diagnostic& diagnostic, const std::string& exception,
                      const std::string& rendered) {
  Json json{{"version", kJsonVersion}, {"severity", label_of(diagnostic).word}};
  json.update(json_entry(diagnostic.message, diagnostic.location));
  json["hint"] = or_null(diagnostic.hint);
  json["exception"] = or_null(exception);
  json["notes"] = Json::array();
  for (const Note& note : diagnostic.notes)
    json["notes"].push_back(json_entry(note.message, note.location));
  json["rendered"] = rendered;
  // A file's name need not be UTF-8.
  return json.dump(-1, ' ', true, Json::error_handler_t::replace) + '\n';
}

}  // namespace

Reporting& reporting() {
  static Reporting settings;
  return settings;
}

void report(Diagnostic diagnostic, const std::string& exception) {
  if (!diagnostic.message.starts_with(exception)) diagnostic.message.insert(0, exception + ": ");
  Diagnostic shown = diagnostic;
  if (shown.location.file.empty()) shown.location.file = "clythc";
  const std::string text = reporting().is_json ? json_line(diagnostic, exception, shown.render())
                           : uses_colour()     ? coloured(shown)
                                               : shown.render();
  std::fputs(text.c_str(), stderr);
}

void report(Severity severity, std::string message, std::string hint) {
  report({.severity = severity, .message = std::move(message), .hint = std::move(hint)});
}

}  // namespace clyth::tools
