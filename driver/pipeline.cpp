#include "driver/pipeline.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "ir/text.hpp"
#include "ir/verify.hpp"
#include "ir/walk.hpp"

namespace clyth::driver {
namespace {

/// Builds for development verify after every pass, and others only before printing.
void after([[maybe_unused]] std::string_view pass, [[maybe_unused]] const ir::Program& program) {
#ifndef NDEBUG
  ir::verify(program, pass);
#endif
}

/// Drivers inline every call, so a few functions that each call the next twice would hang them.
void refuse_explosion(const ir::Program& program) {
  constexpr std::size_t kMostInlined = 1 << 22;
  std::vector<std::size_t> sizes(program.functions.size());
  for (const int index : ir::callees_first(program)) {
    const ir::Function& function = program.functions[index];
    std::size_t& size = sizes[index];
    ir::walk(function.body, [&](const ir::Stmt&) { ++size; });
    ir::walk_exprs(function.body, [&](const ir::Expr& expr) {
      if (expr.op == ir::Op::Call) size += sizes[expr.index];
    });
    if (size <= kMostInlined) continue;
    throw CompileError(ir::error_at(
        function.span,
        fmt::format("with all its calls inlined, this grows past {} statements", kMostInlined),
        "use a loop in place of repeated or recursive calls"));
  }
}

codegen::Coarsening use_lanes(ir::Program& program, const Recipe& recipe) {
  using enum Tuning::Spread;
  const Tuning& tuning = recipe.tuning;
  if (!recipe.for_gpu) return {codegen::vectorize(program, tuning.lanes, recipe.row)};
  if (!recipe.mapping) return {};
  // Successive rows share the loads of a stencil, and need no alignment.
  if (recipe.mapping->dimensions > 1 && (tuning.spread == Automatic || tuning.spread == Rows))
    return codegen::coarsen(program, {.lanes = tuning.lanes, .axis = 1, .spacing = 1});
  const int spacing = tuning.spread == Adjacent ? 1
                      : tuning.spread == Spaced ? codegen::kWaveSpacing
                                                : 0;
  return codegen::coarsen(program, {tuning.lanes, 0, spacing, recipe.aligned});
}

}  // namespace

Checked check(const KernelDefinition::State& kernel, std::span<const frontend::Value> signature,
              bool checked) {
  frontend::Settings settings = kernel.settings;
  settings.asserts = checked;
  auto [program, warnings, assumes_apart] =
      frontend::specialize(kernel.function, signature, settings);
  after("specialize", program);
  // Temporaries stay for now: range analysis needs variables to say what a loop must test.
  for (ir::Function& function : program.functions) ir::simplify_control(function);
  after("simplify_control", program);

  // What a launch means is decided here, before any optimization can change it.
  Checked result{{.assumes_apart = assumes_apart}, {}, std::move(warnings)};
  result.cooperative = kernel.is_task || ir::EffectAnalysis(program).of_function(0).cooperates;
  result.work_items = ir::analyze_work_items(program);
  if (!kernel.is_task) {
    for (const Diagnostic& warning : result.work_items.warnings) result.warnings.push_back(warning);
  }
  const auto uses = ir::array_uses(program);
  for (const ir::VarId id : program.kernel().parameters) {
    const auto argument = static_cast<std::size_t>(program.kernel().variables[id].host->index);
    result.uses.resize(std::max(result.uses.size(), argument + 1));
    result.uses[argument] = uses[0][id];
  }
  result.program = std::move(program);
  return result;
}

ir::Program optimize(const Checked& checked, Recipe& recipe, ir::LaunchConditions& conditions) {
  ir::Program program = checked.program;
  if (!recipe.ahead_of_time) {
    ir::hoist_to_host(program);
    after("hoist_to_host", program);
  }
  conditions = ir::apply_ranges(program, recipe.ranges);
  after("apply_ranges", program);
  if (recipe.ranged != nullptr) *recipe.ranged = program;
  if (recipe.ranges.checked) {
    ir::report_work_items(program, recipe.reported_ids);
  } else {
    ir::remove_checks(program);
  }
  if (!recipe.ahead_of_time) ir::report_printers(program, recipe.reported_ids);
  // Ranges are of the ids that the user sees, so mapping comes after them. It comes before
  // narrowing, so that its own arithmetic is narrowed too.
  if (recipe.mapping) {
    ir::map_work_items(program, *recipe.mapping);
    after("map_work_items", program);
  } else if (recipe.for_gpu && !recipe.ranges.small && !recipe.ranges.no_offset) {
    ir::pass_offsets(program, recipe.ranges.dimensions);
    after("pass_offsets", program);
  }
  ir::narrow_integers(program);
  after("narrow_integers", program);
  // Before temporaries are folded, each load still stands where it was proven safe.
  if (recipe.ranges.launch != nullptr && recipe.for_gpu) {
    ir::batch_loads(program, {recipe.tuning.unroll, recipe.arrays.unaliased});
    after("batch_loads", program);
  }
  ir::simplify(program, recipe.ahead_of_time);
  if (recipe.ranges.launch != nullptr && recipe.for_gpu) ir::thread_returns(program);
  ir::merge_functions(program);
  refuse_explosion(program);
  if (recipe.for_gpu) ir::unroll_loading_loops(program, recipe.tuning.unroll);
  after("simplify", program);
  if (recipe.serialization && !ir::serialize_groups(program, *recipe.serialization))
    recipe.serialization.reset();
  after("serialize_groups", program);
  return program;
}

Legal legalize(ir::Program program, const Recipe& recipe) {
  Legal legal;
  codegen::lower_images(program);
  if (recipe.ahead_of_time) {
    codegen::lower_prints_to_printf(program);
  } else {
    legal.prints = codegen::lower_prints_to_buffer(program);
  }
  legal.sites = codegen::lower_checks(program, recipe.ahead_of_time && recipe.ranges.checked);
  after("lower_checks", program);
  codegen::hoist_local_arrays(program);
  codegen::lower_arrays(program, recipe.arrays);
  after("lower_arrays", program);
  if (recipe.ranges.launch != nullptr) ir::hoist_divisors(program);
  // Arrays have just become many parameters, of which most are unused.
  ir::simplify(program, recipe.ahead_of_time);
  legal.requirements = codegen::find_requirements(program);
  if (recipe.for_gpu || recipe.ahead_of_time) codegen::keep_loops_rolled(program);
  legal.coarsening = use_lanes(program, recipe);
  if (recipe.serialization) ir::lower_local_atomics(program);
  after("use_lanes", program);
  if (recipe.for_gpu || recipe.ahead_of_time) codegen::end_loops_at_equality(program);
  if (recipe.rounds_divisions) codegen::round_divisions(program);
  codegen::lower_arithmetic(program);
  codegen::lower_results(program);
  codegen::lower_jumps(program);
  ir::verify(program, "legalize");
  codegen::declare_variables(program);
  legal.program = std::move(program);
  return legal;
}

std::string build_options(FloatMode fp, bool exact_divide_sqrt) {
  std::string options = "-cl-std=CL1.2";
  if (fp == FloatMode::Fast) options += " -cl-fast-relaxed-math";
  if (fp == FloatMode::Exact && exact_divide_sqrt)
    options += " -cl-fp32-correctly-rounded-divide-sqrt";
  return options;
}

std::vector<FaultSite> describe_sites(const Legal& legal) {
  std::vector<FaultSite> sites;
  for (const codegen::Site& site : legal.sites) {
    const ir::Fault& fault = legal.program.faults[site.fault];
    sites.push_back({fault.exception, fault.message, site.value_types, fault.span.location()});
    for (const auto& caller : fault.callers) sites.back().calls.push_back(ir::caller_note(caller));
    sites.back().text = fault.text;
    if (fault.text) sites.back().formats = fault.text->outline().formats;
  }
  return sites;
}

}  // namespace clyth::driver
