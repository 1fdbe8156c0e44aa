// Translation ahead of time: one variant that assumes only what its signature says.
#include <fmt/core.h>

#include <algorithm>

#include "codegen/print.hpp"
#include "driver/arguments.hpp"
#include "driver/groups.hpp"
#include "driver/manifest.hpp"
#include "driver/pipeline.hpp"
#include "frontend/check/check.hpp"
#include "frontend/library/library.hpp"
#include "ir/dump.hpp"

namespace clyth {
namespace driver {
namespace {

using frontend::fail;
using frontend::Kind;
using frontend::TypeSpec;
using frontend::Value;
using State = KernelDefinition::State;

/// Thrown when a bound value needs a parameter that only a launch knows.
struct NeedsLaunch {};

bool names_array(const Value& value) {
  return (value.is(Kind::Type) && value.type().shape) || value.is(Kind::Shared) ||
         value.is(Kind::Outline) ||
         (value.is_sequence() && std::ranges::any_of(value.items(), names_array));
}

/// Of a Type, a Shared or an Outline. The extents of the last two are left to the launch.
TypeSpec type_of(const Value& value) {
  if (value.is(Kind::Type)) return value.type();
  return {value.type().dtype, false, Shape(value.type().shape->size(), ir::kDynamic)};
}

ir::Space space_of(const Value& value) {
  return value.is(Kind::Shared) ? ir::Space::Local : ir::Space::Global;
}

class Signature {
 public:
  Signature(State& kernel, const TranslationUnit& unit)
      : kernel_(kernel), names_(kernel.names), values_(kernel.parameters.size()) {
    given_.resize(values_.size());
    for (const auto& [name, constant] : unit.arguments) {
      const auto found = std::ranges::find(kernel.names, name);
      if (found == kernel.names.end()) {
        fail(kernel.closure().span(), fmt::format("'{}' has no parameter '{}'", kernel.name, name),
             ir::did_you_mean(name, kernel.names));
      }
      given_[found - kernel.names.begin()] = constant.value();
    }
  }

  std::vector<Value> resolve_all() {
    std::vector<Value> all;
    std::vector<std::string> missing;
    std::string options;
    for (std::size_t i = 0; i < given_.size(); ++i) {
      if (const std::optional<Value> value = resolve(i)) {
        all.push_back(*value);
        continue;
      }
      missing.push_back(kernel_.names[i]);
      options += fmt::format(" -a {}={}", missing.back(),
                             kernel_.parameters[i].is_const ? "VALUE" : "TYPE");
    }
    if (missing.empty()) return all;
    std::string list;
    for (const std::string& name : missing)
      list += fmt::format("{}'{}'", list.empty() ? "" : ", ", name);
    fail(kernel_.closure().span(),
         fmt::format("'{}' cannot be translated without knowing {}", kernel_.name, list),
         fmt::format("add{}, with types such as 'float32[:]' or int; or annotate the parameters",
                     options));
  }

  /// A bound value, if the compile-time parameters decide it.
  std::optional<Value> evaluate(BoundValue& bound) {
    try {
      return bound.evaluate([&](std::size_t i) {
        const std::optional<Value> value = resolve(i);
        if (!value || !is_static(*value)) throw NeedsLaunch{};
        return *value;
      });
    } catch (const NeedsLaunch&) {
      return std::nullopt;
    }
  }

  /// Of an Op::Argument, which is a parameter or an item of one.
  [[nodiscard]] const std::string& name(int argument) const { return names_[argument]; }
  [[nodiscard]] const Value& value(int argument) const { return *values_[argument]; }

 private:
  std::optional<Value> resolve(std::size_t i) {
    Parameter& parameter = kernel_.parameters[i];
    if (values_[i]) return values_[i];
    std::optional<Value> value = given_[i];
    const bool is_shared = parameter.fallback && parameter.fallback->is(Kind::Shared);
    if (!value && parameter.annotation && !parameter.is_const && !is_shared) {
      value = Value::of(Kind::Type, *parameter.annotation);
    }
    // A type stands for a run-time value, unless it is the value itself: `dtype=float32`.
    const bool is_declared = value && value->is(Kind::Type) && !parameter.is_const;
    if (!value) value = parameter.bound ? evaluate(*parameter.bound) : parameter.fallback;
    if (!value) return std::nullopt;
    const bool may_hold_types = given_[i] && !parameter.is_const && !parameter.annotation;
    const bool has_items = may_hold_types && (unpack(Constant(*value)) || types_of_fields(*value));
    Value result = has_items
                       ? declare_items(Constant(*value), kernel_.names[i], parameter.syntax->span)
                   : is_declared ? run_time_parameter(i, value->type(), ir::Space::Global)
                                 : interpret(i, *value);
    return values_[i] = std::move(result);
  }

