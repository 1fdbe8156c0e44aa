#include "driver/header.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <functional>
#include <utility>

#include "clyth/precompile.hpp"
#include "driver/archive.hpp"

namespace clyth {
namespace {

/// C++'s keywords, and the macros of its library that a Python name is likely to meet.
constexpr std::string_view kReserved =
    " alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char char8_t"
    " char16_t char32_t class co_await co_return co_yield compl concept const const_cast consteval"
    " constexpr constinit continue decltype default delete do double dynamic_cast else enum errno"
    " explicit export extern false float for friend goto if inline int linux long mutable namespace"
    " new noexcept not not_eq nullptr offsetof operator or or_eq private protected public register"
    " reinterpret_cast requires return short signed sizeof static static_assert static_cast stderr"
    " stdin stdout struct switch template this thread_local throw true try typedef typeid typename"
    " typeof union unix unsigned using virtual void volatile wchar_t while xor xor_eq"
    " EOF INFINITY M_E M_PI NAN NULL ";

bool is_name_character(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return byte >= 0x80 || std::isalnum(byte) != 0 || c == '_';
}

bool is_identifier(std::string_view name) {
  return !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0 &&
         std::ranges::all_of(name, is_name_character) &&
         kReserved.find(fmt::format(" {} ", name)) == std::string_view::npos;
}

}  // namespace

bool is_cpp_namespace(std::string_view name) {
  const std::size_t end = name.find("::");
  return is_identifier(name.substr(0, end)) &&
         (end == std::string_view::npos || is_cpp_namespace(name.substr(end + 2)));
}

namespace driver {
namespace {

/// "p.dt" becomes "p_dt", and "pair[0]" "pair_0".
std::string take_name(std::string name, std::vector<std::string>& taken) {
  std::erase(name, ']');
  std::ranges::replace_if(name, std::not_fn(is_name_character), '_');
  while (!is_identifier(name) || std::ranges::count(taken, name) > 0) name += '_';
  return taken.emplace_back(std::move(name));
}

/// Only printable ASCII is left as it is, so it may also stand in a comment.
std::string literal(std::string_view text) {
  std::string out = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\' || (c == '?' && out.back() == '?')) {
      (out += '\\') += c;
    } else if (c == '\n') {
      out += "\\n";
    } else if (c < ' ' || c > '~') {
      out += fmt::format("\\{:03o}", static_cast<unsigned char>(c));
    } else {
      out += c;
    }
  }
  return out + '"';
}

std::string comment_text(std::string_view text) {
  const std::string quoted = literal(text);
  return quoted.substr(1, quoted.size() - 2);
}

std::string cpp_type(Scalar scalar) {
  switch (scalar) {
    case Scalar::Bool: return "bool";
    case Scalar::Float16: return "clyth::Half";
    case Scalar::Float32: return "float";
    case Scalar::Float64: return "double";
    case Scalar::Complex64:
    case Scalar::Complex128: return fmt::format("std::complex<{}>", cpp_type(part_of(scalar)));
    default: return fmt::format("std::{}_t", name_of(scalar));
  }
}

std::string cpp_type(const Precompiled::Parameter& parameter) {
  const ir::Type& type = *parameter.type;
  const std::string scalar = cpp_type(type.scalar());
  if (type.is_image()) return "const clyth::Image&";
  if (type.is_vector()) return fmt::format("const std::array<{}, {}>&", scalar, type.lanes());
  if (type.is_array() && type.space != ir::Space::Local) {
    return type.dtype.record != nullptr ? "const clyth::Array&"
                                        : fmt::format("clyth::ArrayArgument<{}>", scalar);
  }
  const std::string plain = type.is_array() ? "clyth::Shared" : scalar;
  return parameter.fallback.values.empty() ? plain : fmt::format("std::optional<{}>", plain);
}

std::string documentation(const Precompiled& kernel) {
  const Location& location = *kernel.facts.location;
  std::string text = fmt::format("/// {}, from {}:{}\n", comment_text(kernel.facts.name),
                                 comment_text(location.file), location.line);
  for (const Precompiled::Parameter& parameter : kernel.parameters) {
    if (!parameter.type->is_array()) continue;
    const ir::ArrayUse use = kernel.usage.uses[parameter.index];
    text += fmt::format("///   {}: {}, {}\n", comment_text(parameter.name),
                        comment_text(parameter.type->name()),
                        parameter.type->space == ir::Space::Local ? "in local memory"
                        : use.written ? (use.read ? "read and written" : "written")
                                      : "not written");
  }
  return text;
}

std::string list_texts(const std::vector<std::string>& texts) {
  std::string list;
  for (std::string_view text : texts) {
    do {
      const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
      list += "\n      " + literal(line);
      text.remove_prefix(line.size());
    } while (!text.empty());
    list += "sv,";
  }
  return list;
}

std::string list_words(const std::vector<std::int64_t>& words) {
  constexpr std::size_t kWidth = 76;
  std::string list;
  std::size_t line_start = 0;
  for (const std::int64_t word : words) {
    if (list.empty() || list.size() - line_start > kWidth) line_start = (list += "\n     ").size();
    list += word == INT64_MIN ? " INT64_MIN," : fmt::format(" {},", word);
  }
  return list;
}

}  // namespace

