#include "codegen/classes/signatures.hpp"

#include <algorithm>

#include "ir/analysis/effects.hpp"
#include "ir/walk.hpp"

namespace clyth::codegen::classes {
namespace {

using namespace ir;

/// The parameters that the function was declared with are its first variables. Those that were
/// dropped as unused are still there, so each instance gets the layout that its callers have.
std::vector<Leaf> declared_parameters(const Function& function) {
  auto end = static_cast<VarId>(function.variables.size());
  walk(function.body, [&](const Stmt& stmt) {
    for_each_target(stmt, [&](VarId id) {
      if (function.variables[id].role != Variable::Role::Parameter) end = std::min(end, id);
    });
  });
  std::vector<Leaf> leaves;
  for (VarId id = 0; id < end && function.variables[id].role != Variable::Role::Temporary; ++id) {
    const Variable& variable = function.variables[id];
    if (variable.type->is_number())
      leaves.push_back({id, parse_name(variable.name), variable.type});
  }
  return leaves;
}

std::vector<Group> group_parameters(const Function& function, bool is_kernel) {
  const std::vector<VarId>& ids = function.parameters;
  std::vector<Group> groups;
  std::vector<bool> is_grouped(ids.size());
  for (Group& group :
       find_groups(is_kernel ? std::vector<Leaf>() : declared_parameters(function))) {
    for (Group::Field& field : group.fields)
      field.slot = static_cast<int>(std::ranges::find(ids, field.slot) - ids.begin());
    std::erase_if(group.fields, [&](const Group::Field& f) { return f.slot == std::ssize(ids); });
    if (!group.type->is_struct() || group.fields.empty()) continue;
    for (const Group::Field& field : group.fields) is_grouped[field.slot] = true;
    groups.push_back(std::move(group));
  }
  for (int i = 0; i < std::ssize(ids); ++i) {
    if (!is_grouped[i]) groups.push_back({"", function.variables[ids[i]].type, {{i, ""}}});
  }
  std::ranges::sort(groups, {}, [](const Group& group) { return group.fields[0].slot; });
  return groups;
}

/// With `is_unpacked`, each item of a tuple is a result of its own.
std::vector<Group> group_results(const Function& function, bool is_unpacked) {
  const bool has_names = function.result_names.size() == function.results.size();
  std::vector<Leaf> leaves;
  for (int i = 0; i < std::ssize(function.results); ++i) {
    Name name =
        has_names ? parse_name(function.result_names[i]) : Name{"result" + std::to_string(i)};
    if (is_unpacked && !name.steps.empty() && name.steps[0].tag == kTuple) {
      name.root += name.steps[0].member.substr(std::string_view("item").size());
      name.steps.erase(name.steps.begin());
    }
    leaves.push_back({i, std::move(name), function.results[i]});
  }
  return find_groups(leaves);
}

/// For each function, whether a caller gives an item of its result a name of its own.
std::vector<bool> find_unpacked(const Program& program, std::span<const int> reached) {
  std::vector<bool> unpacked(program.functions.size());
  const auto is_item = [](const std::string& text) {
    const Name name = parse_name(text);
    return !name.steps.empty() && name.steps[0].tag == kTuple;
  };
  for (const int index : reached) {
    const Function& caller = program.functions[index];
    walk(caller.body, [&](const Stmt& stmt) {
      const auto* invoke = stmt.as<Invoke>();
      if (invoke == nullptr || invoke->call->op != Op::Call) return;
      const auto& names = program.functions[invoke->call->index].result_names;
      for (std::size_t i = 0; i < std::min(names.size(), invoke->targets.size()); ++i) {
        if (is_item(names[i]) && !is_item(caller.variables[invoke->targets[i]].name))
          unpacked[invoke->call->index] = true;
      }
    });
  }
  return unpacked;
}

}  // namespace

bool Signature::updates(const Group& group) const {
  const auto is_twin = [&](const Group& other) {
    return other.name == group.name && other.type == group.type;
  };
  // A call that gives one number may stand in an expression, which must change nothing.
  const bool is_statement =
      results.size() > 1 || (results.size() == 1 && results[0].fields.size() > 1);
  return is_statement && group.type->is_struct() && std::ranges::count_if(results, is_twin) == 1 &&
         std::ranges::count_if(parameters, is_twin) == 1;
}

std::vector<Signature> find_signatures(const Program& program) {
  const std::vector<int> reached = callees_first(program);
  const std::vector<bool> unpacked = find_unpacked(program, reached);
  const EffectAnalysis effects(program);
  std::vector<Signature> signatures(program.functions.size());
  for (const int index : reached) {
    const Function& function = program.functions[index];
    signatures[index] = {group_parameters(function, index == 0),
                         group_results(function, unpacked[index]),
                         effects.of_function(index).is_pure()};
  }
  return signatures;
}

}  // namespace clyth::codegen::classes
