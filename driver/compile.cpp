#include "driver/compile.hpp"

#include <utility>

#include "codegen/print.hpp"
#include "driver/geometry.hpp"
#include "ir/linkage.hpp"

namespace clyth::driver {
namespace {

std::vector<std::string> describe(const Compiled& compiled,
                                  ir::Callback<std::string(int)> name_of) {
  std::vector<std::string> lines = compiled.conditions.describe(name_of);
  const LaunchKind& kind = compiled.kind;
  if (kind.layout == codegen::Layout::Dense) lines.emplace_back("arrays are contiguous");
  if (kind.layout == codegen::Layout::Rows)
    lines.emplace_back("the last axis of each array is contiguous");
  if (kind.aligned && compiled.coarsening.lanes > 1) lines.emplace_back("arrays are aligned");
  if (kind.small) lines.emplace_back("sizes fit 32 bits");
  if (kind.no_offset) lines.emplace_back("there is no global offset");
  if (kind.unaliased) lines.emplace_back("no array that is written overlaps another");
  return lines;
}

}  // namespace

Compiled compile(const KernelDefinition::State& kernel, const Checked& checked,
                 const LaunchKind& kind, const ir::LaunchValues* launch,
                 ir::Callback<std::string(int)> name_of) {
  Compiled compiled{kind};
  if (!checked.cooperative) {
    compiled.mapping = {kind.dimensions, order_dimensions(checked, kind.dimensions), kind.is_cpu,
                        kind.no_offset, kind.small};
    const std::array order = compiled.mapping->order;
    compiled.mapping->is_tiled = kind.dimensions > 1 && checked.work_items.along_rows[order[1]];
  }
  Recipe recipe{.ranges = {launch, kind.small, kind.no_offset, kind.dimensions, kernel.checked},
                .arrays = {kind.layout, kind.small, kind.unaliased},
                .mapping = compiled.mapping,
                .for_gpu = !kind.is_cpu,
                .rounds_divisions = kernel.fp == FloatMode::Exact && !kind.exact_divide_sqrt,
                .reported_ids = kind.dimensions,
                .tuning = kind.general ? Tuning{.lanes = 1} : kernel.tuning,
                .aligned = kind.aligned,
                .ranged = &compiled.ranged};
  if (kind.group_capacity > 0 && !kernel.is_task) {
    recipe.serialization = {kind.dimensions, kind.group_capacity, kind.small};
    recipe.row = kind.row;
  }
  ir::Program optimized = optimize(checked, recipe, compiled.conditions);
  const Legal legal = legalize(std::move(optimized), recipe);
  compiled.is_serialized = recipe.serialization.has_value();
  compiled.requirements = legal.requirements;
  compiled.coarsening = legal.coarsening;
  const ir::Function& function = legal.program.kernel();
  for (const ir::VarId id : function.parameters)
    compiled.parameters.push_back(function.variables[id]);

  Variant variant{.kernel_name = codegen::legal_name(kernel.name),
                  .build_options = build_options(kernel.fp, kind.exact_divide_sqrt),
                  .sites = describe_sites(legal),
                  .conditions = describe(compiled, name_of),
                  .general = kind.general,
                  .prints = legal.prints};
  for (const ir::ExprPtr& call : legal.requirements.externs) {
    variant.externs.push_back({call->text, call->linkage->source, call->linkage->span.location()});
  }
  codegen::SourceFileWriter writer({variant.kernel_name});
  writer.add(legal.program,
             {variant.kernel_name, legal.requirements, kernel.fp != FloatMode::Exact},
             [](auto) { return std::vector<std::string>(); });
  variant.source = writer.finish({});
  compiled.variant = std::make_shared<const Variant>(std::move(variant));
  return compiled;
}

}  // namespace clyth::driver
