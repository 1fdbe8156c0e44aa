#include "frontend/check/messages.hpp"

#include <fmt/core.h>

#include "frontend/check/objects.hpp"
#include "frontend/check/specializer.hpp"
#include "frontend/check/text.hpp"
#include "frontend/library/library.hpp"
#include "ir/linkage.hpp"

namespace clyth::frontend {
namespace {

std::vector<Message> show_all(Context& ctx, ast::Exprs nodes, char conversion) {
  std::vector<Message> messages;
  for (const ast::Expr* const& node : nodes) {
    if (node->kind != ast::Kind::Starred) {
      messages.push_back(show(ctx, *node, conversion));
      continue;
    }
    for (const Operand& item : evaluate_all(ctx, {&node, 1})) {
      messages.push_back(show(ctx, item, conversion));
    }
  }
  return messages;
}

Message join(const std::vector<Message>& messages, const Message& separator) {
  Message joined;
  for (const Message& message : messages) {
    if (&message != messages.data()) joined += separator;
    joined += message;
  }
  return joined;
}

[[noreturn]] void raise_exception(Context& ctx, std::string name, ast::Exprs arguments, Span span) {
  // An exception with several arguments shows them as a tuple.
  const bool is_tuple = arguments.size() > 1;
  Message message(is_tuple ? "(" : "");
  message += join(show_all(ctx, arguments, is_tuple ? 'r' : 's'), Message(", "));
  message += Message(is_tuple ? ")" : "");
  ir::Fault fault{std::move(name), message.text.outline().pieces, span};
  fault.text = std::make_shared<const ir::Text>(std::move(message.text));
  raise(ctx, std::move(fault), std::move(message.values));
}

/// The name of a class of the user's, or "" if it is no exception.
std::string_view own_exception_name(const Operand& type) {
  const ClassPtr& own = type.value.cls();
  if (own->exception.empty()) return {};
  for (const char* method : {"__init__", "__new__", "__str__"}) {
    if (!find_member(own, method)) continue;
    outside_subset(type.span, fmt::format("an exception that defines '{}'", method),
                   "give its message as the argument");
  }
  return own->name;
}

/// `sep` or `end`, for which None means the default.
void set_option(Context& ctx, const ast::Keyword& keyword, Message& option) {
  const auto* singleton = keyword.value->as<ast::Singleton>();
  if (singleton != nullptr && singleton->value == ast::SingletonValue::None) return;
  option = show_string(ctx, *keyword.value);
}

void check_print(Context& ctx, const ast::Call& node) {
  const Override in_index(ctx.in_index, false);
  const std::vector<Message> items = show_all(ctx, node.args, 's');
  Message separator(" ");
  Message end("\n");
  for (const ast::Keyword& keyword : node.keywords) {
    if (keyword.name == "sep" || keyword.name == "end") {
      set_option(ctx, keyword, keyword.name == "sep" ? separator : end);
    } else if (keyword.name == "flush") {
      evaluate(ctx, *keyword.value);  // a launch flushes all that it prints
    } else {
      fail(keyword.span, fmt::format("print() takes no argument '{}' in kernels", keyword.name),
           "it has sep, end and flush, and writes to standard output");
    }
  }
  emit_print(ctx, join(items, separator) += end, node.span);
}

/// Emulation prints anything that Python can. What the compiler understands still counts, since
/// the ids and indices in it decide the launch's size.
void check_print_if_possible(Context& ctx, const ast::Call& node) {
  const Locals locals = ctx.locals;
  const std::size_t slots = ctx.slots.size();
  const Override calls(ctx.specializer.calls, ctx.specializer.calls);
  const std::size_t start = ctx.out->size();
  try {
    check_print(ctx, node);
  } catch (const CompileError&) {
    ctx.out->resize(start);
    ctx.locals = locals;
    ctx.slots.resize(slots);
    ctx.reachable = true;
  }
}

}  // namespace

void check_raise(Context& ctx, const ast::Raise& node) {
  if (node.exception == nullptr) fail(node.span, "there is no exception to raise again");
  const auto* with_message = node.exception->as<ast::Call>();
  const ast::Expr& type = with_message != nullptr ? *with_message->func : *node.exception;
  const Operand exception = operand(ctx, type);
  check_usable(exception);
  const std::string_view name = exception.value.is(Kind::Class) ? own_exception_name(exception)
                                                                : exception_name(exception.value);
  if (name.empty()) {
    fail(type.span, fmt::format("cannot raise {}", describe(exception.value)),
         "raise one of Python's exceptions, such as ValueError, or a subclass of one");
  }
  if (with_message != nullptr && !with_message->keywords.empty()) {
    fail(with_message->keywords[0].span, fmt::format("{}() takes no keyword arguments", name));
  }
  raise_exception(ctx, std::string(name),
                  with_message != nullptr ? with_message->args : ast::Exprs(), node.span);
}

void check_assert(Context& ctx, const ast::Assert& node) {
  const ExprPtr test = condition(ctx, *node.test);
  if (!ctx.specializer.settings.asserts) return;
  const ast::Exprs message(&node.message, node.message != nullptr ? 1 : 0);
  choose(
      ctx, test, [] { return Value(); },
      [&]() -> Value { raise_exception(ctx, "AssertionError", message, node.span); }, node.span);
}

void emit_print(Context& ctx, Message message, Span span) {
  // What a module prints while it is imported is no part of a kernel.
  if (ctx.evaluating()) return;
  const ExprPtr call = ir::external("print", ir::void_type(), std::move(message.values));
  emit(ctx, ir::Invoke{{}, ir::linked(call, {.output = std::move(message.text), .span = span})},
       span);
}

Value evaluate_print(Context& ctx, const Operand& /*callee*/, const ast::Call& node) {
  if (ctx.specializer.settings.skips_debugging || ctx.evaluating()) {
    check_print_if_possible(ctx, node);
  } else {
    check_print(ctx, node);
  }
  return {};
}

Value evaluate_fstring(Context& ctx, const ast::JoinedStr& node) {
  const Message message = show_string(ctx, node);
  if (!message.values.empty()) {
    outside_subset(node.span, "run-time strings",
                   "write the f-string in the print, assert or raise that shows it");
  }
  return Value::of(Kind::String, message.text.render({}));
}

}  // namespace clyth::frontend
