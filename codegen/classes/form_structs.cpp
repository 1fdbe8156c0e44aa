// The front end takes instances apart into numbers, so that the optimizer sees through them. This
// pass puts them together again for the reader.
//
// Some variables get a place in a struct, each a place of its own. That is right whichever they
// are, so names only decide how well the code reads. Then neighbouring assignments that fill a
// struct become one, and the members of one struct that are passed together become that struct.
#include "codegen/classes/form_structs.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "codegen/classes/signatures.hpp"
#include "ir/passes/passes.hpp"
#include "ir/walk.hpp"

namespace clyth::codegen {
namespace {

using namespace ir;
using classes::Group;
using classes::Signature;
using Role = Variable::Role;

/// Values by their paths in a struct.
using Parts = std::map<std::string, ExprPtr>;

ExprPtr follow(ExprPtr whole, std::string_view path) {
  for (const char index : path) whole = member(std::move(whole), index);
  return whole;
}

/// A value that has the parts under `path`, with anything in its other members. Null for no parts.
ExprPtr gather(const Type* type, const Parts& parts, const std::string& path) {
  const auto first = parts.lower_bound(path);
  if (first == parts.end() || !first->first.starts_with(path)) return nullptr;
  if (!type->is_struct()) return first->second;
  std::vector<ExprPtr> members;
  ExprPtr source;
  bool is_copy = true;
  bool is_zero = true;
  for (int i = 0; i < std::ssize(type->members); ++i) {
    const ExprPtr part = gather(type->members[i].type, parts, path + static_cast<char>(i));
    members.push_back(part);
    if (!part) continue;
    if (!source && part->op == Op::Member) source = (*part)[0];
    is_copy = is_copy && part->op == Op::Member && part->index == i && same(*(*part)[0], *source);
    is_zero = is_zero && (part->type->is_struct()
                              ? part->op == Op::Struct && part->operands.empty()
                              : part->is_constant() && same(*part, *constant(part->type, 0)));
  }
  if (is_copy && source->type == type) return source;
  return make_struct(type, is_zero ? std::vector<ExprPtr>() : members);
}

std::vector<ExprPtr> gather_all(std::span<const Group> groups, std::span<const ExprPtr> values) {
  std::vector<ExprPtr> gathered;
  for (const Group& group : groups) {
    Parts parts;
    for (const Group::Field& field : group.fields) parts[field.path] = values[field.slot];
    gathered.push_back(gather(group.type, parts, ""));
  }
  return gathered;
}

const Type* result_type(const Signature& signature) {
  return signature.results.size() == 1 ? signature.results[0].type : void_type();
}

class Former {
 public:
  /// `layouts` are the structs that functions take and give.
  Former(Function& function, const Signature& own, std::span<const Signature> signatures,
         std::span<const Type* const> layouts)
      : function_(function), own_(own), signatures_(signatures), layouts_(layouts) {}

  void run() {
    survey();
    place_parameters();
    expand(function_.body, [&](Stmt&& stmt, Body& out) { place_results(std::move(stmt), out); });
    place_locals(Role::Named);
    place_locals(Role::Temporary);
    function_.results.clear();
    function_.result_names.clear();
    for (const Group& group : own_.results) {
      function_.results.push_back(group.type);
      function_.result_names.push_back(group.name);
    }
    convert(function_.body);
    if (!places_.empty()) fold_temporaries(function_);
  }

 private:
  struct Place {
    VarId whole = 0;
    std::string path;
  };

  void survey() {
    walk(function_.body, [&](const Stmt& stmt) {
      for_each_target(stmt, [&](VarId id) { ++writes_[id]; });
      if (const auto* loop = stmt.as<For>()) fixed_.insert(loop->counter);
    });
    walk_exprs(function_.body, [&](const Expr& expr) {
      if (expr.op == Op::Read) read_.insert(expr.index);
    });
    fixed_.insert(function_.parameters.begin(), function_.parameters.end());
  }

  /// `ids` has the variable for each of the group's slots, unless the slots are variables.
  VarId add_struct(const Group& group, std::string name, Role role, std::span<const VarId> ids) {
    const VarId whole = function_.add_variable(std::move(name), group.type, role);
    for (const Group::Field& field : group.fields) {
      places_[ids.empty() ? field.slot : ids[field.slot]] = {whole, field.path};
      paths_[whole].push_back(field.path);
    }
    return whole;
  }

  void place_parameters() {
    const std::vector<VarId> old = std::exchange(function_.parameters, {});
    for (const Group& group : own_.parameters) {
      const VarId id = group.type->is_struct() ? add_struct(group, group.name, Role::Parameter, old)
                                               : old[group.fields[0].slot];
      function_.variables[id].by_reference = own_.updates(group);
      function_.parameters.push_back(id);
    }
  }

