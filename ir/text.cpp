#include "ir/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdio>

#include "ir/format.hpp"

namespace clyth::ir {
namespace {

using Kind = Text::Part::Kind;

Shown read_number(const Text::Part& part, std::span<const std::int64_t> words) {
  const Scalar scalar = part.scalar;
  Shown number{scalar, part.weak, words[0]};
  if (scalar == Scalar::UInt64) number.integer = static_cast<std::uint64_t>(words[0]);
  // A float16 is reported as a float32.
  const bool is_double = scalar == Scalar::Float64 || scalar == Scalar::Complex128;
  const auto real = [&](std::int64_t word) {
    return is_double ? std::bit_cast<double>(word)
                     : double{std::bit_cast<float>(static_cast<std::uint32_t>(word))};
  };
  number.first = real(words[0]);
  if (is_complex(scalar)) number.second = real(words[1]);
  return number;
}

/// The front end has made `conversion`, for exactly this type.
template <class T>
std::string c_format(const std::string& conversion, T value) {
  std::string text(std::snprintf(nullptr, 0, conversion.c_str(), value), '\0');
  std::snprintf(text.data(), text.size() + 1, conversion.c_str(), value);
  return text;
}

std::string render_part(const Text::Part& part, std::span<const std::int64_t> words) {
  switch (part.kind) {
    case Kind::Literal: return part.text;
    case Kind::Str: return python_str(read_number(part, words));
    case Kind::Repr: return python_repr(read_number(part, words));
    case Kind::Format: return python_format(read_number(part, words), part.text);
    case Kind::Padded: return python_format(part.inner[0].render(words), part.text);
    case Kind::Printf:
      if (is_float(part.scalar)) return c_format(part.text, read_number(part, words).first);
      return size_of(part.scalar) == 8 ? c_format(part.text, words[0])
                                       : c_format(part.text, static_cast<int>(words[0]));
    case Kind::Array: {
      std::vector<Shown> numbers(part.value_count());
      for (std::size_t i = 0; i < numbers.size(); ++i)
        numbers[i] = read_number(part, words.subspan(i));
      return part.text == "r" ? array_repr(numbers, part.shape) : array_str(numbers, part.shape);
    }
    case Kind::Choice: break;
  }
  const auto chosen = std::clamp<std::int64_t>(words[0], 0, std::ssize(part.inner) - 1);
  std::size_t start = 1;
  for (const Text& skipped : std::span(part.inner).first(chosen)) start += skipped.value_count();
  return part.inner[chosen].render(words.subspan(start));
}

void add_outline(const Text& text, Text::Outline& outline) {
  const auto add_value = [&](std::string format) {
    outline.formats.push_back(std::move(format));
    outline.pieces.emplace_back();
  };
  for (const Text::Part& part : text.parts) {
    if (part.kind == Kind::Literal) {
      outline.pieces.back() += part.text;
    } else if (part.kind == Kind::Padded) {
      add_outline(part.inner[0], outline);
    } else if (part.kind == Kind::Array) {
      add_outline(part.spread(), outline);
    } else if (part.kind == Kind::Choice) {
      add_value("choice");
      for (const Text& option : part.inner) {
        outline.pieces.back() += &option == part.inner.data() ? "{" : "|";
        add_outline(option, outline);
      }
      outline.pieces.back() += "}";
    } else {
      add_value(part.kind == Kind::Str    ? "!s"
                : part.kind == Kind::Repr ? "!r"
                : part.text.empty()       ? ""
                                          : ":" + part.text);
      if (is_complex(part.scalar)) add_value("imag");
    }
  }
}

}  // namespace

std::size_t Text::Part::value_count() const {
  std::size_t count = kind == Kind::Literal || kind == Kind::Padded ? 0 : 1;
  if (is_complex(scalar)) ++count;
  for (const std::int64_t extent : shape) count *= extent;
  for (const Text& nested : inner) count += nested.value_count();
  return count;
}

Text Text::Part::spread() const {
  if (shape.empty()) return {{{Kind::Str, "", scalar}}};
  Part row = *this;
  row.shape.erase(row.shape.begin());
  Text all{{{.text = "["}}};
  for (std::int64_t i = 0; i < shape[0]; ++i) {
    if (i > 0) all.append({.text = " "});
    for (Part& part : row.spread().parts) all.append(std::move(part));
  }
  all.append({.text = "]"});
  return all;
}

void Text::append(Part part) {
  if (part.kind == Kind::Literal && !parts.empty() && parts.back().kind == Kind::Literal) {
    parts.back().text += part.text;
  } else {
    parts.push_back(std::move(part));
  }
}

std::size_t Text::value_count() const {
  std::size_t count = 0;
  for (const Part& part : parts) count += part.value_count();
  return count;
}

std::string Text::render(std::span<const std::int64_t> words) const {
  std::string text;
  for (const Part& part : parts) {
    text += render_part(part, words);
    words = words.subspan(part.value_count());
  }
  return text;
}

std::string Text::dump() const {
  constexpr std::array kKinds{"", "str", "repr", "format", "printf", "array", "choice", "pad"};
  std::string text;
  for (const Part& part : parts) {
    text += fmt::format("{}{}{:?}", text.empty() ? "" : " ", kKinds[static_cast<int>(part.kind)],
                        part.text);
    if (part.kind != Kind::Literal && part.inner.empty()) {
      text += fmt::format(":{}{}", part.weak ? "weak " : "", name_of(part.scalar));
    }
    for (const std::int64_t extent : part.shape) text += fmt::format("[{}]", extent);
    for (const Text& nested : part.inner) text += "(" + nested.dump() + ")";
  }
  return text;
}

Text::Outline Text::outline() const {
  Outline result;
  add_outline(*this, result);
  return result;
}

}  // namespace clyth::ir
