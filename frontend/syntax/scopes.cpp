// Which names a function binds, and which it takes from outside.
#include "frontend/syntax/scopes.hpp"

#include <algorithm>
#include <array>
#include <unordered_set>
#include <utility>

#include "frontend/syntax/name_uses.hpp"

namespace clyth::ast {
namespace {

using Use = NameUse::Kind;
using NameSet = std::unordered_set<Identifier>;

std::span<const Parameter> parameters_of(const Node& function) {
  const auto* lambda = function.as<Lambda>();
  return lambda != nullptr ? lambda->parameters : function.to<FunctionDef>().parameters;
}

NameSet declared(const std::vector<NameUse>& uses, Use kind) {
  NameSet names;
  for (const NameUse& use : uses) {
    if (use.kind == kind) names.insert(use.name);
  }
  return names;
}

bool makes_local(const NameUse& use) { return use.changes() || use.kind == Use::Annotate; }

class UseCollector {
 public:
  /// Whether to look for what nested functions and classes capture.
  enum class Bodies : std::uint8_t { Enter, Skip };

  explicit UseCollector(std::vector<NameUse>& uses, Bodies bodies = Bodies::Enter)
      : uses_(uses), bodies_(bodies) {}

  /// Of a FunctionDef, Lambda or ClassDef.
  void walk_body(const Node& node) {
    if (const auto* lambda = node.as<Lambda>()) return walk(lambda->body);
    walk_all(node.kind == Kind::ClassDef ? node.to<ClassDef>().body : node.to<FunctionDef>().body);
  }

  void walk(const Node* node) {
    if (node == nullptr) return;
    if (node->kind <= Kind::BadExpr) return walk_expr(*node);
    if (node->kind <= Kind::BadStmt) return walk_stmt(*node);
    walk_pattern(*node);
  }

  void walk_target(const Expr* target, Use use) {
    if (target == nullptr) return;
    each_target_name(*target, true, [&](const Name& name) {
      if (use == Use::Delete) add(Use::Read, name.id, name);  // `del` needs it bound
      add(use, name.id, name);
    });
  }

  [[nodiscard]] const Expr* first_yield() const { return first_yield_; }

 private:
  template <class Nodes>
  void walk_all(const Nodes& nodes) {
    for (const Node* node : nodes) walk(node);
  }

  void walk_children(const Node& node) {
    for_each_child(node, [this](const Node& child) { walk(&child); });
  }

  template <class Visit>
  void each_target_name(const Expr& target, bool walk_rest, const Visit& visit) {
    if (const auto* name = target.as<Name>()) {
      visit(*name);
    } else if (const auto* starred = target.as<Starred>()) {
      each_target_name(*starred->value, walk_rest, visit);
    } else if (target.kind == Kind::Tuple || target.kind == Kind::List) {
      const Exprs elements =
          target.kind == Kind::Tuple ? target.to<Tuple>().elements : target.to<List>().elements;
      for (const Expr* element : elements) each_target_name(*element, walk_rest, visit);
    } else if (walk_rest) {
      walk(&target);
    }
  }

  void add(Use use, Identifier name, const Node& node) {
    if (name.empty()) return;
    const bool hidden = std::find(hidden_.begin(), hidden_.end(), name) != hidden_.end();
    if (hidden && (use == Use::Read || use == Use::Capture)) return;
    if (use == Use::Read && deferred_) use = Use::Capture;
    if (use == Use::Bind && conditional_) use = Use::MaybeBind;
    uses_.push_back({use, name, &node});
  }

  template <class Nodes>
  void walk_conditionally(const Nodes& nodes) {
    const bool outer = std::exchange(conditional_, true);
    walk_all(nodes);
    conditional_ = outer;
  }