  /// What the user calls the value that a field with this path is part of.
  static std::string name_of_whole(const std::string& text, std::string_view path) {
    classes::Name name = classes::parse_name(text);
    for (std::size_t i = 0; i + path.size() < name.steps.size(); ++i)
      name.root += "." + name.steps[i].member;
    return name.root;
  }

  /// Gives each struct that a call returns a variable. Targets that nothing else assigns live in
  /// it, and the others are assigned from it.
  void place_results(Stmt&& stmt, Body& out) {
    auto* invoke = stmt.as<Invoke>();
    if (invoke == nullptr || invoke->call->op != Op::Call) return out.push_back(std::move(stmt));
    std::vector<VarId> old = std::exchange(invoke->targets, {});
    Body copies;
    for (const Group& group : signatures_[invoke->call->index].results) {
      if (!group.type->is_struct()) {
        invoke->targets.push_back(old[group.fields[0].slot]);
        continue;
      }
      const bool can_stay = std::ranges::all_of(group.fields, [&](const Group::Field& field) {
        return writes_[old[field.slot]] == 1 && !fixed_.contains(old[field.slot]);
      });
      std::string name = group.type->tag.starts_with('#') ? group.name : "";
      Role role = Role::Temporary;
      for (const Group::Field& field : group.fields) {
        VarId& id = old[field.slot];
        const Variable target = function_.variables[id];
        if (!can_stay) {
          const VarId next = function_.add_variable(target.name, target.type, Role::Temporary);
          if (read_.contains(id)) copies.push_back({Assign{id, function_.read(next)}, stmt.span});
          id = next;
        } else if (role != Role::Named && target.role == Role::Named && !target.is_implicit) {
          name = name_of_whole(target.name, field.path);
          role = Role::Named;
        }
      }
      invoke->targets.push_back(
          add_struct(group, name.empty() ? classes::member_for(group.type->tag) : name, role, old));
    }
    out.push_back(std::move(stmt));
    append(out, std::move(copies));
  }

  /// The smallest of the layouts that functions use which has room for a group.
  [[nodiscard]] std::optional<Group> fit_layout(const Group& group) const {
    for (const Type* layout : layouts_) {
      if (std::optional<Group> fitted = classes::fit(group, layout)) return fitted;
    }
    return std::nullopt;
  }

  void place_locals(Role role) {
    std::vector<classes::Leaf> leaves;
    for (const auto& [id, writes] : writes_) {
      const Variable& variable = function_.variables[id];
      // A temporary that is assigned once is a field on its way somewhere.
      if (variable.role != role || !variable.type->is_number() || !read_.contains(id) ||
          fixed_.contains(id) || places_.contains(id) || (role == Role::Temporary && writes == 1)) {
        continue;
      }
      leaves.push_back({id, classes::parse_name(variable.name), variable.type});
    }
    for (const Group& group : classes::find_groups(leaves)) {
      if (!group.type->is_struct()) continue;
      const std::optional<Group> fitted = fit_layout(group);
      const bool is_several = group.fields.size() > 1;
      if (fitted ? is_several || classes::count_leaves(*fitted->type) == 1
                 : is_several && group.type->tag != classes::kTuple) {
        add_struct(fitted ? *fitted : group, group.name, role, {});
      }
    }
  }

  ExprPtr convert_call(const Expr& old) {
    std::vector<ExprPtr> operands;
    for (const ExprPtr& operand : old.operands) operands.push_back(convert(operand));
    const Signature& callee = signatures_[old.index];
    return call(old.index, result_type(callee), gather_all(callee.parameters, operands));
  }

  ExprPtr convert(const ExprPtr& expr) {
    if (expr->op == Op::Call)
      return follow(convert_call(*expr), signatures_[expr->index].results[0].fields[0].path);
    if (expr->op != Op::Read) return map_operands(expr, [&](const auto& e) { return convert(e); });
    const auto place = places_.find(expr->index);
    if (place == places_.end()) return expr;
    return follow(function_.read(place->second.whole), place->second.path);
  }

  [[nodiscard]] Assign assign(const Place& place, ExprPtr value) const {
    if (!place.path.empty()) value = insert(function_.read(place.whole), value, place.path);
    return {place.whole, std::move(value)};
  }

  /// Whether the statements begin by assigning every variable that lives in a place, with none
  /// reading another's new value. Gives how many do, or zero.
  [[nodiscard]] std::size_t filling(std::span<const Stmt> rest, const Place& outer) const {
    const auto is_inside = [&](const std::string& path) { return path.starts_with(outer.path); };
    const auto count =
        static_cast<std::size_t>(std::ranges::count_if(paths_.at(outer.whole), is_inside));
    if (count > rest.size()) return 0;
    std::set<VarId> assigned;
    const auto is_new = [&](const Expr& e) {
      return e.op == Op::Read && assigned.contains(e.index);
    };
    for (const Stmt& stmt : rest.first(count)) {
      const auto* one = stmt.as<Assign>();
      const auto place = one != nullptr ? places_.find(one->target) : places_.end();
      if (place == places_.end() || place->second.whole != outer.whole ||
          !is_inside(place->second.path) || one->value->op == Op::Insert ||
          any_node(*one->value, is_new) || !assigned.insert(one->target).second) {
        return 0;
      }
    }
    return count;
  }

