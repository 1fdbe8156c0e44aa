#include "runtime/algorithms/fold_types.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "driver/answers.hpp"
#include "runtime/errors.hpp"

namespace clyth::algorithms {
namespace {

/// In local memory, where a vector of three has four lanes.
std::int64_t bytes_of(const Constant& types) {
  if (const std::optional<DType> dtype = as_dtype(types))
    return dtype->lanes == 3 ? 4 * dtype->unit() : dtype->size();
  std::int64_t bytes = 0;
  const Unpacked parts = unpack(types).value();
  for (const auto& item : parts.items) bytes += bytes_of(item.second);
  return bytes;
}

/// Whether it is a provided function that commutes on this kind. On instances an operator may not.
bool is_known_to_commute(const Argument& function, const Constant& kind) {
  const auto* constant = std::get_if<Constant>(&function.value);
  const std::optional<DType> number = as_dtype(kind);
  if (constant == nullptr || !number || number->record != nullptr) return false;
  const auto provided = [](std::initializer_list<const char*> names) {
    std::vector<Constant> functions;
    for (const char* name : names) functions.push_back(Constant::provided(name));
    return functions;
  };
  static const std::vector<Constant> always = provided(
      {"operator.add", "operator.mul", "operator.and_", "operator.or_", "operator.xor", "numpy.add",
       "numpy.multiply", "numpy.minimum", "numpy.maximum", "numpy.fmin", "numpy.fmax",
       "numpy.bitwise_and", "numpy.bitwise_or", "numpy.bitwise_xor", "numpy.logical_xor"});
  // Of two equal floats these give the first, and zeros have signs.
  static const std::vector<Constant> on_integers = provided({"builtins.min", "builtins.max"});
  return std::ranges::count(always, *constant) > 0 ||
         (!is_inexact(number->scalar) && std::ranges::count(on_integers, *constant) > 0);
}

bool holds(Scalar type, std::int64_t value) {
  if (!is_signed(type) && !is_unsigned(type)) return true;
  const std::int64_t rest = value >> std::min(8 * size_of(type) - (is_signed(type) ? 1 : 0), 63);
  return rest == 0 || (rest == -1 && is_signed(type));
}

/// Whether it changed anything. A record's field does not widen, and nothing is wider than uint64.
bool strengthen(Argument& initial, const Constant& types) {
  if (const std::optional<DType> dtype = as_dtype(types)) {
    auto* number = std::get_if<Number>(&initial.value);
    if (number == nullptr || number->scalar != Scalar::Int64 ||
        holds(dtype->scalar, number->integer))
      return false;
    if (!number->weak || dtype->scalar == Scalar::UInt64) {
      runtime::refuse("OverflowError", fmt::format("the initial value {} is out of bounds for {}",
                                                   number->integer, dtype->name()));
    }
    number->weak = false;
    return true;
  }
  const Unpacked parts = unpack(types).value();
  bool changed = false;
  for (std::size_t i = 0; i < std::min(parts.items.size(), initial.items.size()); ++i)
    changed |= strengthen(initial.items[i], parts.items[i].second);
  return changed;
}

}  // namespace

FoldTypes settle_types(const Source& source, Fold& fold) {
  const Unpacked answer = unpack(ask("folds", "types_of_fold",
                                     {source.argument(), fold.function, fold.initial, fold.finish}))
                              .value();
  const Constant& kind = answer.items[0].second;
  const Constant& state = answer.items[1].second;
  if (strengthen(fold.initial, state)) return settle_types(source, fold);
  return {kind, state, answer.items[2].second, bytes_of(state),
          fold.is_commutative || is_known_to_commute(fold.function, kind)};
}

}  // namespace clyth::algorithms