void HeaderWriter::add(Precompiled kernel, const std::string& name) {
  const bool is_taken = std::ranges::count(names_, name) > 0;
  if (is_taken || !is_identifier(name)) {
    throw CompileError(Diagnostic{
        .message = is_taken ? fmt::format("two kernels are named '{}'", name)
                            : fmt::format("'{}' cannot be the name of a function in C++", name),
        .location = *kernel.facts.location,
        .hint = fmt::format("rename the function, or add --rename {}=NAME", kernel.facts.name)});
  }
  names_.push_back(name);

  const auto is_required = [](const auto& parameter) { return parameter.fallback.values.empty(); };
  std::vector<std::string> taken{"on", "kTexts", "kWords", "kLauncher"};
  std::string declared =
      fmt::format("inline clyth::Event {}(\n    const clyth::LaunchOn& on", name);
  std::string defined = declared;
  std::string passed;
  for (auto parameter = kernel.parameters.begin(); parameter != kernel.parameters.end();
       ++parameter) {
    const std::string variable = take_name(parameter->name, taken);
    const std::string entry = fmt::format(",\n    {} {}", cpp_type(*parameter), variable);
    defined += entry;
    declared +=
        std::any_of(parameter, kernel.parameters.end(), is_required) ? entry : entry + " = {}";
    passed += ", " + variable;
    has_complex_ = has_complex_ || is_complex(parameter->type->scalar());
  }
  declarations_ += fmt::format("\n{}{});\n", documentation(kernel), declared);

  const Archive stored = archive(std::move(kernel));
  definitions_ += fmt::format(
      "\n{}) {{\n"
      "  using std::string_view_literals::operator\"\"sv;\n"
      "  static constexpr std::string_view kTexts[] = {{{}\n  }};\n"
      "  static constexpr std::int64_t kWords[] = {{{}\n  }};\n"
      "  static const clyth::detail::Launcher kLauncher(kWords, kTexts);\n"
      "  return kLauncher(on{});\n"
      "}}\n",
      defined, list_texts(stored.texts), list_words(stored.words), passed);
}

std::string HeaderWriter::finish(std::string_view name_space) const {
  // The inline namespace keeps the linker from taking two headers' functions for one.
  const std::size_t digest = std::hash<std::string>()(definitions_);
  return fmt::format(
      "// Written by clyth {0}. A program that includes this links clyth::launcher.\n"
      "#pragma once\n\n"
      "#include <clyth/launcher.hpp>\n{1}\n"
      "namespace {2} {{\ninline namespace kernels_{3:x} {{\n"
      "{4}\n// The kernels' OpenCL C, and how each variant is chosen and launched.\n{5}\n"
      "}}  // namespace kernels_{3:x}\n}}  // namespace {2}\n",
      version(), has_complex_ ? "#include <complex>\n" : "", name_space, digest, declarations_,
      definitions_);
}

}  // namespace driver
}  // namespace clyth