  /// Makes one of as many assignments as it can, and gives their number.
  std::size_t convert_assignments(std::span<const Stmt> rest, Body& out) {
    const Assign& first = *rest[0].as<Assign>();
    const Place place = places_.at(first.target);
    for (std::size_t depth = 0; depth < place.path.size(); ++depth) {
      const Place outer{place.whole, place.path.substr(0, depth)};
      const std::size_t count = filling(rest, outer);
      if (count == 0) continue;
      Parts parts;
      for (const Stmt& stmt : rest.first(count))
        parts[places_.at(stmt.as<Assign>()->target).path] = convert(stmt.as<Assign>()->value);
      const Type* type = follow(function_.read(outer.whole), outer.path)->type;
      out.push_back({assign(outer, gather(type, parts, outer.path)), rest[0].span});
      return count;
    }
    out.push_back({assign(place, convert(first.value)), rest[0].span});
    return 1;
  }

  void convert_invoke(Invoke invoke, Span span, Body& out) {
    const bool is_call = invoke.call->op == Op::Call;
    invoke.call = is_call ? convert_call(*invoke.call) : convert(invoke.call);
    Body copies;
    for (VarId& id : invoke.targets) {
      const auto place = places_.find(id);
      if (place == places_.end()) continue;
      id = function_.add_variable("result", function_.variables[id].type, Role::Temporary);
      copies.push_back({assign(place->second, function_.read(id)), span});
    }
    const Signature* callee = is_call ? &signatures_[invoke.call->index] : nullptr;
    if (is_call && callee->is_pure && invoke.targets.size() == 1 &&
        !callee->updates(callee->results[0])) {
      out.push_back({Assign{invoke.targets[0], invoke.call}, span});
    } else {
      out.push_back({std::move(invoke), span});
    }
    append(out, std::move(copies));
  }

  void convert(Body& body) {
    Body out;
    for (std::span<Stmt> rest = body; !rest.empty();) {
      Stmt& stmt = rest[0];
      std::size_t count = 1;
      if (const auto* one = stmt.as<Assign>(); one != nullptr && places_.contains(one->target)) {
        count = convert_assignments(rest, out);
      } else if (auto* invoke = stmt.as<Invoke>()) {
        convert_invoke(std::move(*invoke), stmt.span, out);
      } else {
        for_each_expr(stmt, [&](ExprPtr& root) { root = convert(root); });
        for_each_body(stmt, [&](Body& inner) { convert(inner); });
        if (auto* result = stmt.as<Return>())
          result->values = gather_all(own_.results, result->values);
        out.push_back(std::move(stmt));
      }
      rest = rest.subspan(count);
    }
    body = std::move(out);
  }

  Function& function_;
  const Signature& own_;
  std::span<const Signature> signatures_;
  std::span<const Type* const> layouts_;
  std::map<VarId, int> writes_;
  std::set<VarId> read_;
  std::set<VarId> fixed_;  ///< Parameters and counters, which no local struct can hold.
  std::map<VarId, Place> places_;
  std::map<VarId, std::vector<std::string>> paths_;  ///< The places that are taken in each struct.
};

void add_layout(const Type* type, std::vector<const Type*>& layouts) {
  if (!type->is_struct() || std::ranges::count(layouts, type) > 0) return;
  layouts.push_back(type);
  for (const Type::Member& member : type->members) add_layout(member.type, layouts);
}

bool may_have_structs(const Function& function) {
  return std::ranges::any_of(function.variables, [](const Variable& variable) {
    return variable.name.find_first_of("{#") != std::string::npos;
  });
}

}  // namespace

void form_structs(Program& program) {
  if (program.functions.size() == 1 && !may_have_structs(program.kernel())) return;
  const std::vector<Signature> signatures = classes::find_signatures(program);
  std::vector<const Type*> layouts;
  for (const Signature& signature : signatures) {
    for (const Group& group : signature.parameters) add_layout(group.type, layouts);
    for (const Group& group : signature.results) add_layout(group.type, layouts);
  }
  std::ranges::stable_sort(layouts, {}, [](const Type* t) { return classes::count_leaves(*t); });
  for (const int index : callees_first(program))
    Former(program.functions[index], signatures[index], signatures, layouts).run();
}

}  // namespace clyth::codegen