  /// Each type in a group becomes a run-time parameter of its own.
  Value declare_items(const Constant& constant, const std::string& name, ir::Span span) {
    if (const std::optional<Value> fields = types_of_fields(constant.value()))
      return declare_items(Constant(*fields), name, span);
    if (const std::optional<Unpacked> group = unpack(constant)) {
      std::vector<Item> items;
      for (const auto& [keyword, item] : group->items) {
        const bool is_class = group->kind == Group::Kind::Instance && items.empty();
        items.push_back(
            {keyword, is_class
                          ? item.value()
                          : declare_items(item, name_of_item(name, items.size(), keyword), span)});
      }
      return make_group(group->kind, std::move(items), span);
    }
    const Value& value = constant.value();
    frontend::refuse_missing_type({value, span});
    if (!value.is(Kind::Type) && !names_array(value)) return value;
    names_.push_back(name);
    values_.emplace_back(placeholder_for(type_of(value), space_of(value), values_.size()));
    return *values_.back();
  }

  [[nodiscard]] Value placeholder_for(TypeSpec type, ir::Space space, std::size_t i) const {
    if (type.space != ir::Space::Global) space = type.space;  // an image
    if (type.shape) return placeholder(ir::array_type(type.dtype, space, *type.shape), false, i);
    if (type.weak) type.dtype.scalar = ir::weak_type(type.dtype.scalar, kernel_.settings.real);
    return placeholder(ir::number_type(type.dtype), type.weak, i);
  }

  [[noreturn]] void contradict(const Parameter& parameter, const std::string& given) const {
    fail(parameter.syntax->span,
         fmt::format("'{}' must be {}, and it is given as {}", parameter.syntax->name,
                     parameter.annotation->name(), given));
  }

  [[nodiscard]] Value run_time_parameter(std::size_t i, TypeSpec type, ir::Space space) {
    const Parameter& parameter = kernel_.parameters[i];
    if (const std::optional<TypeSpec>& wanted = parameter.annotation) {
      if (wanted->shape.has_value() != type.shape.has_value() || wanted->space != type.space)
        contradict(parameter, type.name());
      if (type.shape && wanted->dtype.lanes > 1 && !type.shape->empty() && type.dtype.lanes == 1 &&
          (type.shape->back() == wanted->dtype.lanes || type.shape->back() == ir::kDynamic)) {
        type.dtype.lanes = wanted->dtype.lanes;
        type.shape->pop_back();
      }
      const auto agree = [](std::int64_t a, std::int64_t b) {
        return a == b || a == ir::kDynamic || b == ir::kDynamic;
      };
      if (type.shape && (type.dtype != wanted->dtype ||
                         !std::ranges::equal(*type.shape, *wanted->shape, agree))) {
        contradict(parameter, type.name());
      }
      if (!type.shape) type = *wanted;
      for (std::size_t axis = 0; type.shape && axis < type.shape->size(); ++axis) {
        if ((*type.shape)[axis] == ir::kDynamic) (*type.shape)[axis] = (*wanted->shape)[axis];
      }
    }
    if (type.dtype.record != nullptr && !type.shape)
      return declare_items(Constant::dtype(type.dtype), kernel_.names[i], parameter.syntax->span);
    return placeholder_for(std::move(type), space, i);
  }

  [[nodiscard]] Value interpret(std::size_t i, const Value& value) {
    const Parameter& parameter = kernel_.parameters[i];
    if (value.is(Kind::Shared) || value.is(Kind::Outline)) {
      return run_time_parameter(i, type_of(value), space_of(value));
    }
    frontend::refuse_missing_type({value, parameter.syntax->span});
    if (names_array(value)) {
      fail(parameter.syntax->span, "an array cannot be a compile-time value",
           "leave it out of @clyth.const, and give its type as an annotation");
    }
    if (!parameter.annotation || value.is(Kind::None)) return value;
    if (parameter.annotation->shape || (!value.is_numeric() && !value.is_sequence()))
      contradict(parameter, represent(value));
    if (const auto number = Constant(value).as_number();
        number && parameter.annotation->dtype.lanes == 1) {
      return Value::number(convert_scalar(kernel_, parameter, *number));
    }
    return frontend::call_constant(Value::of(Kind::Type, *parameter.annotation), {value},
                                   parameter.syntax->span);
  }

