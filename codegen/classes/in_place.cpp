#include "codegen/classes/in_place.hpp"

#include <algorithm>
#include <optional>
#include <span>

namespace clyth::codegen::classes {
namespace {

using namespace ir;

/// A variable, or a member of one.
struct Place {
  VarId whole = 0;
  std::string path;

  [[nodiscard]] bool holds(const Place& other) const {
    return whole == other.whole && other.path.starts_with(path);
  }
  [[nodiscard]] bool overlaps(const Place& other) const {
    return holds(other) || other.holds(*this);
  }
};

std::optional<Place> place_of(const Expr& expr) {
  if (expr.op == Op::Read) return Place{expr.index};
  std::optional<Place> place = expr.op == Op::Member ? place_of(*expr[0]) : std::nullopt;
  if (place) place->path += static_cast<char>(expr.index);
  return place;
}

bool is_read(const Expr& expr, const Place& place) {
  if (const std::optional<Place> own = place_of(expr)) return own->overlaps(place);
  const bool only_names_first = expr.op == Op::Insert && expr.type->is_struct();
  return std::ranges::any_of(std::span(expr.operands).subspan(only_names_first ? 1 : 0),
                             [&](const ExprPtr& e) { return is_read(*e, place); });
}

bool is_read(const Stmt& stmt, const Place& place) {
  return any_stmt(stmt, [&](const Stmt& inner) {
    bool found = false;
    for_each_expr(inner, [&](const ExprPtr& root) { found = found || is_read(*root, place); });
    return found;
  });
}

Place target_of(const Assign& assign) {
  const bool is_part = assign.value->op == Op::Insert && assign.value->type->is_struct();
  return {assign.target, is_part ? assign.value->text : ""};
}

bool is_written(const Stmt& stmt, const Place& place) {
  return any_stmt(stmt, [&](const Stmt& inner) {
    if (const auto* assign = inner.as<Assign>()) return target_of(*assign).overlaps(place);
    bool found = false;
    for_each_target(inner, [&](VarId id) { found = found || id == place.whole; });
    return found;
  });
}

/// `place = value`, exactly.
bool is_copy(const Stmt& stmt, const Place& place, VarId value) {
  const auto* assign = stmt.as<Assign>();
  if (assign == nullptr || !target_of(*assign).holds(place) || !place.holds(target_of(*assign)))
    return false;
  const Expr& source = place.path.empty() ? *assign->value : *(*assign->value)[1];
  return source.op == Op::Read && source.index == value;
}

class Updater {
 public:
  Updater(Function& function, Updated updated) : function_(function), updated_(updated) {}

  std::set<VarId> run() {
    visit(function_.body);
    return std::move(replaced_);
  }

 private:
  void visit(Body& body) {
    for (std::size_t at = 0; at < body.size(); ++at) {
      for_each_body(body[at], [&](Body& inner) { visit(inner); });
      const auto* invoke = body[at].as<Invoke>();
      if (invoke == nullptr || invoke->call->op != Op::Call) continue;
      std::vector<std::pair<VarId, ExprPtr>> updates;
      for (std::size_t i = 0; i < invoke->targets.size(); ++i) {
        const int position = updated_(*invoke->call, i);
        if (position >= 0) updates.emplace_back(invoke->targets[i], (*invoke->call)[position]);
      }
      for (const auto& [target, operand] : updates) {
        const std::optional<Place> place = place_of(*operand);
        // Two pointers to one variable would see each other's changes.
        const auto shares = [&](const auto& other) { return is_read(*other.second, *place); };
        if (place && std::ranges::count_if(updates, shares) == 1 && !is_written(body[at], *place) &&
            can_replace(body, at, target, *place)) {
          replace(body, at, target, operand);
        }
      }
    }
  }

  /// Counts the statements, at any depth, that read or assign a variable.
  static int count_mentions(std::span<const Stmt> code, VarId id) {
    int count = 0;
    for (const Stmt& outer : code) {
      walk(outer, [&](const Stmt& stmt) {
        bool found = false;
        for_each_target(stmt, [&](VarId target) { found = found || target == id; });
        for_each_expr(stmt, [&](const ExprPtr& root) { found = found || reads(*root, id); });
        count += found ? 1 : 0;
      });
    }
    return count;
  }

  /// Whether nothing reads a variable once the body has ended, before it is assigned again.
  [[nodiscard]] bool ends_with(const Body& body, VarId id) const {
    if (&body == &function_.body) return true;
    const Place whole{id};
    const auto first = std::ranges::find_if(body, [&](const Stmt& stmt) {
      return count_mentions({&stmt, 1}, id) > 0;
    });
    const auto* assign = first->as<Assign>();
    const bool defines =
        assign != nullptr ? target_of(*assign).holds(whole) : first->as<Invoke>() != nullptr;
    return defines && !is_read(*first, whole) &&
           count_mentions(body, id) == count_mentions(function_.body, id);
  }

  [[nodiscard]] bool can_replace(const Body& body, std::size_t at, VarId target,
                                 const Place& place) const {
    const std::span<const Stmt> rest = std::span(body).subspan(at + 1);
    const Place fresh{target};
    if (is_read(body[at], fresh) ||
        count_mentions(rest, target) + 1 != count_mentions(function_.body, target)) {
      return false;
    }
    bool is_stale = true;  // The place would still have its old value.
    bool is_lost = false;  // It would no longer have the target's.
    bool may_leave = false;
    for (const Stmt& stmt : rest) {
      const bool writes = is_written(stmt, place) && !is_copy(stmt, place, target);
      const auto* assign = stmt.as<Assign>();
      const bool is_simple = assign != nullptr || stmt.as<Invoke>() != nullptr;
      if (is_written(stmt, fresh) || (is_stale && is_read(stmt, place)) ||
          ((is_lost || (writes && !is_simple)) && is_read(stmt, fresh))) {
        return false;
      }
      is_lost = is_lost || writes;
      may_leave = may_leave || (is_stale && any_stmt(stmt, [](const Stmt& inner) {
                                  return inner.as<Jump>() != nullptr;
                                }));
      if (assign != nullptr && target_of(*assign).holds(place)) is_stale = false;
    }
    return (!is_stale && !may_leave) || ends_with(body, place.whole);
  }

  void replace(Body& body, std::size_t at, VarId target, const ExprPtr& operand) {
    const Place place = *place_of(*operand);
    Body rest(std::make_move_iterator(body.begin() + static_cast<std::ptrdiff_t>(at) + 1),
              std::make_move_iterator(body.end()));
    body.resize(at + 1);
    expand(rest, [&](Stmt&& stmt, Body& out) {
      if (!is_copy(stmt, place, target)) out.push_back(std::move(stmt));
    });
    rewrite(rest, [&](const ExprPtr& e) {
      return e->op == Op::Read && e->index == target ? operand : e;
    });
    append(body, std::move(rest));
    replaced_.insert(target);
  }

  Function& function_;
  Updated updated_;
  std::set<VarId> replaced_;
};

}  // namespace

std::set<VarId> update_in_place(Function& function, Updated updated) {
  return Updater(function, updated).run();
}

bool reads_place(const Expr& expr, const Expr& place) { return is_read(expr, *place_of(place)); }

}  // namespace clyth::codegen::classes
