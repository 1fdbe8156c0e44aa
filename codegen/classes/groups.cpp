#include "codegen/classes/groups.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace clyth::codegen::classes {
namespace {

using ir::Type;

/// A path has one byte for a member's index.
constexpr std::size_t kMostLeaves = 100;

bool is_numeral(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

/// Where a union has one alternative with a value, names do not mention it. This adds the step.
void name_alternatives(std::span<Leaf> leaves, std::size_t depth) {
  const auto tag_of = [&](const Leaf& leaf) {
    return depth < leaf.name.steps.size() ? leaf.name.steps[depth].tag : "";
  };
  const bool is_union = std::ranges::count(leaves, kUnion, tag_of) > 0;
  for (Leaf& leaf : leaves) {
    const std::string tag = tag_of(leaf);
    if (tag == kUnion || (!is_union && !tag.empty())) continue;
    leaf.name.steps.insert(
        leaf.name.steps.begin() + static_cast<std::ptrdiff_t>(depth),
        {tag.empty() || tag == kTuple ? "value" : member_for(tag), std::string(kUnion)});
  }
}

/// The type of what the leaves' first `depth` steps lead to. Adds each leaf's field.
const Type* lay_out(std::vector<Leaf> leaves, std::size_t depth, const std::string& path,
                    std::vector<Group::Field>& fields) {
  if (leaves.size() == 1 && leaves[0].name.steps.size() == depth) {
    fields.push_back({leaves[0].slot, path});
    return leaves[0].type;
  }
  name_alternatives(leaves, depth);
  std::stable_partition(leaves.begin(), leaves.end(), [&](const Leaf& leaf) {
    return leaf.name.steps[depth] == Name::Step{"kind", std::string(kUnion)};
  });
  std::vector<std::vector<Leaf>> parts;
  for (Leaf& leaf : leaves) {
    const auto part = std::ranges::find_if(parts, [&](const std::vector<Leaf>& others) {
      const auto& steps = others[0].name.steps;
      const bool both_end = steps.size() == depth + 1 && leaf.name.steps.size() == depth + 1;
      return steps[depth] == leaf.name.steps[depth] && !both_end;
    });
    (part != parts.end() ? *part : parts.emplace_back()).push_back(std::move(leaf));
  }
  const std::string tag = parts[0][0].name.steps[depth].tag;
  if (parts.size() == 1 && (tag == kTuple || tag == kUnion))
    return lay_out(std::move(parts[0]), depth + 1, path, fields);
  std::vector<Type::Member> members;
  for (std::vector<Leaf>& part : parts) {
    std::string name = part[0].name.steps[depth].member;
    const std::string inner = path + static_cast<char>(members.size());
    members.push_back({std::move(name), lay_out(std::move(part), depth + 1, inner, fields)});
  }
  return ir::struct_type(tag, std::move(members));
}

}  // namespace

std::string member_for(std::string name) {
  if (!name.empty() && name[0] >= 'A' && name[0] <= 'Z') name[0] = static_cast<char>(name[0] | ' ');
  return name;
}

Name parse_name(std::string_view text) {
  std::size_t end = text.find_first_of(".#");
  Name name{std::string(text.substr(0, end))};
  while (end != std::string_view::npos) {
    const std::size_t start = end;
    end = text.find_first_of(".#", start + 1);
    const std::string part(text.substr(0, end).substr(start + 1));
    const std::size_t brace = part.find('}');
    const bool is_alternative =
        (part.starts_with("as") && is_numeral(part.substr(2))) ||
        (end != std::string_view::npos && text.substr(end).starts_with(".{" + part + "}"));
    if (text[start] == '#' || is_alternative) {
      name.steps.push_back({member_for(part), std::string(kUnion)});
    } else if (part.starts_with('{') && brace != std::string::npos) {
      name.steps.push_back({part.substr(brace + 1), part.substr(1, brace - 1)});
    } else if (is_numeral(part)) {
      name.steps.push_back({"item" + part, std::string(kTuple)});
    } else {
      name = {std::string(text.substr(0, end))};  // a part of an array, which stays apart
    }
  }
  return name;
}

std::vector<Group> find_groups(std::span<const Leaf> leaves) {
  std::vector<std::vector<Leaf>> sets;
  std::map<std::string, std::size_t> latest;
  for (const Leaf& leaf : leaves) {
    const auto excludes = [&](const Leaf& other) { return other.name.steps == leaf.name.steps; };
    const auto is_tag = [](const Leaf& one) {
      return one.name.steps.size() == 1 && one.name.steps[0].tag == kUnion;
    };
    const auto is_plain = [](const Leaf& one) { return one.name.steps.empty(); };
    const auto [entry, added] = latest.try_emplace(leaf.name.root, sets.size());
    const auto joins = [&](const std::vector<Leaf>& set) {
      if (set.size() == kMostLeaves || std::ranges::any_of(set, excludes)) return false;
      // A plain number belongs with nothing but its union's tag.
      if (is_plain(leaf)) return std::ranges::all_of(set, is_tag);
      return is_tag(leaf) || std::ranges::none_of(set, is_plain);
    };
    if (added || !joins(sets[entry->second])) {
      entry->second = sets.size();
      sets.emplace_back();
    }
    sets[entry->second].push_back(leaf);
  }
  std::vector<Group> groups;
  for (std::vector<Leaf>& set : sets) {
    Group& group = groups.emplace_back(Group{set[0].name.root});
    group.type = lay_out(std::move(set), 0, "", group.fields);
  }
  return groups;
}

std::optional<Group> fit(const Group& group, const Type* type) {
  Group result{group.name, type};
  std::set<std::string> taken;
  for (const Group::Field& field : group.fields) {
    const Type* own = group.type;
    const Type* other = type;
    std::string path;
    for (const char index : field.path) {
      const Type::Member& member = own->members[static_cast<unsigned char>(index)];
      const auto found = std::ranges::find(other->members, member.name, &Type::Member::name);
      if (own->tag != other->tag || found == other->members.end()) return std::nullopt;
      path += static_cast<char>(found - other->members.begin());
      own = member.type;
      other = found->type;
    }
    if (own != other || !taken.insert(path).second) return std::nullopt;
    result.fields.push_back({field.slot, std::move(path)});
  }
  return result;
}

int count_leaves(const Type& type) {
  int count = type.is_struct() ? 0 : 1;
  for (const Type::Member& member : type.members) count += count_leaves(*member.type);
  return count;
}

}  // namespace clyth::codegen::classes
