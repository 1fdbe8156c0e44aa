// A list is followed through the names, loop variables and parameters that come to share it. Each
// has a "reach": the most subscripts that lead from it to one of the lists, or kNowhere.
//
// Kernels pass instances and tables around and change copies of them all the time, so those are
// followed only through the top level, and into the functions that it calls with them.
#include "frontend/changes.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "frontend/library/native.hpp"
#include "frontend/object.hpp"
#include "frontend/syntax/scopes.hpp"

namespace clyth::frontend {
namespace {

constexpr int kNowhere = -1;
/// `a = [a]` would otherwise raise a reach for ever.
constexpr int kFarthest = 16;

int inward(int reach) { return std::max(reach - 1, kNowhere); }
int outward(int reach) { return reach == kNowhere ? kNowhere : std::min(reach + 1, kFarthest); }
/// A copy is a new list that shares only the inner ones.
int copied(int reach) { return reach == 0 ? kNowhere : reach; }

bool holds_objects(const Value& value) {
  return value.has(Kind::Object) || value.has(Kind::Array) || value.has(Kind::Class);
}

bool has_changing_method(const Value& value) {
  bool found = false;
  walk(value, [&](const Value& part) {
    found = found || (part.is(Kind::Object) && changes_itself(class_of(part)));
  });
  return found;
}

int reach_of(const Value& value) {
  if (holds_objects(value)) return kFarthest;
  int reach = value.is(Kind::List) ? 0 : kNowhere;
  if (!value.is_sequence()) return reach;
  for (const Value& item : value.items()) reach = std::max(reach, outward(reach_of(item)));
  return reach;
}

std::optional<ast::Exprs> elements_of(const ast::Expr& expr) {
  if (const auto* tuple = expr.as<ast::Tuple>()) return tuple->elements;
  if (const auto* list = expr.as<ast::List>()) return list->elements;
  return std::nullopt;
}

bool is_statement(const ast::Node& node) {
  return node.kind >= ast::Kind::FunctionDef && node.kind <= ast::Kind::BadStmt;
}

}  // namespace

struct ChangeFinder::Index {
  /// A statement, apart from the statements in it.
  struct Site {
    const ast::Node* stmt;
    std::vector<const ast::Node*> functions;  ///< Around it.
  };

  explicit Index(const ast::Tree& file) {
    for (const ast::Stmt* stmt : file.body) {
      if (const auto* def = stmt->as<ast::FunctionDef>()) definitions[def->name].push_back(def);
      if (!is_main_guard(*stmt)) add(*stmt, 0);
    }
  }

  std::vector<Site> sites;  ///< In source order.
  /// The sites that mention a name or attribute. Imports are under "".
  std::unordered_map<std::string_view, std::vector<std::size_t>> mentions;
  std::unordered_map<std::string_view, std::vector<const ast::FunctionDef*>> definitions;
  std::unordered_map<const ast::Node*, ast::Scope> scopes;

 private:
  void add(const ast::Node& node, std::size_t site) {
    if (is_statement(node)) {
      site = sites.size();
      sites.push_back({&node, functions_});
    }
    const auto mention = [&](std::string_view name) {
      std::vector<std::size_t>& known = mentions[name];
      if (known.empty() || known.back() != site) known.push_back(site);
    };
    if (const auto* name = node.as<ast::Name>()) mention(name->id);
    if (const auto* member = node.as<ast::Attribute>()) mention(member->attr);
    if (const auto* global = node.as<ast::Global>()) std::ranges::for_each(global->names, mention);
    if (node.kind == ast::Kind::Import || node.kind == ast::Kind::ImportFrom) mention("");

    if (node.kind == ast::Kind::FunctionDef) functions_.push_back(&node);
    ast::for_each_child(node, [&](const ast::Node& child) { add(child, site); });
    if (node.kind == ast::Kind::FunctionDef) functions_.pop_back();
  }

  std::vector<const ast::Node*> functions_;
};

namespace {

class Search {
 public:
  Search(ChangeFinder::Index& file, std::string_view name, const Value& value, bool is_importer)
      : file_(file),
        name_(name),
        value_(value),
        reach_(reach_of(value)),
        is_object_(holds_objects(value)),
        is_importer_(is_importer) {
    watch(name);
    is_importer ? watch("") : share(name, reach_);
  }

  /// Looks again while names are added, since a function may come before the code that calls it.
  const ast::Node* run() {
    do {
      grew_ = false;
      for (const std::size_t site : sites_) {  // which may grow
        functions_ = file_.sites[site].functions;
        visit(*file_.sites[site].stmt);
      }
    } while (grew_ && found_ == nullptr);
    return found_;
  }

 private:
  /// The function that a name is local to, or null, and the name.
  using Variable = std::pair<const ast::Node*, std::string_view>;

  void watch(std::string_view name) {
    const auto found = file_.mentions.find(name);
    if (found != file_.mentions.end()) sites_.insert(found->second.begin(), found->second.end());
  }

