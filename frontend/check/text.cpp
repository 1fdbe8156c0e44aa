#include "frontend/check/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "frontend/check/objects.hpp"
#include "frontend/syntax/repr.hpp"
#include "ir/format.hpp"
#include "ir/utf8.hpp"

namespace clyth::frontend {
namespace {

using Part = ir::Text::Part;

/// Runs some formatting, and refuses what Python would raise for.
std::string formatted(Span span, ir::Callback<std::string()> work) {
  try {
    return work();
  } catch (const Error& error) {
    fail(span, fmt::format("this cannot be formatted: {}", error.what()));
  }
}

Message padded(Message message, const std::string& specification, Span span) {
  if (specification.empty()) return message;
  const std::string known = message.values.empty() ? message.text.render({}) : "";
  std::string text = formatted(span, [&] { return ir::python_format(known, specification); });
  if (message.values.empty()) return Message(std::move(text));
  message.text = {{{.kind = Part::Kind::Padded, .text = specification, .inner = {message.text}}}};
  return message;
}

std::string quoted(const std::string& text, char conversion) {
  if (conversion != 'r' && conversion != 'a') return text;
  std::string shown = ast::repr_text(text);
  if (conversion == 'r') return shown;
  std::string ascii;
  for (std::string_view rest = shown; !rest.empty();) {
    const ir::Utf8Char c = ir::first_char(rest);
    const auto code = static_cast<std::uint32_t>(c.code);
    ascii += code < 0x80      ? std::string(1, rest[0])
             : code < 0x100   ? fmt::format("\\x{:02x}", code)
             : code < 0x10000 ? fmt::format("\\u{:04x}", code)
                              : fmt::format("\\U{:08x}", code);
    rest.remove_prefix(c.size);
  }
  return ascii;
}

/// The name of the built-in `str`, `repr`, `ascii` or `format`, if that is what a call calls.
std::string_view text_function(Context& ctx, const ast::Call& call) {
  const auto* name = call.func->as<ast::Name>();
  if (name == nullptr || call.args.empty() || !call.keywords.empty()) return {};
  const std::string_view id = name->id;
  const bool is_known = id == "str" || id == "repr" || id == "ascii" || id == "format";
  if (!is_known || call.args.size() > (id == "format" ? 2U : 1U)) return {};
  const Value callee = evaluate(ctx, *call.func);
  return callee.is(Kind::Native) && callee.text() == fmt::format("builtins.{}", id) ? id : "";
}

const ast::Expr* format_receiver(const ast::Call& call) {
  const auto* method = call.func->as<ast::Attribute>();
  const bool is_format =
      method != nullptr && method->attr == "format" && method->value->kind == ast::Kind::String;
  return is_format ? method->value : nullptr;
}

/// Whether an expression's form shows that it gives a string.
bool makes_text(Context& ctx, const ast::Expr& node) {
  if (const auto* choice = node.as<ast::IfExp>()) {
    return makes_text(ctx, *choice->body) || makes_text(ctx, *choice->orelse);
  }
  if (const auto* call = node.as<ast::Call>()) {
    return format_receiver(*call) != nullptr || !text_function(ctx, *call).empty();
  }
  if (const auto* operation = node.as<ast::BinOp>()) {
    const Step step(node.span);
    using enum ast::Operator;
    if (operation->op == Add) {
      return makes_text(ctx, *operation->right) || makes_text(ctx, *operation->left);
    }
    return (operation->op == Mod || operation->op == Mult) &&
           operation->left->kind == ast::Kind::String;
  }
  return node.kind == ast::Kind::JoinedStr || node.kind == ast::Kind::String;
}

std::string specification_of(Context& ctx, const ast::Expr* node) {
  if (node == nullptr) return {};
  return constant_text(show_string(ctx, *node), node->span, "a format specification");
}

Message operate(Context& ctx, const ast::BinOp& node) {
  if (node.op == ast::Operator::Add) {
    Message sum = show_string(ctx, *node.left);
    return sum += show_string(ctx, *node.right);
  }
  const Operand left = operand(ctx, *node.left);
  const Operand right = operand(ctx, *node.right);
  if (node.op == ast::Operator::Mod) return percent_format(ctx, left, right);
  Message repeated;
  for (auto n = to_constant_index(ctx, right, "a string's repetitions"); n > 0; --n) {
    const Step step(node.span);
    repeated += Message(left.value.text());
  }
  return repeated;
}

Message call_for_text(Context& ctx, const ast::Call& node) {
  if (const ast::Expr* receiver = format_receiver(node)) {
    const Operand format = operand(ctx, *receiver);
    Arguments arguments{evaluate_all(ctx, node.args), {}, node.span};
    for (const ast::Keyword& keyword : node.keywords) {
      arguments.keywords.push_back({std::string(keyword.name), operand(ctx, *keyword.value)});
    }
    return brace_format(ctx, format, arguments);
  }
  const std::string_view name = text_function(ctx, node);
  if (name != "format") return show(ctx, *node.args[0], name[0]);
  return show(ctx, *node.args[0], 0,
              specification_of(ctx, node.args.size() > 1 ? node.args[1] : nullptr));
}

/// For an expression that `makes_text`.
Message make_text(Context& ctx, const ast::Expr& node) {
  const Step step(node.span);
  if (const auto* choice = node.as<ast::IfExp>()) {
    return choose_message(
        ctx, condition(ctx, *choice->test), [&] { return show_string(ctx, *choice->body); },
        [&] { return show_string(ctx, *choice->orelse); }, node.span);
  }
  if (const auto* operation = node.as<ast::BinOp>()) return operate(ctx, *operation);
  if (const auto* call = node.as<ast::Call>()) return call_for_text(ctx, *call);
  const auto* joined = node.as<ast::JoinedStr>();
  if (joined == nullptr) return Message(evaluate(ctx, node).text());
  Message message;
  for (const ast::Expr* part : joined->values) {
    const auto* field = part->as<ast::FormattedValue>();
    message += field == nullptr ? make_text(ctx, *part)
                                : show(ctx, *field->value, field->conversion,
                                       specification_of(ctx, field->format_spec));
  }
  return message;
}

}  // namespace

Message& Message::operator+=(const Message& more) {
  for (const Part& part : more.text.parts) {
    count_work(1 + part.text.size());
    text.append(part);
  }
  values.insert(values.end(), more.values.begin(), more.values.end());
  return *this;
}

Message choose_message(Context& ctx, const ExprPtr& test, ir::Callback<Message()> if_true,
                       ir::Callback<Message()> if_false, Span span) {
  if (test->is_constant()) return test->value.integer != 0 ? if_true() : if_false();
  Message result;
  result.values.push_back(keep(ctx, test));
  Part choice{.kind = Part::Kind::Choice, .inner = std::vector<ir::Text>(2)};
  std::array<std::vector<ExprPtr>, 2> values;
  ir::Body zeros;
  const auto take = [&](std::size_t which, ir::Callback<Message()> make) {
    Message message = make();
    choice.inner[which] = std::move(message.text);
    for (const ExprPtr& value : message.values) {
      const ir::VarId id =
          ctx.function.add_variable("shown", value->type, ir::Variable::Role::Named);
      zeros.push_back({ir::Assign{id, ir::constant(value->type, 0)}, span});
      emit(ctx, ir::Assign{id, value});
      values[which].push_back(ctx.function.read(id));
    }
    return Value();
  };
  const auto start = std::ssize(*ctx.out);
  choose(
      ctx, result.values[0], [&] { return take(1, if_true); }, [&] { return take(0, if_false); },
      span);
  ctx.out->insert(ctx.out->begin() + start, zeros.begin(), zeros.end());
  for (const auto& some : values)
    result.values.insert(result.values.end(), some.begin(), some.end());
  result.text.append(std::move(choice));
  return result;
}

Message show_number(Context& ctx, const Operand& number, Part part) {
  const Value& value = number.value;
  if (value.is(Kind::BigInt)) {
    const ir::Shown big{Scalar::Int64, true, *value.constant_integer()};
    return Message(formatted(number.span, [&] { return ir::python_format(big, part.text); }));
  }
  part.scalar = value.expr->type->scalar();
  part.weak = value.weak;
  Message message;
  if (is_complex(part.scalar)) {
    message.values = {ir::part(ir::Op::Real, value.expr), ir::part(ir::Op::Imag, value.expr)};
  } else {
    const bool is_half = part.scalar == Scalar::Float16;
    message.values = {is_half ? ir::convert(value.expr, Scalar::Float32) : value.expr};
  }
  const bool is_character = part.kind == Part::Kind::Format && part.text.ends_with('c');
  message.text.append(std::move(part));

  // Zeros stand in for run-time values, to find what is wrong with the specification.
  std::vector<std::int64_t> words;
  for (ExprPtr& scalar : message.values) {
    words.push_back(scalar->is_constant() ? ir::as_word(scalar)->value.integer : 0);
    scalar = keep(ctx, scalar);
  }
  std::string text = formatted(number.span, [&] { return message.text.render(words); });
  if (std::ranges::all_of(message.values, &ir::Expr::is_constant)) return Message(std::move(text));
  if (is_character) {
    // The host must be able to format it even if the kernel is not checked.
    const ExprPtr code = ir::as_word(message.values[0]);
    const ExprPtr is_valid =
        ir::binary(ir::Op::Below, code, ir::index_constant(ir::kLastCharacter + 1));
    require(ctx, is_valid, number.span, "OverflowError", "%c arg not in range(0x110000)");
    message.values[0] = ir::select(is_valid, code, ir::index_constant('?'));
  }
  return message;
}

Message show(Context& ctx, const Operand& operand, char conversion,
             const std::string& specification) {
  const Step step(operand.span);
  const Value& value = operand.value;
  if (value.is(Kind::Union)) {
    return show_union(ctx, operand, [&](const Operand& item) {
      return show(ctx, item, conversion, specification);
    });
  }
  const ClassPtr type = class_of(value);
  if (const auto method = conversion == 0 ? find_method(value, "__format__") : std::nullopt) {
    const Operand given{Value::of(Kind::String, specification), operand.span};
    return show(ctx, {call(ctx, *method, {given}, operand.span), operand.span}, 's');
  }
  if (type && type->is_int && conversion == 0 && !find_member(type, "__str__")) {
    return show(ctx, {value.items()[0], operand.span}, 0, specification);
  }
  if (value.is(Kind::String)) {
    return padded(Message(quoted(value.text(), conversion)), specification, operand.span);
  }
  if (value.is_scalar()) {
    if (conversion == 0) return show_number(ctx, operand, {Part::Kind::Format, specification});
    const auto kind = conversion == 's' ? Part::Kind::Str : Part::Kind::Repr;
    return padded(show_number(ctx, operand, {kind}), specification, operand.span);
  }
  if (conversion == 0 && !specification.empty() && !(type && type->form == Class::Form::Enum)) {
    fail(operand.span, fmt::format("{} takes no format specification", describe(value)),
         "format its numbers one by one, or pad the whole with !s");
  }
  return padded(show_object(ctx, operand, conversion == 0 ? 's' : conversion), specification,
                operand.span);
}

Message show(Context& ctx, const ast::Expr& node, char conversion,
             const std::string& specification) {
  if (!makes_text(ctx, node)) return show(ctx, operand(ctx, node), conversion, specification);
  if (const auto* choice = node.as<ast::IfExp>()) {
    const Step step(node.span);
    return choose_message(
        ctx, condition(ctx, *choice->test),
        [&] { return show(ctx, *choice->body, conversion, specification); },
        [&] { return show(ctx, *choice->orelse, conversion, specification); }, node.span);
  }
  Message message = make_text(ctx, node);
  if (conversion == 'r' || conversion == 'a') {
    message = Message(quoted(constant_text(message, node.span, "a string in quotes"), conversion));
  }
  return padded(std::move(message), specification, node.span);
}

Message show_string(Context& ctx, const ast::Expr& node) {
  if (makes_text(ctx, node)) return make_text(ctx, node);
  const auto text_of = [&](const Operand& string) {
    if (!string.value.is(Kind::String)) {
      fail(node.span, fmt::format("expected a string, and this is {}", describe(string.value)),
           "use an f-string");
    }
    return Message(string.value.text());
  };
  const Operand value = operand(ctx, node);
  return value.value.is(Kind::Union) ? show_union(ctx, value, text_of) : text_of(value);
}

std::string constant_text(const Message& message, Span span, std::string_view role) {
  if (!message.values.empty()) {
    fail(span, fmt::format("{} must be known at compile time", role),
         "use a literal, a global or a const parameter");
  }
  return message.text.render({});
}

}  // namespace clyth::frontend
