// From Python's ways of making text to an ir::Text and the values for its gaps.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "frontend/check/check.hpp"
#include "ir/text.hpp"

namespace clyth::frontend {

struct Message {
  ir::Text text;
  std::vector<ExprPtr> values;

  Message() = default;
  explicit Message(std::string literal) { text.append({.text = std::move(literal)}); }
  Message& operator+=(const Message& more);
};

// text.cpp
/// As the field `{value!conversion:specification}` of an f-string. No conversion is 0.
Message show(Context& ctx, const Operand& operand, char conversion,
             const std::string& specification = {});
/// The same for an expression, which may itself make text at run time.
Message show(Context& ctx, const ast::Expr& node, char conversion,
             const std::string& specification = {});
/// An expression that has to give a string.
Message show_string(Context& ctx, const ast::Expr& node);
/// One of two messages, of which only the one that is taken is evaluated.
Message choose_message(Context& ctx, const ExprPtr& test, ir::Callback<Message()> if_true,
                       ir::Callback<Message()> if_false, Span span);
/// One number, in a part of the given kind.
Message show_number(Context& ctx, const Operand& number, ir::Text::Part part);
/// The text of a message that has no gaps. `role` is what it is for: "a format".
std::string constant_text(const Message& message, Span span, std::string_view role);

// representations.cpp
/// A value that is neither a scalar nor a string. `conversion` is not 0.
Message show_object(Context& ctx, const Operand& operand, char conversion);
/// Whichever item a union holds, of those from `first` on.
Message show_union(Context& ctx, const Operand& choice, ir::Callback<Message(const Operand&)> each,
                   std::size_t first = 0);

// templates.cpp
/// `format % values`
Message percent_format(Context& ctx, const Operand& format, const Operand& values);
/// `format.format(...)`
Message brace_format(Context& ctx, const Operand& format, const Arguments& arguments);
/// What OpenCL's `printf(format, ...)` prints.
Message printf_format(Context& ctx, const Operand& format, std::span<const Operand> values);

// messages.cpp
void emit_print(Context& ctx, Message message, Span span);

}  // namespace clyth::frontend