  void walk_expr(const Node& node) {
    switch (node.kind) {
      case Kind::Name: return add(Use::Read, node.to<Name>().id, node);
      case Kind::NamedExpr: {
        const Identifier name = node.to<NamedExpr>().target->to<Name>().id;
        walk(node.to<NamedExpr>().value);
        return add(Use::Bind, name, node);
      }
      case Kind::BoolOp:
        walk(node.to<BoolOp>().values[0]);
        return walk_conditionally(node.to<BoolOp>().values.subspan(1));
      case Kind::Compare:
        walk(node.to<Compare>().left);
        walk(node.to<Compare>().comparators[0]);
        return walk_conditionally(node.to<Compare>().comparators.subspan(1));
      case Kind::IfExp:
        walk(node.to<IfExp>().test);
        return walk_conditionally(std::array{node.to<IfExp>().body, node.to<IfExp>().orelse});
      case Kind::Lambda:
        for (const Parameter& p : node.to<Lambda>().parameters) walk(p.default_value);
        return capture_from(node, node.to<Lambda>().parameters);
      case Kind::ListComp:
        return walk_comprehension(node.to<ListComp>(), node.to<ListComp>().element);
      case Kind::SetComp: return walk_comprehension(node.to<SetComp>(), node.to<SetComp>().element);
      case Kind::GeneratorExp:
        return walk_comprehension(node.to<GeneratorExp>(), node.to<GeneratorExp>().element);
      case Kind::DictComp:
        return walk_comprehension(node.to<DictComp>(), node.to<DictComp>().key,
                                  node.to<DictComp>().value);
      case Kind::Yield:
      case Kind::YieldFrom:
        if (first_yield_ == nullptr || node.span.begin < first_yield_->span.begin) {
          first_yield_ = &node.to<Expr>();
        }
        return walk_children(node);
      default: return walk_children(node);
    }
  }

  // Only the first iterable is evaluated at once, and outside the comprehension's scope.
  template <class T>
  void walk_comprehension(const T& node, const Expr* element, const Expr* value = nullptr) {
    walk(node.generators[0].iter);
    const std::size_t outer_names = hidden_.size();
    const bool outer_conditional = std::exchange(conditional_, true);
    const bool outer_deferred = deferred_;
    deferred_ |= node.kind == Kind::GeneratorExp;
    for (const Comprehension& generator : node.generators) {
      each_target_name(*generator.target, false, [&](const Name& n) { hidden_.push_back(n.id); });
    }
    for (const Comprehension& generator : node.generators) {
      if (&generator != node.generators.data()) walk(generator.iter);
      walk(generator.target);
      walk_all(generator.ifs);
    }
    walk(element);
    walk(value);
    hidden_.resize(outer_names);
    conditional_ = outer_conditional;
    deferred_ = outer_deferred;
  }

  // Adds what the body of a function or class takes from this scope or from further out.
  void capture_from(const Node& node, std::span<const Parameter> parameters) {
    if (bodies_ == Bodies::Skip) return;
    std::vector<NameUse> inner;
    UseCollector(inner).walk_body(node);
    const NameSet globals = declared(inner, Use::DeclareGlobal);
    const NameSet nonlocals = declared(inner, Use::DeclareNonlocal);
    NameSet own;
    for (const Parameter& p : parameters) own.insert(p.name);
    for (const NameUse& use : inner) {
      if (makes_local(use)) own.insert(use.name);
    }
    NameSet seen;
    for (const NameUse& use : inner) {
      const bool reads = use.kind == Use::Read || use.kind == Use::Capture;
      // Methods do not see the names of their class.
      const bool skips_own = node.kind == Kind::ClassDef && use.kind == Use::Capture;
      const bool shares =
          use.kind == Use::Share && (node.kind == Kind::ClassDef || !own.contains(use.name));
      if (shares || use.kind == Use::DeclareNonlocal) add(Use::Share, use.name, *use.node);
      if (use.kind == Use::GlobalRead || (reads && globals.contains(use.name))) {
        add(Use::GlobalRead, use.name, *use.node);
      } else if (nonlocals.contains(use.name) ||
                 (reads && (skips_own || !own.contains(use.name)))) {
        if (seen.insert(use.name).second) add(Use::Capture, use.name, *use.node);
      }
    }
  }

