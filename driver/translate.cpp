// Translation ahead of time: one variant that assumes only what its signature says.
#include <fmt/core.h>

#include <algorithm>

#include "codegen/print.hpp"
#include "driver/manifest.hpp"
#include "driver/pipeline.hpp"
#include "driver/signature.hpp"
#include "frontend/check/check.hpp"
#include "ir/dump.hpp"

namespace clyth {
namespace driver {
namespace {

using frontend::fail;
using frontend::Kind;
using frontend::Value;
using State = KernelDefinition::State;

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

void describe_launch(State& kernel, Signature& signature, const Checked& checked,
                     KernelEntry& entry) {
  for (std::size_t which = 0; which < kernel.sizes.size(); ++which) {
    std::string text = which == 0 ? inferred_size(kernel, signature, checked.work_items) : "";
    if (std::optional<BoundValue>& bound = kernel.sizes[which]) {
      const std::optional<Value> value = signature.evaluate(*bound);
      if (!value) {
        text = bound->text();
      } else if (!value->is(Kind::None)) {
        constant_sizes(*value, which, bound->span());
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
