// Formats that are strings with fields in them: Python's `%` and `str.format`, and C's `printf`.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/text.hpp"
#include "frontend/library/native.hpp"

namespace clyth::frontend {
namespace {

constexpr std::string_view kDigits = "0123456789";

/// `%[flags][width][.precision][vN][length]type`
struct Conversion {
  std::string flags;
  std::string width;
  std::string precision;  ///< With its point.
  std::string lanes;
  std::string length;
  char type = 0;
  Span span;

  [[nodiscard]] bool has(char flag) const { return flags.find(flag) != std::string::npos; }
  [[nodiscard]] bool is_one_of(std::string_view types) const {
    return types.find(type) != std::string_view::npos;
  }
  /// Python's specification for a string or a character.
  [[nodiscard]] std::string as_padding() const { return (has('-') ? "<" : ">") + width; }
  [[noreturn]] void refuse(const Value& value) const {
    fail(span, fmt::format("this conversion, %{}, cannot show {}", type, describe(value)));
  }
};

std::string take_all(std::string_view& text, std::string_view set) {
  std::string taken(text.substr(0, text.find_first_not_of(set)));
  text.remove_prefix(taken.size());
  return taken;
}

Conversion take_conversion(std::string_view& text, Span span) {
  const auto skip = [&](char c) {
    const bool is_there = text.starts_with(c);
    if (is_there) text.remove_prefix(1);
    return is_there;
  };
  Conversion conversion{.flags = take_all(text, "-+ #0"), .width = take_all(text, kDigits)};
  if (skip('.')) {
    const std::string digits = take_all(text, kDigits);
    conversion.precision = "." + (digits.empty() ? "0" : digits);
  }
  if (skip('v')) conversion.lanes = take_all(text, kDigits);
  conversion.length = take_all(text, "hl");
  constexpr std::size_t kMostDigits = 4;
  if (text.empty() || std::string_view("diouxXfFeEgGaAcsr").find(text[0]) == std::string::npos ||
      conversion.width.size() > kMostDigits || conversion.precision.size() > kMostDigits + 1) {
    fail(span, "this format has a conversion that kernels lack",
         "write %% for a percent sign, and widths as numbers of up to four digits");
  }
  conversion.type = text[0];
  conversion.span = span;
  text.remove_prefix(1);
  return conversion;
}

Message expand(const Operand& format, std::span<const Operand> values,
               ir::Callback<Message(const Conversion&, const Operand&)> convert) {
  Message message;
  std::string_view rest = format.value.text();
  for (std::size_t at = rest.find('%'); at != std::string_view::npos; at = rest.find('%')) {
    const bool is_escape = rest.substr(at).starts_with("%%");
    message += Message(std::string(rest.substr(0, at + (is_escape ? 1 : 0))));
    rest.remove_prefix(at + (is_escape ? 2 : 1));
    if (is_escape) continue;
    const Conversion conversion = take_conversion(rest, format.span);
    if (values.empty()) fail(format.span, "there are not enough arguments for this format");
    message += convert(conversion, values.front());
    values = values.subspan(1);
  }
  if (!values.empty()) fail(values.front().span, "the format has no conversion for this argument");
  return message += Message(std::string(rest));
}

Message convert_as_python(Context& ctx, const Conversion& c, Operand x) {
  if (c.is_one_of("sra")) return show(ctx, x, c.type, c.as_padding() + c.precision);
  if (c.type == 'c') {
    return show(ctx, x, 0, c.as_padding() + (x.value.is(Kind::String) ? "" : "c"));
  }
  if (!x.value.is_scalar() || !c.lanes.empty()) c.refuse(x.value);
  const bool is_decimal = c.is_one_of("diu");
  if (is_decimal && is_float(scalar_type(ctx, x.value).scalar)) {
    x.value = construct(ctx, {{Scalar::Int64}, true}, {x}, x.span);
  }
  return show(ctx, x, 0,
              fmt::format("{}{}{}{}{}{}{}", c.has('-') ? "<" : "",
                          c.has('+')   ? "+"
                          : c.has(' ') ? " "
                                       : "",
                          c.has('#') ? "#" : "", c.has('0') && !c.has('-') ? "0" : "", c.width,
                          c.precision, is_decimal ? 'd' : c.type));
}

Message convert_lane(Context& ctx, const Conversion& c, const Operand& x) {
  const Scalar own = held_type(ctx, x.value)->scalar();
  const bool wants_float = c.is_one_of("fFeEgGaA");
  if (is_complex(own) || wants_float != is_float(own)) c.refuse(x.value);
  ExprPtr value = cast(ctx, x, ir::number_type(own), Cast::Explicit);
  if (!wants_float) {
    // With no length, C would cut a Python int to 32 bits.
    const int size = c.type == 'c' || c.length == "hh" ? 1
                     : c.length == "h"                 ? 2
                     : c.length == "hl"                ? 4
                     : c.length == "l"                 ? 8
                                                       : std::max(size_of(own), 4);
    const bool is_signed = c.is_one_of("dic");
    value = ir::convert(ir::convert(value, ir::integer_type(size, is_signed)),
                        ir::integer_type(std::max(size, 4), is_signed));
  }
  const bool is_long = !wants_float && size_of(value->type->scalar()) == 8;
  return show_number(
      ctx, {Value::number(std::move(value), false), x.span},
      {ir::Text::Part::Kind::Printf,
       fmt::format("%{}{}{}{}{}", c.flags, c.width, c.precision, is_long ? "l" : "", c.type)});
}

Message convert_as_c(Context& ctx, const Conversion& c, const Operand& x) {
  if (c.type == 's' && x.value.is(Kind::String))
    return show(ctx, x, 0, c.as_padding() + c.precision);
  if (c.is_one_of("sr") || !x.value.is_numeric()) c.refuse(x.value);
  const int lanes = held_type(ctx, x.value)->lanes();
  if (c.lanes != (lanes == 1 ? "" : std::to_string(lanes))) {
    fail(x.span, fmt::format("the conversion for this {} has the wrong lanes", describe(x.value)),
         lanes == 1 ? "leave out the v" : fmt::format("write %v{}{}", lanes, c.type));
  }
  if (lanes == 1) return convert_lane(ctx, c, x);
  Message message;
  for (const Value& lane : items_of(ctx, x)) {
    if (!message.text.parts.empty()) message += Message(",");
    message += convert_lane(ctx, c, {lane, x.span});
  }
  return message;
}

/// The argument that a field such as `{}`, `{1}` or `{name}` stands for.
const Operand& find_field(const Arguments& arguments, std::string_view name, std::size_t& next,
                          Span span) {
  for (const auto& [keyword, operand] : arguments.keywords) {
    if (keyword == name) return operand;
  }
  for (std::size_t i = 0; i < arguments.positional.size(); ++i) {
    if (name.empty() ? i == next : name == std::to_string(i)) {
      next = name.empty() ? next + 1 : kAnyNumber;  // the two kinds of numbering do not mix
      return arguments.positional[i];
    }
  }
  fail(span, fmt::format("format() has no argument for the field '{{{}}}'", name),
       "use an f-string");
}

}  // namespace

Message percent_format(Context& ctx, const Operand& format, const Operand& values) {
  std::vector<Operand> operands;
  for (const Value& item :
       values.value.is(Kind::Tuple) ? values.value.items() : std::span(&values.value, 1)) {
    operands.push_back({item, values.span});
  }
  return expand(format, operands, [&](const Conversion& c, const Operand& x) {
    return convert_as_python(ctx, c, x);
  });
}

Message printf_format(Context& ctx, const Operand& format, std::span<const Operand> values) {
  if (!format.value.is(Kind::String)) {
    fail(format.span, fmt::format("a format is a string, and this is {}", describe(format.value)));
  }
  return expand(format, values,
                [&](const Conversion& c, const Operand& x) { return convert_as_c(ctx, c, x); });
}

Message brace_format(Context& ctx, const Operand& format, const Arguments& arguments) {
  Message message;
  std::size_t next = 0;
  std::string_view rest = format.value.text();
  for (auto at = rest.find_first_of("{}"); at != std::string::npos; at = rest.find_first_of("{}")) {
    const bool is_escape = at + 1 < rest.size() && rest[at + 1] == rest[at];
    const std::size_t end = is_escape ? at + 1 : rest.find_first_of("{}", at + 1);
    if (!is_escape && (rest[at] != '{' || end == std::string::npos || rest[end] != '}')) {
      fail(format.span, "this format has unmatched or nested braces", "use an f-string");
    }
    message += Message(std::string(rest.substr(0, at + (is_escape ? 1 : 0))));
    const std::string_view field = rest.substr(at + 1, end - at - 1);
    rest.remove_prefix(end + 1);
    if (is_escape) continue;
    const std::size_t colon = std::min(field.find(':'), field.size());
    std::string_view name = field.substr(0, colon);
    char conversion = 0;
    if (name.ends_with("!s") || name.ends_with("!r") || name.ends_with("!a")) {
      conversion = name.back();
      name.remove_suffix(2);
    }
    message += show(ctx, find_field(arguments, name, next, format.span), conversion,
                    std::string(field.substr(std::min(colon + 1, field.size()))));
  }
  return message += Message(std::string(rest));
}

}  // namespace clyth::frontend
