// Reductions and scans along the middle axis of a Source of shape (outer, count, inner).
//
// A result is an array or, where the values are tuples or instances, a tuple of results.
#pragma once

#include <optional>

#include "runtime/algorithms/library.hpp"

namespace clyth::algorithms {

struct Fold {
  Argument function;
  /// It lets neighbouring lanes take neighbouring elements. Provided functions need not say so.
  bool is_commutative = false;
  /// Comes before the first element.
  Argument initial = Constant::none();
  /// Is applied to each result.
  Argument finish = Constant::none();
  /// If not, each row takes one work-item.
  bool is_associative = true;
};

/// The arrays have the shape (outer, 1, inner).
Argument reduce(const Source& source, const Fold& fold);

enum class Scan : std::uint8_t {
  Inclusive,
  Exclusive,  ///< Starts with `initial`, and leaves the last element out.
  Both,       ///< Starts with `initial`, and is one longer.
};
/// The arrays have the source's shape.
Argument scan(const Source& source, const Fold& fold, Scan form = Scan::Inclusive);

/// The dtype of the elements of a source with one index, or tuples of dtypes.
Constant element_types(const Source& source);

// NumPy's own, in array_folds.cpp.

enum class Statistic : std::uint8_t { Sum, Prod, Min, Max, Mean, Any, All, ArgMin, ArgMax };

/// The type in which NumPy works on such elements.
Scalar default_type(Statistic statistic, Scalar element);
/// Each element is first converted to `type`.
Array reduce(const Source& source, Statistic statistic, Scalar type,
             std::optional<Number> initial = {});
Array scan(const Source& source, Statistic statistic, Scalar type, Scan form = Scan::Inclusive);

}  // namespace clyth::algorithms
