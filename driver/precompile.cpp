// Compiles, for CPUs and for GPUs, the variants that a kernel's launches are likely to need.
//
// There is no launch yet, so the fastest is compiled for an invented one: large dense arrays of
// equal extents. A real launch that fails its conditions takes a variant that has none.
#include "clyth/precompile.hpp"

#include <algorithm>
#include <utility>

#include "driver/arguments.hpp"
#include "driver/compile.hpp"
#include "driver/formula.hpp"
#include "driver/geometry.hpp"
#include "driver/header.hpp"
#include "driver/launch_rules.hpp"
#include "driver/signature.hpp"
#include "ir/images.hpp"

namespace clyth {
namespace driver {
namespace {

using frontend::Value;
using State = KernelDefinition::State;

/// The invented launch's arrays have up to 2 to this power elements, so that nothing is assumed of
/// them that only small ones meet.
constexpr int kSampleBits = 26;
constexpr std::int64_t kSampleNumber = 16;

Formula constants(const std::vector<Number>& numbers) {
  Formula formula;
  for (const Number& number : numbers) formula.values.push_back(ir::constant(number));
  return formula;
}

class Precompiler {
 public:
  explicit Precompiler(const TranslationUnit& unit)
      : kernel_(unit.kernel.state()),
        signature_(kernel_, unit),
        values_(signature_.resolve_all()),
        checked_(check(kernel_, values_, kernel_.checked)),
        result_{kernel_, checked_} {}

  [[nodiscard]] const std::vector<Diagnostic>& warnings() const { return checked_.warnings; }

  Precompiled run() {
    const ir::Function& function = checked_.program.kernel();
    for (const ir::VarId id : function.parameters) {
      const auto index = static_cast<std::size_t>(function.variables[id].host->index);
      const ir::Type* type = function.variables[id].host->type;
      result_.parameters.push_back({signature_.name(static_cast<int>(index)),
                                    signature_.span(static_cast<int>(index)).location(), type,
                                    index,
                                    index < values_.size() ? fallback(index, *type) : Formula()});
    }
    for (std::size_t which = 0; which < kSizeNames.size(); ++which)
      result_.sizes[which] = sizes(which);
    for (const bool is_cpu : {true, false}) add_variants(is_cpu);
    return std::move(result_);
  }

 private:
  Formula fallback(std::size_t index, const ir::Type& type) {
    Parameter& parameter = kernel_.parameters[index];
    const bool is_local = type.is_array() && type.space == ir::Space::Local;
    if (!is_local && !type.is_scalar()) return {};
    std::optional<Value> value = is_local ? signature_.given(index) : std::nullopt;
    if (!value)
      value = parameter.bound ? signature_.evaluate(*parameter.bound) : parameter.fallback;
    if (!value && parameter.bound && !is_local)
      return formula_of(kernel_, *parameter.bound, values_, type.scalar());
    if (!value) return {};
    if (const std::optional<Shared> shared = Constant(*value).as_shared(); shared && is_local)
      return constants({Number::python_int(shared->size.value_or(ir::kDynamic))});
    const std::optional<Number> number = Constant(*value).as_number();
    if (!number || is_local) return {};
    return constants(
        {ir::convert_number(convert_scalar(kernel_, parameter, *number), type.scalar())});
  }

  Formula sizes(std::size_t which) {
    std::optional<BoundValue>& bound = kernel_.sizes[which];
    if (!bound) return {};
    const std::optional<Value> value = signature_.evaluate(*bound);
    if (!value) return formula_of(kernel_, *bound, values_, std::nullopt);
    std::vector<Number> numbers;
    for (const std::int64_t size : constant_sizes(*value, which, bound->span()))
      numbers.push_back(Number::python_int(size));
    return constants(numbers);
  }

  [[nodiscard]] int dimensions() const {
    const auto count = [&](std::size_t which) {
      return static_cast<int>(result_.sizes[which].values.size());
    };
    if (count(0) > 0) return count(0);
    return std::max({kernel_.is_task ? 0 : checked_.work_items.dimensions, count(1), count(2), 1});
  }