  // Returns how many names were hidden before.
  std::size_t hide(std::span<const TypeParameter> parameters) {
    const std::size_t before = hidden_.size();
    for (const TypeParameter& p : parameters) hidden_.push_back(p.name);
    for (const TypeParameter& p : parameters) walk_deferred(p.bound, p.default_value);
    return before;
  }

  void walk_deferred(const Expr* first, const Expr* second = nullptr) {
    const bool outer = std::exchange(deferred_, true);
    walk_conditionally(std::array{first, second});
    deferred_ = outer;
  }

  void walk_function(const FunctionDef& function) {
    walk_all(function.decorators);
    for (const Parameter& p : function.parameters) walk(p.default_value);
    const std::size_t outer_names = hide(function.type_parameters);
    for (const Parameter& p : function.parameters) walk(p.annotation);
    walk(function.returns);
    capture_from(function, function.parameters);
    hidden_.resize(outer_names);
    add(Use::Bind, function.name, function);
  }

  void walk_class(const ClassDef& cls) {
    walk_all(cls.decorators);
    const std::size_t outer_names = hide(cls.type_parameters);
    walk_all(cls.bases);
    for (const Keyword& keyword : cls.keywords) walk(keyword.value);
    capture_from(cls, {});
    hidden_.resize(outer_names);
    add(Use::Bind, cls.name, cls);
  }

  void walk_imports(std::span<const Alias> aliases, const Node& node) {
    for (const Alias& alias : aliases) {
      if (alias.name == "*") continue;
      const Identifier package = alias.name.substr(0, alias.name.find('.'));
      add(Use::Bind, alias.asname.empty() ? package : alias.asname, node);
    }
  }

  void walk_stmt(const Node& node) {
    switch (node.kind) {
      case Kind::FunctionDef: return walk_function(node.to<FunctionDef>());
      case Kind::ClassDef: return walk_class(node.to<ClassDef>());
      case Kind::Import: return walk_imports(node.to<Import>().names, node);
      case Kind::ImportFrom: return walk_imports(node.to<ImportFrom>().names, node);
      case Kind::Delete:
        for (const Expr* target : node.to<Delete>().targets) walk_target(target, Use::Delete);
        return;
      case Kind::Assign:
        walk(node.to<Assign>().value);
        for (const Expr* target : node.to<Assign>().targets) walk_target(target, Use::Bind);
        return;
      case Kind::AugAssign: {
        const auto& n = node.to<AugAssign>();
        walk_children(n);
        if (n.target->kind == Kind::Name) walk_target(n.target, Use::Bind);
        return;
      }
      case Kind::AnnAssign: {
        const auto& n = node.to<AnnAssign>();
        walk(n.annotation);
        walk(n.value);
        if (n.value == nullptr && n.target->kind == Kind::Name && !n.simple) return;
        return walk_target(n.target, n.value != nullptr ? Use::Bind : Use::Annotate);
      }
      case Kind::TypeAlias: {
        const auto& n = node.to<TypeAlias>();
        const std::size_t outer_names = hide(n.type_parameters);
        walk_deferred(n.value);
        hidden_.resize(outer_names);
        return walk_target(n.name, Use::Bind);
      }
      case Kind::For: {
        const auto& n = node.to<For>();
        walk(n.iter);
        walk_target(n.target, Use::Bind);
        walk_all(n.body);
        return walk_all(n.orelse);
      }
      case Kind::With:
        for (const WithItem& item : node.to<With>().items) {
          walk(item.context);
          walk_target(item.target, Use::Bind);
        }
        return walk_all(node.to<With>().body);
      case Kind::Try: {
        const auto& n = node.to<Try>();
        walk_all(n.body);
        for (const ExceptHandler& handler : n.handlers) {
          walk(handler.type);
          add(Use::MaybeBind, handler.name, n);
          walk_all(handler.body);
        }
        walk_all(n.orelse);
        return walk_all(n.finalbody);
      }
      case Kind::Assert:
        walk(node.to<Assert>().test);
        return walk_conditionally(std::array{node.to<Assert>().message});
      case Kind::Global:
        for (const Identifier name : node.to<Global>().names) add(Use::DeclareGlobal, name, node);
        return;
      case Kind::Nonlocal:
        for (const Identifier name : node.to<Nonlocal>().names)
          add(Use::DeclareNonlocal, name, node);
        return;
      default: return walk_children(node);
    }
  }

