// A name's value is that of the last statement before its use that binds it, as if the file had
// been imported. Where that could differ from running the file, the name is refused.
#include "frontend/module.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "frontend/check/objects.hpp"
#include "frontend/check/specializer.hpp"
#include "frontend/library/library.hpp"

namespace clyth::frontend {
namespace {

constexpr std::uint32_t kEndOfFile = std::numeric_limits<std::uint32_t>::max();

bool is_name(const ast::Expr& expr, std::string_view name) {
  return expr.kind == ast::Kind::Name && expr.to<ast::Name>().id == name;
}

/// The first part of a dotted name.
std::string_view head_of(std::string_view dotted) { return dotted.substr(0, dotted.find('.')); }

/// Whether `from module import *` binds a name, given that the module has it.
bool is_exported(Namespace& module, std::string_view name) {
  const std::optional<Value> listed = module.find("__all__");
  if (!listed) return !name.starts_with('_');
  return std::ranges::any_of(listed->items(), [&](const Value& item) {
    return item.is(Kind::String) && item.text() == name;
  });
}

/// The part of `value` that goes to `name` when it is assigned to `target`.
std::optional<Value> destructure(const ast::Expr& target, const Operand& value,
                                 std::string_view name) {
  if (is_name(target, name)) return value.value;
  if (const auto* starred = target.as<ast::Starred>())
    return destructure(*starred->value, value, name);
  if (target.kind != ast::Kind::Tuple && target.kind != ast::Kind::List) return std::nullopt;
  const auto* tuple = target.as<ast::Tuple>();
  const ast::Exprs targets = tuple != nullptr ? tuple->elements : target.to<ast::List>().elements;
  Specializer specializer({}, true);
  Context ctx(specializer, nullptr, nullptr);
  const std::vector<Value> items = unpack(ctx, targets, value);
  for (std::size_t i = items.size(); i-- > 0;) {
    if (auto found = destructure(*targets[i], {items[i], value.span}, name)) return found;
  }
  return std::nullopt;
}

}  // namespace

FileModule::FileModule(Project& project, std::string name, std::string folder,
                       std::shared_ptr<const ir::SourceFile> source)
    : project_(project),
      name_(std::move(name)),
      folder_(std::move(folder)),
      tree_(ast::parse_module(std::move(source))),
      changes_(*tree_),
      position_(kEndOfFile) {
  if (!tree_->errors.empty()) throw CompileError(tree_->errors);
  std::vector<std::pair<const ast::Stmt*, bool>> blocks;
  index(tree_->body, blocks);
}

void FileModule::index(ast::Body body, std::vector<std::pair<const ast::Stmt*, bool>>& blocks) {
  for (const ast::Stmt* stmt : body) {
    const auto enter = [&](ast::Body inner, bool is_main) {
      blocks.emplace_back(stmt, is_main);
      index(inner, blocks);
      blocks.pop_back();
    };
    const auto* from = stmt->as<ast::ImportFrom>();
    if (const auto* branch = stmt->as<ast::If>()) {
      enter(branch->body, true);
      enter(branch->orelse, false);
    } else if (const auto* attempt = stmt->as<ast::Try>()) {
      for (const ast::Body part : {attempt->body, attempt->orelse, attempt->finalbody}) {
        enter(part, true);
      }
      for (const ast::ExceptHandler& handler : attempt->handlers) enter(handler.body, false);
    } else if (from != nullptr && from->names[0].name == "*") {
      star_imports_.push_back({stmt, stmt, blocks});
    } else if (const auto* annotated = stmt->as<ast::AnnAssign>();
               annotated == nullptr || annotated->value != nullptr) {
      ast::for_each_binding(*stmt, [&](ast::Identifier name, const ast::Node& binder) {
        std::vector<Definition>& all = definitions_[name];
        if (all.empty()) order_.push_back(name);
        all.push_back({stmt, &binder, blocks});
      });
    }
  }
}

bool FileModule::is_taken(const ast::If& branch) {
  if (const auto known = taken_.find(&branch); known != taken_.end()) return known->second;
  const Value test = evaluate_at(*branch.test, branch);
  const Value truth = call_constant(provided("builtins.bool"), {test}, branch.test->span);
  return taken_[&branch] = truth.constant_integer() == 1;
}

bool FileModule::runs(const Definition& definition, std::string_view name) {
  for (const auto& [block, is_main] : definition.blocks) {
    if (const auto* branch = block->as<ast::If>()) {
      if (is_taken(*branch) != is_main) return false;
      continue;
    }
    // Only the usual guard around an import is understood, and the import is taken to work.
    const auto is_import = [](const ast::Stmt* s) {
      return s->kind == ast::Kind::Import || s->kind == ast::Kind::ImportFrom;
    };
    if (!std::ranges::all_of(block->to<ast::Try>().body, is_import)) {
      fail(definition.binder->span,
           fmt::format("'{}' depends on whether this 'try' fails, and the file is not run", name),
           "define it outside the 'try', or pass it to the kernel");
    }
    if (!is_main) return false;
  }
  return true;
}

std::optional<Value> FileModule::find_before(std::string_view name, std::uint32_t position) {
  const std::lock_guard lock(project_.mutex);
  Definition* last = nullptr;
  if (const auto all = definitions_.find(name); all != definitions_.end()) {
    for (auto d = all->second.rbegin(); last == nullptr && d != all->second.rend(); ++d) {
      if (d->stmt->span.end <= position && runs(*d, name)) last = &*d;
    }
  }
  for (std::size_t i = star_imports_.size(); i-- > 0;) {
    Definition& star = star_imports_[i];
    const Span span = star.stmt->span;
    if (last != nullptr && span.begin < last->stmt->span.begin) break;
    if (span.end > position || name.starts_with("__") || star.busy || !runs(star, name)) continue;
    const Override busy(star.busy, true);
    const auto& from = star.stmt->to<ast::ImportFrom>();
    const Value module = import_module(from.module, from.level, span);
    if (!module.is(Kind::Module)) continue;
    const std::optional<Value> ours = provided_module(from.module);
    const bool is_provided = ours && &ours->names() == &module.names();
    if (is_provided ? !is_star_export(from.module, name) : !is_exported(module.names(), name))
      continue;
    if (std::optional<Value> value = module.names().find(name)) return value;
  }
  if (last != nullptr) {
    if (last->stmt->kind == ast::Kind::Delete) return std::nullopt;
    return value_of(*last, name);
  }
  if (name == "__name__") return Value::of(Kind::String, name_);
  const std::string& file = tree_->source->name();
  if (file.empty() || file.ends_with("__init__.py")) {
    FileModule* child = project_.open_sibling(fmt::format("{}/{}", folder_, name),
                                              fmt::format("{}.{}", name_, name));
    if (child != nullptr) return Value::module(child->borrowed());
  }
  return std::nullopt;
}

std::optional<Value> FileModule::find(std::string_view name) {
  const std::lock_guard lock(project_.mutex);
  return find_before(name, position_);
}

Value FileModule::value_of(Definition& definition, std::string_view name) {
  if (definition.value) return *definition.value;
  if (definition.busy) {
    fail(definition.binder->span, fmt::format("the value of '{}' depends on itself", name));
  }
  const Override busy(definition.busy, true);
  Value value = freeze(compute(*definition.stmt, name), name);
  if (value.has(Kind::Iterator) || value.has(Kind::Generator)) {
    fail(definition.stmt->span,
         fmt::format("'{}' holds an iterator, which every use would change", name),
         "wrap it in tuple(...)");
  }
  check_unchanged(name, value);
  return *(definition.value = std::move(value));
}

void FileModule::check_unchanged(std::string_view name, const Value& value) {
  for (const std::unique_ptr<FileModule>& module : project_.modules()) {
    const ast::Node* change = module->changes_.find(name, value, module.get() != this);
    if (change == nullptr) continue;
    fail(change->span, fmt::format("this may change '{}', and the file is not run", name),
         "give it its final value in one assignment, or pass it to the kernel");
  }
}

Value FileModule::evaluate_at(const ast::Expr& expr, const ast::Stmt& stmt) {
  const Override position(position_, stmt.span.begin);
  return evaluate_constant(expr, tree_, *this, borrowed());
}

Value FileModule::compute_definition(const ast::Stmt& stmt) {
  const Override position(position_, stmt.span.begin);
  Specializer specializer({}, true);
  Context ctx(specializer, tree_, borrowed());
  const auto* def = stmt.as<ast::FunctionDef>();
  return def != nullptr ? define_decorated(ctx, *def) : define_class(ctx, stmt.to<ast::ClassDef>());
}

Value FileModule::compute(const ast::Stmt& stmt, std::string_view name) {
  if (stmt.kind == ast::Kind::FunctionDef || stmt.kind == ast::Kind::ClassDef)
    return compute_definition(stmt);
  if (const auto* import = stmt.as<ast::Import>()) {
    for (std::size_t i = import->names.size(); i-- > 0;) {
      const ast::Alias& alias = import->names[i];
      if (alias.asname == name) return import_module(alias.name, 0, alias.span);
      if (alias.asname.empty() && head_of(alias.name) == name) {
        return import_module(name, 0, alias.span);
      }
    }
  }
  if (const auto* from = stmt.as<ast::ImportFrom>()) {
    for (std::size_t i = from->names.size(); i-- > 0;) {
      const ast::Alias& alias = from->names[i];
      if ((alias.asname.empty() ? alias.name : alias.asname) == name) {
        return import_name(*from, alias);
      }
    }
  }
  if (const auto* assign = stmt.as<ast::Assign>()) {
    const Operand value{evaluate_at(*assign->value, stmt), assign->value->span};
    for (const ast::Expr* target : assign->targets) {
      if (std::optional<Value> part = destructure(*target, value, name)) return std::move(*part);
    }
  }
  if (const auto* annotated = stmt.as<ast::AnnAssign>();
      annotated && is_name(*annotated->target, name)) {
    return evaluate_at(*annotated->value, stmt);
  }
  if (const auto* update = stmt.as<ast::AugAssign>(); update && is_name(*update->target, name)) {
    ast::BinOp operation{{}, update->target, update->op, update->value};
    operation.kind = ast::Kind::BinOp;
    operation.span = stmt.span;
    return evaluate_at(operation, stmt);
  }
  if (const auto* alias = stmt.as<ast::TypeAlias>()) return evaluate_at(*alias->value, stmt);
  fail(stmt.span, fmt::format("'{}' gets its value here, and the file is not run", name),
       "compute it in one assignment, with a comprehension or a function if need be");
}

Value FileModule::import_module(std::string_view dotted, int level, Span span) {
  const bool is_provided = level == 0 && provided_module(head_of(dotted));
  // Python has not imported these when a script starts, so a user's file of that name wins.
  const bool yields_to_file = dotted == "bisect" || dotted == "copy";
  if (is_provided && !yields_to_file) return provided(dotted);
  std::string stem = level == 0 ? project_.root() : folder_;
  FileModule* module = nullptr;
  if (!stem.empty()) {
    for (int up = 1; up < level; ++up) stem += "/..";
    std::string relative(dotted);
    std::ranges::replace(relative, '.', '/');
    with_note(
        [&] {
          return Note{"it is imported here", span.location()};
        },
        [&] { module = project_.open_sibling(stem + "/" + relative, std::string(dotted)); });
  }
  if (module != nullptr) return Value::module(module->borrowed());
  if (is_provided) return provided(dotted);
  return Value::of(Kind::Opaque,
                   fmt::format("the module '{}', which is not a file beside this one", dotted));
}

Value FileModule::import_name(const ast::ImportFrom& stmt, const ast::Alias& alias) {
  Value module = import_module(stmt.module, stmt.level, stmt.span);
  if (module.is(Kind::Opaque)) return module;
  if (module.is(Kind::Module) && &module.names() == this) {
    return import_module(alias.name, 1, alias.span);  // `from . import sibling`, in `__init__.py`
  }
  Specializer specializer({}, true);
  Context ctx(specializer, tree_, borrowed());
  return attribute(ctx, {module, stmt.span}, alias.name, alias.span);
}

std::vector<std::string> FileModule::names() { return {order_.begin(), order_.end()}; }

std::string FileModule::explain_missing(std::string_view name) {
  const auto all = definitions_.find(name);
  if (all == definitions_.end()) return {};
  const auto& blocks = all->second.back().blocks;
  if (blocks.empty() || !is_main_guard(*blocks[0].first)) {
    const std::lock_guard lock(project_.mutex);
    return all->second.back().stmt->span.end > position_ ? "it is defined further down the file"
                                                         : "";
  }
  return R"(it is defined only under 'if __name__ == "__main__"'; move it out, or pass it in)";
}

bool FileModule::makes_kernel(const ast::Expr& decorator, const ast::Stmt& stmt) {
  const ast::Expr* head = &decorator;
  while (const auto* call = head->as<ast::Call>()) head = call->func;
  const auto* root = root_of(*head).as<ast::Name>();
  if (root == nullptr) return false;
  const std::string_view text = head->span.text();
  std::optional<Value> value;
  try {
    value = find_before(root->id, stmt.span.begin);
  } catch (const CompileError&) {
    return false;  // host code, such as `@app.route(...)`
  }
  // A missing import or a misspelt decorator is reported, not taken for host code.
  const bool is_ours = value ? value->is(Kind::Module) && value->names().name() == "clyth"
                             : text.ends_with("kernel") || text.ends_with("task");
  if (is_ours && (stmt.kind == ast::Kind::FunctionDef || text.ends_with(".kernel") ||
                  text.ends_with(".task"))) {
    value = evaluate_at(*head, stmt);
  }
  if (value && value->is(Kind::Decorator)) return value->declaration().kernel;
  return value && value->is(Kind::Native) &&
         (value->text() == "clyth.kernel" || value->text() == "clyth.task");
}

/// `scale = make_scale(float32)`, where a function of this file returns a kernel.
bool FileModule::is_made_by_factory(const ast::Stmt& stmt, std::string_view name) {
  const auto* assign = stmt.as<ast::Assign>();
  const auto* call = assign != nullptr ? assign->value->as<ast::Call>() : nullptr;
  const auto callee =
      call != nullptr ? definitions_.find(call->func->span.text()) : definitions_.end();
  if (callee == definitions_.end()) return false;
  const std::string_view text = callee->second.back().stmt->span.text();
  if (text.find("kernel") == std::string_view::npos && text.find("task") == std::string_view::npos)
    return false;
  try {
    return find(name).has_value();
  } catch (const CompileError&) {
    return false;  // host code that makes a kernel and launches it
  }
}

std::vector<std::string> FileModule::kernel_names() {
  const std::lock_guard lock(project_.mutex);
  std::vector<std::string> kernels;
  for (const std::string_view name : order_) {
    const auto is_kernel = [&](const Definition& definition) {
      const ast::Stmt& stmt = *definition.stmt;
      const auto makes = [&](const ast::Expr* e) { return makes_kernel(*e, stmt); };
      if (const auto* def = stmt.as<ast::FunctionDef>()) {
        return std::ranges::any_of(def->decorators, makes);
      }
      const auto* assign = stmt.as<ast::Assign>();
      return assign != nullptr && assign->value->kind == ast::Kind::Call &&
             (makes(assign->value) || is_made_by_factory(stmt, name));
    };
    if (std::ranges::none_of(definitions_[name], is_kernel)) continue;
    const std::optional<Value> value = find(name);
    if (value && value->is(Kind::Function) && value->closure().declaration.kernel) {
      kernels.emplace_back(name);
    }
  }
  return kernels;
}

}  // namespace clyth::frontend
