// List comprehensions, which are unrolled, and generator expressions, which stand for functions.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/check/arrays.hpp"
#include "frontend/check/generators.hpp"
#include "frontend/check/specializer.hpp"

namespace clyth::frontend {
namespace {

void bind_target(Context& ctx, const ast::Expr& target, const Operand& value) {
  if (const auto* name = target.as<ast::Name>()) {
    Value kept = keep(ctx, settle(ctx, value.value, value.span), std::string(name->id));
    ctx.frame->comprehension.emplace_back(name->id, std::move(kept));
  } else if (const auto* starred = target.as<ast::Starred>()) {
    bind_target(ctx, *starred->value, value);
  } else if (target.kind == ast::Kind::Tuple || target.kind == ast::Kind::List) {
    const auto* tuple = target.as<ast::Tuple>();
    const ast::Exprs targets = tuple != nullptr ? tuple->elements : target.to<ast::List>().elements;
    const std::vector<Value> items = unpack(ctx, targets, value);
    for (std::size_t i = 0; i < items.size(); ++i)
      bind_target(ctx, *targets[i], {items[i], value.span});
  } else {
    fail(target.span, "a comprehension's target must be a name or a tuple of names");
  }
}

/// In Python they would all see the variable's last value.
void refuse_late_captures(Context& ctx, const Value& item, std::size_t outer_names, Span span) {
  if (!item.has(Kind::Function)) return;
  const auto own = std::span(ctx.frame->comprehension).subspan(outer_names);
  walk(item, [&](const Value& part) {
    if (!part.is(Kind::Function) || !part.closure().open) return;
    const Closure& closure = part.closure();
    for (const ast::Identifier name :
         closure.wanted.empty() ? ctx.specializer.scope_of(*closure.node).free : closure.wanted) {
      if (std::ranges::count(own, name, &std::pair<ast::Identifier, Value>::first) == 0) continue;
      fail(span,
           fmt::format("this captures the comprehension's variable '{}', and outlives it", name),
           fmt::format("bind it as a default: lambda ..., {0}={0}: ...", name));
    }
  });
}

void run_clauses(Context& ctx, const ast::Expr& element,
                 std::span<const ast::Comprehension> clauses, std::size_t outer_names,
                 std::vector<Value>& items) {
  const Step step(element.span);
  if (clauses.empty()) {
    Value item = settle(ctx, evaluate(ctx, element), element.span);
    refuse_late_captures(ctx, item, outer_names, element.span);
    // Outside a function, nothing would close it later.
    if (ctx.frame->scope == nullptr && outer_names == 0) item = close_over(ctx, item, element.span);
    items.push_back(std::move(item));
    return check_item_count(items.size(), element.span);
  }
  const ast::Comprehension& clause = clauses.front();
  const auto passes = [&] {
    return std::ranges::all_of(clause.ifs, [&](const ast::Expr* filter) {
      const ExprPtr test = condition(ctx, *filter);
      if (!test->is_constant()) {
        fail(filter->span, "a comprehension's length must be known at compile time",
             "use a 'for' loop with an 'if' in it, or a generator expression");
      }
      return test->value.integer != 0;
    });
  };
  Operand iterable = to_iterable(ctx, operand(ctx, *clause.iter));
  if (iterable.value.is(Kind::Generator) || iterable.value.is(Kind::Union)) {
    iterable.value = Value::of(Kind::Tuple, items_of(ctx, iterable));
  }
  spend(ctx, iterable);
  if (iterable.value.is(Kind::Iterator)) iterable.value.id = 0;
  iterable.value = keep(ctx, settle_if_possible(ctx, iterable));
  const std::int64_t length = fixed_length(ctx, iterable);
  for (std::int64_t i = 0; i < length; ++i) {
    const Value item = item_at(ctx, refresh(ctx, iterable), ir::index_constant(i));
    const Override outer(ctx.frame->comprehension, ctx.frame->comprehension);
    bind_target(ctx, *clause.target, {item, iterable.span});
    if (passes()) run_clauses(ctx, element, clauses.subspan(1), outer_names, items);
  }
}

/// Writes `def <genexpr>(items): for x in items: if test: yield element`.
class Desugarer {
 public:
  explicit Desugarer(std::pmr::memory_resource& arena) : allocator_(&arena) {}