  Variable resolve(std::string_view name) {
    for (std::size_t i = functions_.size(); i-- > 0;) {
      const auto [scope, added] = file_.scopes.try_emplace(functions_[i]);
      if (added) scope->second = ast::analyze_scope(*functions_[i]);
      if (scope->second.find(name) >= 0) return {functions_[i], name};
    }
    return {nullptr, name};
  }

  void share(const Variable& variable, int reach) {
    if (reach == kNowhere || (is_object_ && !functions_.empty())) return;
    int& known = reaches_.try_emplace(variable, kNowhere).first->second;
    if (known == kNowhere) watch(variable.second);
    grew_ = grew_ || reach > known;
    known = std::max(known, reach);
  }
  void share(std::string_view name, int reach) {
    if (reach != kNowhere) share(resolve(name), reach);
  }

  /// Whether this is `module.name`, for a module that the file imports.
  [[nodiscard]] bool is_qualified(const ast::Expr& expr) const {
    const auto* member = expr.as<ast::Attribute>();
    if (!is_importer_ || member == nullptr || member->attr != name_) return false;
    const auto* root = root_of(expr).as<ast::Name>();
    return root != nullptr && std::ranges::count(imported_, root->id) > 0;
  }

  int farthest(ast::Exprs exprs) {
    int most = kNowhere;
    for (const ast::Expr* expr : exprs) most = std::max(most, reach(*expr));
    return most;
  }

  int reach(const ast::Expr& expr) {
    if (const auto* name = expr.as<ast::Name>()) {
      const auto is_named = [&](const auto& entry) { return entry.first.second == name->id; };
      if (std::ranges::none_of(reaches_, is_named)) return kNowhere;
      const auto found = reaches_.find(resolve(name->id));
      return found != reaches_.end() ? found->second : kNowhere;
    }
    if (is_qualified(expr)) return reach_;
    if (const auto* member = expr.as<ast::Attribute>(); member != nullptr && is_object_)
      return reach(*member->value);
    if (const auto elements = elements_of(expr)) return outward(farthest(*elements));
    if (const auto* item = expr.as<ast::Subscript>()) {
      const int whole = reach(*item->value);
      return item->slice->kind == ast::Kind::Slice ? copied(whole) : inward(whole);
    }
    if (const auto* choice = expr.as<ast::IfExp>())
      return std::max(reach(*choice->body), reach(*choice->orelse));
    if (const auto* logical = expr.as<ast::BoolOp>()) return farthest(logical->values);
    if (const auto* call = expr.as<ast::Call>()) {
      const std::string_view callee = call->func->span.text();
      if (has_word("enumerate zip", callee)) return outward(copied(farthest(call->args)));
      if (has_word("list tuple reversed sorted", callee)) return copied(farthest(call->args));
    }
    return kNowhere;
  }

  void bind(const ast::Expr& target, int value, const ast::Node& stmt) {
    if (const auto* name = target.as<ast::Name>()) {
      share(name->id, value);
    } else if (const auto elements = elements_of(target)) {
      for (const ast::Expr* element : *elements) bind(*element, inward(value), stmt);
    } else if (const auto* item = target.as<ast::Subscript>()) {
      if (reach(*item->value) != kNowhere) report(stmt);
    } else if (is_qualified(target) || (is_object_ && reach(target) != kNowhere)) {
      report(stmt);
    }
  }

  /// `L += [1]` at the top level is a binding of `L`, but it also changes what shares `L`.
  void update(const ast::AugAssign& stmt) {
    bind(*stmt.target, kNowhere, stmt);
    if (reach(*stmt.target) == kNowhere ||
        (is_object_ && !value_.has(Kind::Array) && !has_changing_method(value_)))
      return;
    const auto is_global = [](const auto& entry) { return entry.first.first == nullptr; };
    const bool is_alone =
        !is_importer_ && functions_.empty() && std::ranges::count_if(reaches_, is_global) == 1;
    if (!is_alone) report(stmt);
  }

  /// Follows the arguments into a function of this file. False if the callee is not one.
  bool enter(const ast::Call& call) {
    const auto known = file_.definitions.find(call.func->span.text());
    if (known == file_.definitions.end()) return false;
    for (const ast::FunctionDef* def : known->second) {
      for (std::size_t i = 0; i < std::min(call.args.size(), def->parameters.size()); ++i) {
        share({def, def->parameters[i].name}, reach(*call.args[i]));
      }
      for (const ast::Keyword& keyword : call.keywords)
        share({def, keyword.name}, reach(*keyword.value));
    }
    return true;
  }

