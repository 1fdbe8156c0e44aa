#include "ir/format.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "clyth/diagnostic.hpp"
#include "ir/evaluate.hpp"
#include "ir/utf8.hpp"

namespace clyth::ir {
namespace {

/// The largest width or precision. Python has no limit short of its memory.
constexpr int kWidest = 1 << 16;

bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

char take(std::string_view& text, std::string_view set) {
  if (text.empty() || !is_one_of(text[0], set)) return 0;
  const char taken = text[0];
  text.remove_prefix(1);
  return taken;
}

/// -1 if there are no digits.
int take_count(std::string_view& text) {
  int count = -1;
  while (const char digit = take(text, "0123456789")) {
    count = std::max(count, 0) * 10 + (digit - '0');
    if (count > kWidest) throw Error(fmt::format("a width or precision is at most {}", kWidest));
  }
  return count;
}

[[noreturn]] void refuse_type(const FormatSpec& spec, std::string_view name) {
  throw Error(fmt::format("Unknown format code '{}' for object of type '{}'", spec.type, name));
}

/// `prefix` is what '=' keeps to the left of the padding.
std::string pad(const FormatSpec& spec, char usual, const std::string& prefix,
                const std::string& body) {
  const char align = spec.align != 0 ? spec.align : spec.zeros && usual == '>' ? '=' : usual;
  const int missing = std::max(spec.width - count_chars(prefix) - count_chars(body), 0);
  const auto filler = [&](int count) {
    std::string text;
    for (int i = 0; i < count; ++i) text += !spec.fill.empty() ? spec.fill : spec.zeros ? "0" : " ";
    return text;
  };
  if (align == '=') return prefix + filler(missing) + body;
  const int before = align == '>' ? missing : align == '^' ? missing / 2 : 0;
  return filler(before) + prefix + body + filler(missing - before);
}

std::string sign_of(const FormatSpec& spec, bool is_negative) {
  if (is_negative) return "-";
  return is_one_of(spec.sign, "+ ") ? std::string(1, spec.sign) : "";
}

/// Puts separators between the digits, and zeros before them until they fill `least` characters.
std::string group(std::string_view digits, char separator, int run, int least) {
  if (separator == 0 || digits.empty()) return std::string(digits);
  std::string text;
  for (int i = 0; i < std::ssize(digits) || std::ssize(text) < least; ++i) {
    if (i > 0 && i % run == 0) text += separator;
    text += i < std::ssize(digits) ? digits[digits.size() - 1 - i] : '0';
  }
  std::ranges::reverse(text);
  return text;
}

std::string finish_number(const FormatSpec& spec, const std::string& prefix,
                          std::string_view digits, const std::string& rest, int run = 3) {
  const bool pads_with_zeros =
      (spec.fill.empty() ? spec.zeros : spec.fill == "0") && (spec.align == 0 || spec.align == '=');
  const auto least = pads_with_zeros ? spec.width - std::ssize(prefix) - std::ssize(rest) : 0;
  return pad(spec, '>', prefix, group(digits, spec.grouping, run, static_cast<int>(least)) + rest);
}

std::string digits_of(double value, std::chars_format style, int precision) {
  constexpr int kLongestWholePart = 330;
  std::string text(precision + kLongestWholePart, '\0');
  text.resize(std::to_chars(text.data(), text.data() + text.size(), value, style, precision).ptr -
              text.data());
  return text;
}

/// A finite number that is not negative, as d.ddd times a power of ten.
struct Decimal {
  std::string digits;
  int exponent = 0;

  explicit Decimal(const std::string& scientific) {
    const std::size_t e = scientific.find('e');
    digits = scientific.substr(0, e);
    std::erase(digits, '.');
    exponent = std::stoi(scientific.substr(e + 1));
  }