  State& kernel_;
  std::vector<std::optional<Value>> given_;
  /// Of the parameters, and then of their items.
  std::vector<std::string> names_;
  std::vector<std::optional<Value>> values_;
};

std::string exported_name(const TranslationUnit& unit, const std::vector<std::string>& taken) {
  const State& kernel = unit.kernel.state();
  std::string name = unit.rename.empty() ? kernel.name : unit.rename;
  const bool is_taken = std::ranges::count(taken, name) > 0;
  if (is_taken || codegen::legal_name(name) != name) {
    fail(kernel.closure().span(),
         is_taken ? fmt::format("two kernels are named '{}'", name)
                  : fmt::format("'{}' cannot be the name of a kernel in OpenCL C", name),
         fmt::format("rename the function, or add --rename {}=NAME", kernel.name));
  }
  return name;
}

bool is_extent(const ir::Variable& parameter) {
  return parameter.host && parameter.host->op != ir::Op::Argument;
}

void remove_extents(ir::Function& kernel, const Signature& signature) {
  ir::walk(kernel.body, [&](const ir::Stmt& stmt) {
    ir::for_each_expr(stmt, [&](const ir::ExprPtr& root) {
      ir::walk_exprs(*root, [&](const ir::Expr& expr) {
        if (expr.op != ir::Op::Read || !is_extent(kernel.variables[expr.index])) return;
        const ir::Expr& extent = *kernel.variables[expr.index].host;
        fail(stmt.span.file != nullptr ? stmt.span : kernel.span,
             fmt::format("this needs the extent {}.shape[{}], which --no-extents leaves out",
                         signature.name(extent[0]->index), extent.index),
             "pass the size as a parameter, or fix it in the array's type: float32[:, 3]");
      });
    });
  });
  std::erase_if(kernel.parameters, [&](ir::VarId id) { return is_extent(kernel.variables[id]); });
}

std::vector<ParameterEntry> list_parameters(const Signature& signature, const Checked& checked,
                                            const TranslationOptions& options) {
  using enum ParameterEntry::Kind;
  std::vector<ParameterEntry> entries;
  std::vector<ParameterEntry> extents;
  const ir::Function& kernel = checked.program.kernel();
  for (const ir::VarId id : kernel.parameters) {
    const int i = kernel.variables[id].host->index;
    const ir::Type& type = *signature.value(i).expr->type;
    const auto kind = !type.is_array()                 ? Scalar
                      : type.is_image()                ? Image
                      : type.space == ir::Space::Local ? Local
                                                       : Array;
    entries.push_back({.kind = kind,
                       .name = signature.name(i),
                       .type = type.is_array() ? type.name() : describe(signature.value(i)),
                       .dtype = type.dtype,
                       .shape = type.shape,
                       .access = {checked.uses[i].read, checked.uses[i].written}});
    for (int axis = 0; options.extents && kind != Image && axis < type.rank(); ++axis) {
      extents.push_back({.kind = Extent, .name = signature.name(i), .axis = axis});
    }
  }
  entries.insert(entries.end(), extents.begin(), extents.end());
  if (options.checked) entries.push_back({Faults});
  return entries;
}

/// The global size that the launch rules give, as Python, or "" if they give none.
std::string inferred_size(const State& kernel, const Signature& signature,
                          const ir::WorkItemUse& use) {
  if (kernel.is_task || use.dimensions == 0) return "1";
  std::string text;
  for (int d = 0; d < use.dimensions; ++d) {
    if (!use.extents[d]) return {};
    text +=
        (d == 0 ? "" : ", ") + ir::dump(*use.extents[d], [&](int i) { return signature.name(i); });
  }
  return use.dimensions == 1 ? text : "(" + text + ")";
}

void check_sizes(const Value& value, std::string_view name, ir::Span span) {
  const auto sizes = value.is_sequence() ? value.items() : std::span(&value, 1);
  const auto is_size = [](const Value& size) { return size.constant_integer().value_or(-1) >= 0; };
  if (sizes.size() <= ir::kMostDimensions && std::ranges::all_of(sizes, is_size)) return;
  fail(span, fmt::format("{} is one to three integers that are not negative, and this is {}", name,
                         represent(value)));
}

void describe_launch(State& kernel, Signature& signature, const Checked& checked,
                     KernelEntry& entry) {
  for (std::size_t which = 0; which < kernel.sizes.size(); ++which) {
    std::string text = which == 0 ? inferred_size(kernel, signature, checked.work_items) : "";
    if (std::optional<BoundValue>& bound = kernel.sizes[which]) {
      const std::optional<Value> value = signature.evaluate(*bound);
      if (!value) {
        text = bound->text();
      } else if (!value->is(Kind::None)) {
        check_sizes(*value, kSizeNames[which], bound->span());
        text = represent(*value);
      }
    }
    if (text.empty()) continue;
    entry.sizes.emplace_back(kSizeNames[which], std::move(text));
  }
}

KernelEntry translate_kernel(const TranslationUnit& unit, const std::string& name,
                             const TranslationOptions& options, codegen::SourceFileWriter& writer,
                             Translation& translation) {
  State& kernel = unit.kernel.state();
  const std::lock_guard lock(kernel.mutex);
  Signature signature(kernel, unit);
  const std::vector<Value> values = signature.resolve_all();
  const Checked checked = check(kernel, values, options.checked);
  translation.warnings.insert(translation.warnings.end(), checked.warnings.begin(),
                              checked.warnings.end());

  Recipe recipe{.ranges = {.checked = options.checked, .no_negative_indices = !options.extents},
                .arrays = {.all_extents = true},
                .ahead_of_time = true,
                .reported_ids = checked.work_items.dimensions};
  ir::LaunchConditions none;
  ir::Program optimized = optimize(checked, recipe, none);
  if (options.ir) translation.ir += ir::dump(optimized);
  Legal legal = legalize(std::move(optimized), recipe);
  ir::Function& function = legal.program.kernel();
  if (!options.extents) remove_extents(function, signature);

  constexpr std::array kModes{"default", "exact", "fast"};
  KernelEntry entry{
      .name = name,
      .python_name = kernel.name,
      .location = *kernel.location,
      .kind = kernel.is_task        ? "task"
              : checked.cooperative ? "cooperative"
                                    : "free",
      .fp = kModes[static_cast<int>(kernel.fp)],
      .real = kernel.settings.real,
      .build_options = build_options(kernel.fp, legal.requirements.float_division.has_value()),
      .extensions = codegen::extensions_of(legal.requirements),
      .local_bytes = legal.requirements.local_bytes,
      .needs_arrays_apart = checked.assumes_apart.has_value(),
      .parameters = list_parameters(signature, checked, options),
      .sites = describe_sites(legal)};
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (is_static(values[i])) entry.constants.emplace_back(kernel.names[i], represent(values[i]));
  }
  if (options.checked) entry.parameters.back().bytes = fault_bytes(entry.sites);
  translation.has_externs = translation.has_externs || !legal.requirements.externs.empty();
  describe_launch(kernel, signature, checked, entry);
  const auto comment = [&](std::span<const std::string> names) {
    for (std::size_t i = 0; i < names.size(); ++i) {
      entry.parameters[i].c_name = names[i];
      entry.parameters[i].c_type =
          codegen::c_declared_type(function.variables[function.parameters[i]], writer.structs());
    }
    return write_comment(entry);
  };
  writer.add(legal.program, {name, legal.requirements, kernel.fp != FloatMode::Exact}, comment);
  return entry;
}

}  // namespace
}  // namespace driver

Translation translate(std::span<const TranslationUnit> units, const TranslationOptions& options) {
  std::vector<std::string> names;
  for (const TranslationUnit& unit : units) names.push_back(driver::exported_name(unit, names));
  Translation translation;
  codegen::SourceFileWriter writer(names);
  std::vector<driver::KernelEntry> entries;
  for (const TranslationUnit& unit : units) {
    entries.push_back(
        driver::translate_kernel(unit, names[entries.size()], options, writer, translation));
  }
  std::vector<std::string> comment{
      "OpenCL C 1.2, translated from Python by clyth. Arrays are contiguous, in C order."};
  if (!options.checked) comment.emplace_back("Indices are not checked.");
  if (!options.extents)
    comment.emplace_back("Indices that only run time knows must not be negative.");
  translation.source = writer.finish(comment);
  if (options.manifest) translation.manifest = driver::write_manifest(entries, options);
  return translation;
}

}  // namespace clyth