  [[nodiscard]] std::int64_t sample_extent() const {
    std::ptrdiff_t axes = dimensions();
    for (const Precompiled::Parameter& parameter : result_.parameters)
      axes = std::max(axes, std::ranges::count(parameter.type->shape, ir::kDynamic));
    return std::int64_t{1} << (kSampleBits / axes);
  }

  [[nodiscard]] CallArgument sample_argument(const Precompiled::Parameter& parameter) const {
    const ir::Type& type = *parameter.type;
    if (!parameter.fallback.values.empty()) return {{}, Group{}};
    const Number number =
        type.is_array() ? Number() : ir::make_number(type.scalar(), kSampleNumber);
    if (type.is_scalar()) return {{}, number};
    if (type.is_vector()) return {{}, VectorValue{std::vector(type.lanes(), number)}};
    if (type.space == ir::Space::Local) return {{}, Shared{type.dtype}};
    ArrayLayout layout{.dtype = type.dtype, .shape = type.shape, .allocation = parameter.index + 1};
    std::ranges::replace(layout.shape, ir::kDynamic, sample_extent());
    if (type.is_image()) layout.image = ir::image_of(type);
    return {{}, std::move(layout)};
  }

  /// What a caller has to give.
  [[nodiscard]] Geometry sample_geometry() const {
    const ir::WorkItemUse& use = checked_.work_items;
    const bool is_inferred = std::all_of(use.extents.begin(), use.extents.begin() + use.dimensions,
                                         [](const ir::ExprPtr& extent) { return bool(extent); });
    if (is_inferred || kernel_.is_task || !result_.sizes[0].values.empty()) return {};
    return {.global = Shape(dimensions(), sample_extent())};
  }

  void add_variants(bool is_cpu) {
    const Target target{
        .is_cpu = is_cpu, .max_group_size = 1024, .max_group_shape = {1024, 1024, 1024}};
    std::vector<CallArgument> arguments;
    for (const Precompiled::Parameter& parameter : result_.parameters)
      arguments.push_back(sample_argument(parameter));
    Plan plan;
    plan.geometry.global.resize(dimensions());
    const LaunchKind general = general_kind(kernel_, target, plan);
    if (general.is_cpu != is_cpu) return;  // the tuning has chosen the other style

    const auto name = [&](int index) { return signature_.name(index); };
    const auto add = [&](const LaunchKind& kind, const ir::LaunchValues* launch) {
      Compiled& compiled =
          result_.variants.emplace_back(compile(kernel_, checked_, kind, launch, name));
      // A device that cannot divide exactly is refused if the kernel divides, and the option if
      // not.
      Variant variant = *compiled.variant;
      variant.build_options =
          build_options(kernel_.fp, compiled.requirements.float_division.has_value());
      compiled.variant = std::make_shared<const Variant>(std::move(variant));
    };
    try {
      PrecompiledArguments sample(result_, arguments, plan);
      settle_geometry(kernel_, checked_, sample_geometry(), target, sample, plan);
      LaunchKind kind = classify(checked_, sample, plan, general);
      if (kernel_.optimize) add(kind, &sample);
      kind.layout = codegen::Layout::Rows;
      kind.unaliased = kind.aligned = false;
      if (kernel_.optimize) add(kind, nullptr);
    } catch (const ArgumentError&) {
      // A `bind` does not accept the invented launch, so nothing is assumed.
    }
    add(general, nullptr);
  }

  State& kernel_;
  Signature signature_;
  std::vector<Value> values_;
  Checked checked_;
  Precompiled result_;
};

}  // namespace
}  // namespace driver

Translation precompile(std::span<const TranslationUnit> units, std::string_view name_space) {
  Translation translation;
  driver::HeaderWriter header;
  for (const TranslationUnit& unit : units) {
    const std::lock_guard lock(unit.kernel.state().mutex);
    driver::Precompiler compiler(unit);
    header.add(compiler.run(), unit.rename.empty() ? unit.kernel.name() : unit.rename);
    for (const Diagnostic& warning : compiler.warnings()) translation.warnings.push_back(warning);
  }
  translation.source = header.finish(name_space);
  return translation;
}

}  // namespace clyth
