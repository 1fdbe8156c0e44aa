// NumPy's text for an array, with its default options. Every number takes the same width, and
// floats share a notation.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "ir/evaluate.hpp"
#include "ir/format.hpp"

namespace clyth::ir {
namespace {

constexpr std::size_t kLineWidth = 75;
constexpr std::size_t kPrecision = 8;

bool needs_exponents(std::span<const Shown> numbers) {
  const Scalar scalar = numbers[0].scalar;
  const auto rounded = [&](double x) {
    return convert_number(Number::python_float(x), scalar).real;
  };
  double least = INFINITY;
  double most = 0;
  for (const Shown& number : numbers) {
    if (!std::isfinite(number.first) || number.first == 0) continue;
    least = std::min(least, std::fabs(number.first));
    most = std::max(most, std::fabs(number.first));
  }
  const double limit = scalar == Scalar::Float16 ? 1e3 : scalar == Scalar::Float32 ? 1e6 : 1e8;
  return most >= limit || least < rounded(1e-4) || rounded(most / least) > 1000;
}

/// A finite float, cut at its point and its 'e'.
struct Digits {
  std::string whole;
  std::string fraction;
  std::string exponent;

  explicit Digits(const std::string& text) {
    const std::size_t e = std::min(text.find('e'), text.size());
    const std::size_t point = std::min(text.find('.'), e);
    whole = text.substr(0, point);
    if (point < e) fraction = text.substr(point + 1, e - point - 1);
    if (e < text.size()) exponent = text.substr(e + 1);
  }
};

Digits rounded_digits(const Shown& number, bool has_exponent, std::size_t precision) {
  return Digits(python_format(number, fmt::format(".{}{}", precision, has_exponent ? 'e' : 'f')));
}

std::vector<std::string> float_words(std::span<const Shown> numbers) {
  const bool has_exponents = needs_exponents(numbers);
  std::vector<Digits> all;
  std::size_t left = 0;
  std::size_t right = 0;
  std::size_t exponent = 0;
  for (const Shown& number : numbers) {
    if (!std::isfinite(number.first)) continue;
    Digits& digits = all.emplace_back(shortest_text(number, has_exponents));
    if (digits.fraction.size() > kPrecision)
      digits = rounded_digits(number, has_exponents, kPrecision);
    digits.fraction.erase(digits.fraction.find_last_not_of('0') + 1);
    left = std::max(left, digits.whole.size());
    right = std::max(right, digits.fraction.size());
    exponent = std::max(exponent, digits.exponent.size());
  }
  std::vector<std::string> words;
  auto digits = all.begin();
  for (const Shown& number : numbers) {
    if (!std::isfinite(number.first)) {
      words.push_back(python_str(number));
      continue;
    }
    if (has_exponents && digits->fraction.size() < right)
      *digits = rounded_digits(number, true, right);
    words.push_back(fmt::format("{:>{}}.{:<{}}", digits->whole, left, digits->fraction, right));
    if (has_exponents) {
      words.back() +=
          fmt::format("e{}{:0>{}}", digits->exponent[0], digits->exponent.substr(1), exponent - 1);
    }
    ++digits;
  }
  return words;
}

std::vector<std::string> words_of(std::span<const Shown> numbers) {
  std::vector<std::string> words;
  if (is_float(numbers[0].scalar)) {
    words = float_words(numbers);
  } else {
    for (const Shown& number : numbers) words.push_back(python_str(number));
  }
  std::size_t width = numbers[0].scalar == Scalar::Bool ? std::string_view("False").size() : 0;
  for (const std::string& word : words) width = std::max(width, word.size());
  for (std::string& word : words) word.insert(0, width - word.size(), ' ');
  return words;
}

/// `indent` is the column after the opening bracket, and `limit` the one after the closing one.
std::string lay_out(std::span<const std::string> words, std::span<const std::int64_t> shape,
                    std::string_view comma, std::size_t indent, std::size_t limit) {
  const std::size_t step = words.size() / shape[0];
  std::string text = "[";
  std::size_t column = indent;
  for (std::size_t first = 0; first < words.size(); first += step) {
    if (first > 0) {
      text += comma;
      column += comma.size() + 1;
      const bool wraps = shape.size() > 1 || column + words[first].size() >= limit;
      if (wraps) {
        text.erase(text.find_last_not_of(' ') + 1);
        text.append(std::max<std::size_t>(shape.size() - 1, 1), '\n');
        column = indent;
      }
      text.append(wraps ? indent : 1, ' ');
    }
    column += words[first].size();
    text += shape.size() == 1 ? words[first]
                              : lay_out(words.subspan(first, step), shape.subspan(1), comma,
                                        indent + 1, limit - 1);
  }
  return text + ']';
}

}  // namespace

std::string array_str(std::span<const Shown> numbers, std::span<const std::int64_t> shape) {
  return lay_out(words_of(numbers), shape, "", 1, kLineWidth);
}

std::string array_repr(std::span<const Shown> numbers, std::span<const std::int64_t> shape) {
  const std::string opening = "array(";
  const std::string text =
      opening + lay_out(words_of(numbers), shape, ",", opening.size() + 1, kLineWidth - 1);
  const Scalar scalar = numbers[0].scalar;
  if (scalar == Scalar::Bool || scalar == Scalar::Int64 || scalar == Scalar::Float64)
    return text + ')';
  const std::string type = fmt::format("dtype={})", name_of(scalar));
  const std::size_t column = text.size() - (text.rfind('\n') + 1);
  const bool fits = column + 2 + type.size() <= kLineWidth;
  return text + (fits ? ", " : ",\n" + std::string(opening.size(), ' ')) + type;
}

}  // namespace clyth::ir