  void check_call(const ast::Call& call, bool stands_alone) {
    constexpr std::string_view kChangers = "append extend insert remove pop clear sort reverse";
    const auto* method = call.func->as<ast::Attribute>();
    if (method != nullptr && reach(*method->value) != kNowhere) {
      const bool is_loose =
          is_object_ && functions_.empty() && (stands_alone || has_changing_method(value_));
      if (is_loose || has_word(kChangers, method->attr)) report(call);
    }
    const auto shares = [&](const ast::Keyword& keyword) {
      return reach(*keyword.value) != kNowhere;
    };
    if (farthest(call.args) == kNowhere && std::ranges::none_of(call.keywords, shares)) return;
    // A top-level call that is made for its effect, of code that cannot be seen: `shuffle(ORDER)`.
    if (!enter(call) && stands_alone && functions_.empty() && call.func->span.text() != "print") {
      report(call);
    }
  }

  void note_imports(std::span<const ast::Alias> aliases, bool is_from) {
    for (const ast::Alias& alias : aliases) {
      const std::string_view bound =
          alias.asname.empty() ? alias.name.substr(0, alias.name.find('.')) : alias.asname;
      imported_.push_back(bound);
      if (is_from && alias.name == name_) share(bound, reach_);
      if (alias.name == "*") share(name_, reach_);
    }
  }

  void inspect(const ast::Node& node) {
    if (const auto* global = node.as<ast::Global>()) {
      if (!is_importer_ && std::ranges::count(global->names, name_) > 0) report(node);
    } else if (const auto* assign = node.as<ast::Assign>()) {
      for (const ast::Expr* target : assign->targets) bind(*target, reach(*assign->value), node);
    } else if (const auto* annotated = node.as<ast::AnnAssign>()) {
      if (annotated->value != nullptr) bind(*annotated->target, reach(*annotated->value), node);
    } else if (const auto* augmented = node.as<ast::AugAssign>()) {
      update(*augmented);
    } else if (const auto* removal = node.as<ast::Delete>()) {
      for (const ast::Expr* target : removal->targets) bind(*target, kNowhere, node);
    } else if (const auto* loop = node.as<ast::For>()) {
      bind(*loop->target, inward(reach(*loop->iter)), node);
    } else if (const auto* statement = node.as<ast::ExprStmt>()) {
      if (const auto* effect = statement->value->as<ast::Call>()) check_call(*effect, true);
    } else if (const auto* call = node.as<ast::Call>()) {
      check_call(*call, false);
    } else if (const auto* import = node.as<ast::Import>(); import != nullptr && is_importer_) {
      note_imports(import->names, false);
    } else if (const auto* from = node.as<ast::ImportFrom>(); from != nullptr && is_importer_) {
      note_imports(from->names, true);
    }
  }

  void visit(const ast::Node& node) {
    const bool is_expression = node.kind < ast::Kind::FunctionDef;
    if (found_ != nullptr || (is_expression && reach_ == kNowhere)) return;
    inspect(node);
    const bool is_function = node.kind == ast::Kind::FunctionDef || node.kind == ast::Kind::Lambda;
    if (is_function) functions_.push_back(&node);
    ast::for_each_child(node, [&](const ast::Node& child) {
      if (!is_statement(child)) visit(child);
    });
    if (is_function) functions_.pop_back();
  }

  void report(const ast::Node& node) {
    if (found_ == nullptr) found_ = &node;
  }

  ChangeFinder::Index& file_;
  std::string_view name_;
  const Value& value_;
  int reach_;
  bool is_object_;
  bool is_importer_;
  std::vector<std::string_view> imported_;
  std::vector<const ast::Node*> functions_;  ///< Around the node being visited.
  std::set<std::size_t> sites_;              ///< Those that mention a name that shares the value.
  std::map<Variable, int> reaches_;
  bool grew_ = false;
  const ast::Node* found_ = nullptr;
};

}  // namespace

bool is_main_guard(const ast::Stmt& stmt) {
  const auto* branch = stmt.as<ast::If>();
  const auto* test = branch != nullptr ? branch->test->as<ast::Compare>() : nullptr;
  return test != nullptr && test->left->span.text() == "__name__" &&
         test->ops[0] == ast::Comparison::Eq && branch->orelse.empty();
}

const ast::Expr& root_of(const ast::Expr& expr) {
  if (const auto* member = expr.as<ast::Attribute>()) return root_of(*member->value);
  if (const auto* item = expr.as<ast::Subscript>()) return root_of(*item->value);
  return expr;
}

ChangeFinder::ChangeFinder(const ast::Tree& file) : file_(file) {
  const auto has = [&](const char* text) {
    return file.source->text().find(text) != std::string_view::npos;
  };
  may_declare_globals_ = has("global ") || has("global\t") || has("global\\");
}

ChangeFinder::~ChangeFinder() = default;

const ast::Node* ChangeFinder::find(std::string_view name, const Value& value, bool is_importer) {
  if (!is_importer && !may_declare_globals_ && reach_of(value) == kNowhere) return nullptr;
  if (!index_) index_ = std::make_unique<Index>(file_);
  return Search(*index_, name, value, is_importer).run();
}

}  // namespace clyth::frontend