  const ast::FunctionDef* function(Span span, const ast::Expr& element,
                                   std::span<const ast::Comprehension> clauses) {
    constexpr ast::Identifier kItems = ".items";
    auto* result = make<ast::Yield>(element.span);
    result->value = &element;
    auto* statement = make<ast::ExprStmt>(element.span);
    statement->value = result;
    const ast::Stmt* body = statement;
    for (auto clause = clauses.rbegin(); clause != clauses.rend(); ++clause) {
      for (auto test = clause->ifs.rbegin(); test != clause->ifs.rend(); ++test) {
        auto* branch = make<ast::If>((*test)->span);
        branch->test = *test;
        branch->body = one(body);
        body = branch;
      }
      auto* loop = make<ast::For>(clause->iter->span);
      loop->target = clause->target;
      loop->iter = clause->iter;
      loop->is_async = clause->is_async;
      loop->body = one(body);
      if (&*clause == clauses.data()) {
        auto* name = make<ast::Name>(clause->iter->span);
        name->id = kItems;
        loop->iter = name;
      }
      body = loop;
    }
    auto* def = make<ast::FunctionDef>(span);
    def->name = kExpressionName;
    def->name_span = span;
    def->parameters = one(ast::Parameter{ast::Parameter::Form::Normal, kItems, span});
    def->body = one(body);
    return def;
  }

 private:
  template <class Node>
  Node* make(Span span) {
    auto* node = allocator_.new_object<Node>();
    node->kind = Node::kKind;
    node->span = span;
    return node;
  }

  template <class T>
  std::span<const T> one(T value) {
    return {allocator_.new_object<T>(value), 1};
  }

  std::pmr::polymorphic_allocator<> allocator_;
};

bool mentions(const ast::Node& node, ast::Identifier name, const ast::Node& except) {
  if (&node == &except) return false;
  if (const auto* variable = node.as<ast::Name>()) return variable->id == name;
  bool found = false;
  if (const auto* def = node.as<ast::FunctionDef>()) found = def->name == name;
  if (const auto* def = node.as<ast::ClassDef>()) found = def->name == name;
  ast::for_each_child(
      node, [&](const ast::Node& child) { found = found || mentions(child, name, except); });
  return found;
}

/// In Python, `:=` in a generator expression binds a variable of the function around it. One that
/// nothing else in that function can see may as well be the generator's own.
bool is_private_to(const ast::Expr& expression, ast::Identifier name, const Frame& frame) {
  if (frame.scope == nullptr) return false;
  const auto* def = frame.node->as<ast::FunctionDef>();
  const auto parameters =
      def != nullptr ? def->parameters : frame.node->to<ast::Lambda>().parameters;
  return frame.scope->find(name) >= std::ssize(parameters) &&
         !mentions(*frame.node, name, expression);
}

}  // namespace

Value comprehend(Context& ctx, const ast::ListComp& node) {
  std::vector<Value> items;
  run_clauses(ctx, *node.element, node.generators, ctx.frame->comprehension.size(), items);
  return fresh(refresh(ctx, Value::of(Kind::List, std::move(items)), node.span));
}

Value generator_expression(Context& ctx, const ast::Expr& node) {
  const auto* list = node.as<ast::ListComp>();
  const ast::Expr& element =
      list != nullptr ? *list->element : *node.to<ast::GeneratorExp>().element;
  const auto clauses = list != nullptr ? list->generators : node.to<ast::GeneratorExp>().generators;
  const ast::FunctionDef*& def = ctx.specializer.expressions[&node];
  if (def == nullptr) def = Desugarer(ctx.specializer.arena).function(node.span, element, clauses);
  const ast::Scope& scope = ctx.specializer.scope_of(*def);
  for (std::size_t i = 0; i < scope.locals.size(); ++i) {
    if (scope.walrus_targets[i] && !is_private_to(node, scope.locals[i], *ctx.frame)) {
      outside_subset(
          node.span,
          fmt::format("':=' in a generator expression, when '{}' is also used outside it",
                      scope.locals[i]),
          "give it a name of its own, or write a 'for' loop");
    }
  }
  const Operand first = operand(ctx, *clauses[0].iter);
  return make_generator(define_function(ctx, *def),
                        {settle_if_possible(ctx, to_iterable(ctx, first))});
}

}  // namespace clyth::frontend