  void walk_pattern(const Node& node) {
    walk_children(node);
    if (const auto* as = node.as<MatchAs>()) add(Use::MaybeBind, as->name, node);
    if (const auto* star = node.as<MatchStar>()) add(Use::MaybeBind, star->name, node);
    if (const auto* mapping = node.as<MatchMapping>()) add(Use::MaybeBind, mapping->rest, node);
  }

  std::vector<NameUse>& uses_;
  Bodies bodies_;
  std::vector<Identifier> hidden_;  // comprehension targets and type parameters now in scope
  bool conditional_ = false;
  bool deferred_ = false;
  const Expr* first_yield_ = nullptr;
};

// Uses come in the order of evaluation, in which a value precedes its target.
void sort_by_position(std::vector<NameUse>& uses) {
  // A `try` binds its handler's name somewhere in its middle, so it keeps its place in the list.
  std::vector<std::pair<std::uint32_t, std::size_t>> order;
  std::uint32_t furthest = 0;
  for (const NameUse& use : uses) {
    furthest = std::max(furthest, use.node->span.begin);
    order.emplace_back(use.node->kind == Kind::Try ? furthest : use.node->span.begin, order.size());
  }
  std::sort(order.begin(), order.end());
  std::vector<NameUse> sorted;
  sorted.reserve(uses.size());
  for (const auto& [position, index] : order) sorted.push_back(uses[index]);
  uses = std::move(sorted);
}

}  // namespace

void collect_uses(const Node& node, std::vector<NameUse>& uses) {
  UseCollector(uses, UseCollector::Bodies::Skip).walk(&node);
}

void collect_target_uses(const Expr& target, std::vector<NameUse>& uses) {
  UseCollector(uses, UseCollector::Bodies::Skip).walk_target(&target, Use::Bind);
}

int Scope::find(Identifier name) const {
  const auto found = index.find(name);
  return found == index.end() ? -1 : found->second;
}

Scope analyze_scope(const Node& function) {
  std::vector<NameUse> uses;
  UseCollector collector(uses);
  collector.walk_body(function);
  sort_by_position(uses);

  Scope scope;
  scope.first_yield = collector.first_yield();
  for (const Parameter& parameter : parameters_of(function)) {
    scope.index.emplace(parameter.name, static_cast<int>(scope.locals.size()));
    scope.locals.push_back(parameter.name);
  }
  NameSet outside = declared(uses, Use::DeclareGlobal);
  outside.merge(declared(uses, Use::DeclareNonlocal));
  for (const NameUse& use : uses) {
    if (!makes_local(use) || outside.contains(use.name)) continue;
    if (scope.index.try_emplace(use.name, static_cast<int>(scope.locals.size())).second) {
      scope.locals.push_back(use.name);
    }
  }

  LocalSet captured;
  NameSet seen;
  for (const NameUse& use : uses) {
    const int local = use.kind == Use::GlobalRead ? -1 : scope.find(use.name);
    if (local >= 0) {
      if (use.kind == Use::Capture) captured.insert(local);
      if (use.kind == Use::Share) scope.cells.insert(local);
      if (use.changes()) scope.rebound.insert(local);
      if (use.node->kind == Kind::NamedExpr) scope.walrus_targets.insert(local);
    } else if (use.kind <= Use::GlobalRead || use.kind == Use::DeclareNonlocal) {
      if (seen.insert(use.name).second) scope.free.push_back(use.name);
    }
  }
  if (const auto* definition = function.as<FunctionDef>()) {
    analyze_liveness(definition->body, captured, scope);
  }
  return scope;
}

void for_each_binding(const Stmt& stmt, const std::function<void(Identifier, const Node&)>& visit) {
  std::vector<NameUse> uses;
  collect_uses(stmt, uses);
  for (const NameUse& use : uses) {
    if (use.changes()) visit(use.name, *use.node);
  }
}

}  // namespace clyth::ast