  /// `whole` is what follows a number with no fraction, unless it has an exponent.
  [[nodiscard]] std::string text(bool has_exponent, std::string_view whole, bool alternate) const {
    if (has_exponent) {
      return fmt::format("{}{}{}e{:+03}", digits[0], digits.size() > 1 || alternate ? "." : "",
                         digits.substr(1), exponent);
    }
    if (exponent < 0) return "0." + std::string(-exponent - 1, '0') + digits;
    const auto point = static_cast<std::size_t>(exponent) + 1;
    if (digits.size() > point) return digits.substr(0, point) + "." + digits.substr(point);
    return digits + std::string(point - digits.size(), '0') +
           std::string(whole.empty() && alternate ? "." : whole);
  }
};

/// The fewest digits that give the number back in its own type.
Decimal shortest(double value, Scalar scalar) {
  constexpr auto kStyle = std::chars_format::scientific;
  for (int precision = 0; scalar == Scalar::Float16; ++precision) {
    // A power of two has more room above it than below, so a tie may have to round up.
    for (const double near : {value, std::nextafter(value, INFINITY)}) {
      const std::string text = digits_of(near, kStyle, precision);
      double read = 0;
      std::from_chars(text.data(), text.data() + text.size(), read);
      if (convert_number(Number::python_float(read), scalar).real == value) return Decimal(text);
    }
  }
  std::array<char, 32> text{};
  char* const last = text.data() + text.size();
  return Decimal(std::string(
      text.data(), scalar == Scalar::Float32
                       ? std::to_chars(text.data(), last, static_cast<float>(value), kStyle).ptr
                       : std::to_chars(text.data(), last, value, kStyle).ptr));
}

/// The text of a float's magnitude. `whole` is what the default type adds to a whole number.
std::string magnitude(double value, Scalar scalar, const FormatSpec& spec, std::string_view whole) {
  value = std::fabs(value);
  if (!std::isfinite(value)) return std::isnan(value) ? "nan" : "inf";
  if (spec.type == 0 && spec.precision < 0) {
    // NumPy turns to exponents sooner for its narrower types.
    const double limit = scalar == Scalar::Float16 ? 1e3 : scalar == Scalar::Float32 ? 1e6 : 1e16;
    return shortest(value, scalar)
        .text(value != 0 && (value < 1e-4 || value >= limit), whole, spec.alternate);
  }
  int precision = spec.precision < 0 ? 6 : spec.precision;
  if (is_one_of(spec.type, "fF%")) {
    return digits_of(value, std::chars_format::fixed, precision) +
           (precision == 0 && spec.alternate ? "." : "");
  }
  const bool is_general = !is_one_of(spec.type, "eE");
  if (is_general) precision = std::max(precision - 1, 0);
  Decimal decimal(digits_of(value, std::chars_format::scientific, precision));
  if (!is_general) return decimal.text(true, "", spec.alternate);
  while (!spec.alternate && decimal.digits.size() > 1 && decimal.digits.back() == '0') {
    decimal.digits.pop_back();
  }
  if (spec.type != 0) whole = "";
  const int largest = whole.empty() ? precision : precision - 1;
  return decimal.text(decimal.exponent < -4 || decimal.exponent > largest, whole, spec.alternate);
}

void to_upper(std::string& text) {
  for (char& c : text) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
}

std::string format_float(double value, Scalar scalar, const FormatSpec& spec,
                         std::string_view whole = ".0") {
  if (spec.type != 0 && !is_one_of(spec.type, "eEfFgGn%")) refuse_type(spec, "float");
  std::string text = magnitude(spec.type == '%' ? value * 100 : value, scalar, spec, whole);
  const bool is_zero = text.find_first_not_of("0.") == text.find('e');
  const bool is_negative =
      std::signbit(value) && !std::isnan(value) && !(is_zero && spec.no_negative_zero);
  if (is_one_of(spec.type, "EFG")) to_upper(text);
  if (spec.type == '%') text += '%';
  const std::size_t end = std::min(text.find_first_not_of("0123456789"), text.size());
  return finish_number(spec, sign_of(spec, is_negative), text.substr(0, end), text.substr(end));
}

std::string format_integer(Int128 value, const FormatSpec& spec) {
  if (is_one_of(spec.type, "eEfFgG%")) {
    return format_float(static_cast<double>(value), Scalar::Float64, spec);
  }
  if (spec.type != 0 && !is_one_of(spec.type, "bcdoxXn")) refuse_type(spec, "int");
  if (spec.precision >= 0) throw Error("Precision not allowed in integer format specifier");
  if (spec.no_negative_zero) {
    throw Error("Negative zero coercion (z) not allowed in integer format specifier");
  }
  if (spec.type == 'c') {
    if (spec.sign != 0 || spec.alternate) {
      throw Error("Sign and '#' not allowed with integer format specifier 'c'");
    }
    if (value < 0 || value > kLastCharacter) throw Error("%c arg not in range(0x110000)");
    std::string character;
    append_utf8(character, static_cast<char32_t>(value));
    return pad(spec, '>', "", character);
  }
  const bool is_decimal = !is_one_of(spec.type, "boxX");
  std::string digits =
      fmt::format(fmt::runtime(std::string("{:") + (is_decimal ? 'd' : spec.type) + '}'), value);
  std::erase(digits, '-');
  std::string prefix = sign_of(spec, value < 0);
  if (spec.alternate && !is_decimal) prefix += {'0', spec.type};
  return finish_number(spec, prefix, digits, "", is_decimal ? 3 : 4);
}

std::string format_complex(const Shown& number, Scalar part, const FormatSpec& spec) {
  if (spec.type != 0 && !is_one_of(spec.type, "eEfFgGn")) refuse_type(spec, "complex");
  if (spec.zeros || spec.fill == "0" || spec.align == '=') {
    throw Error("Zero padding and '=' are not allowed in complex format specifier");
  }
  FormatSpec bare = spec;
  bare.width = 0;
  const bool is_imaginary = spec.type == 0 && number.first == 0 && !std::signbit(number.first);
  std::string text = is_imaginary ? "" : format_float(number.first, part, bare, "");
  if (!is_imaginary) bare.sign = '+';
  text += format_float(number.second, part, bare, "") + 'j';
  return pad(spec, '>', "", spec.type == 0 && !is_imaginary ? "(" + text + ")" : text);
}

/// `part` is the type whose digits a float, or each part of a complex number, is shown with.
std::string format_number(const Shown& number, Scalar part, std::string_view specification) {
  if (number.scalar == Scalar::Bool && specification.empty()) {
    return number.integer != 0 ? "True" : "False";
  }
  const FormatSpec spec(specification);
  if (is_complex(number.scalar)) return format_complex(number, part, spec);
  if (is_float(number.scalar)) return format_float(number.first, part, spec);
  return format_integer(number.integer, spec);
}

}  // namespace

FormatSpec::FormatSpec(std::string_view text) {
  constexpr std::string_view kAligns = "<>=^";
  const std::string whole(text);
  const std::size_t first = text.empty() ? 0 : first_char(text).size;
  if (first < text.size() && is_one_of(text[first], kAligns)) {
    fill = text.substr(0, first);
    text.remove_prefix(first);
  }
  align = take(text, kAligns);
  sign = take(text, "+- ");
  no_negative_zero = take(text, "z") != 0;
  alternate = take(text, "#") != 0;
  zeros = fill.empty() && take(text, "0") != 0;
  width = std::max(take_count(text), 0);
  grouping = take(text, ",_");
  if (take(text, ".") != 0) {
    precision = take_count(text);
    if (precision < 0) throw Error("Format specifier missing precision");
  }
  if (text.size() > 1 || (!text.empty() && (text[0] <= ' ' || text[0] > '~'))) {
    throw Error(fmt::format("Invalid format specifier '{}'", whole));
  }
  if (!text.empty()) type = text[0];
  if (grouping != 0 && type != 0 &&
      !is_one_of(type, grouping == '_' ? "deEfFgG%boxX" : "deEfFgG%")) {
    throw Error(fmt::format("Cannot specify '{}' with '{}'.", grouping, type));
  }
}

std::string shortest_text(const Shown& number, bool has_exponent) {
  return (std::signbit(number.first) ? "-" : "") +
         shortest(std::fabs(number.first), number.scalar).text(has_exponent, "", false);
}

std::string python_str(const Shown& number) {
  const Scalar part = number.scalar == Scalar::Complex64 ? Scalar::Float32 : number.scalar;
  return format_number(number, number.weak ? Scalar::Float64 : part, "");
}

std::string python_repr(const Shown& number) {
  std::string text = python_str(number);
  if (number.weak) return text;
  if (number.scalar == Scalar::Bool) return "np." + text + "_";
  return fmt::format("np.{}{}", name_of(number.scalar), text[0] == '(' ? text : "(" + text + ")");
}

std::string python_format(const Shown& number, std::string_view specification) {
  // NumPy's scalars become Python's own first, so a float32 shows all of its double's digits.
  return format_number(number, Scalar::Float64, specification);
}

std::string python_format(std::string_view text, std::string_view specification) {
  const FormatSpec spec(specification);
  if (spec.type != 0 && spec.type != 's') refuse_type(spec, "str");
  if (spec.sign != 0 || spec.alternate || spec.no_negative_zero || spec.grouping != 0 ||
      spec.align == '=') {
    throw Error(fmt::format("Invalid format specifier '{}' for a string", specification));
  }
  std::size_t end = spec.precision < 0 ? text.size() : 0;
  for (int i = 0; i < spec.precision && end < text.size(); ++i) {
    end += first_char(text.substr(end)).size;
  }
  return pad(spec, '<', "", std::string(text.substr(0, end)));
}

}  // namespace clyth::ir
