// NumPy's reductions as folds, and the C++ API's way from arrays and axes to a Source.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "clyth/folds.hpp"
#include "runtime/algorithms/folds.hpp"
#include "runtime/errors.hpp"

namespace clyth {
namespace algorithms {
namespace {

struct Recipe {
  const char* name;  ///< As NumPy's messages have it.
  const char* function;
  std::optional<std::int64_t> identity;
};

/// In the order of Statistic.
constexpr std::array<Recipe, 9> kRecipes{{{"add", "np.add", 0},
                                          {"multiply", "np.multiply", 1},
                                          {"minimum", "smaller", {}},
                                          {"maximum", "larger", {}},
                                          {"add", "np.add", 0},
                                          {"logical_or", "np.bitwise_or", 0},
                                          {"logical_and", "np.bitwise_and", 1},
                                          {"argmin", "first_smallest", {}},
                                          {"argmax", "first_largest", {}}}};

const Recipe& recipe_of(Statistic statistic) {
  return kRecipes.at(static_cast<std::size_t>(statistic));
}

Argument partial(std::string_view function, std::vector<Argument> arguments) {
  arguments.insert(arguments.begin(), value("statistics", function));
  return {Group::Kind::Partial, std::move(arguments)};
}

Source converted(const Source& source, Scalar type) {
  return {source.queue,
          value("statistics", "converted"),
          {Constant::dtype({type}), source.argument()},
          source.shape};
}

struct Prepared {
  Source source;
  Fold fold;
};

Prepared prepare(const Source& source, Statistic statistic, Scalar type) {
  Prepared made{converted(source, type),
                {value("statistics", recipe_of(statistic).function), true}};
  if (type == Scalar::Float16) {
    made.source = converted(made.source, Scalar::Float32);
    made.fold.finish = partial("narrowed", {Constant::dtype({type})});
  }
  return made;
}

}  // namespace

Scalar default_type(Statistic statistic, Scalar element) {
  using enum Statistic;
  if (statistic == Any || statistic == All) return Scalar::Bool;
  if (is_inexact(element)) return element;
  if (statistic == Mean) return Scalar::Float64;
  if (statistic != Sum && statistic != Prod) return element;
  return is_unsigned(element) ? Scalar::UInt64 : Scalar::Int64;
}

Array reduce(const Source& source, Statistic statistic, Scalar type,
             std::optional<Number> initial) {
  const Recipe& recipe = recipe_of(statistic);
  const bool is_search = statistic == Statistic::ArgMin || statistic == Statistic::ArgMax;
  const std::int64_t count = source.shape[1];
  if (count == 0 && !initial && !recipe.identity) {
    runtime::refuse("ValueError",
                    is_search ? fmt::format("attempt to get {} of an empty sequence", recipe.name)
                              : fmt::format("zero-size array to reduction operation {} which has "
                                            "no identity",
                                            recipe.name));
  }
  auto [elements, fold] = prepare(source, statistic, type);
  if (initial) {
    fold.initial = *initial;
  } else if (recipe.identity) {
    fold.initial = Number::python_bool(*recipe.identity != 0);
  }
  if (is_search) {
    elements = {source.queue, value("statistics", "numbered"), {elements.argument()}, source.shape};
    fold.finish = value("statistics", "number_of");
  } else if (statistic == Statistic::Mean) {
    fold.finish = partial("averaged", {Constant::dtype({type}), weak(count)});
  }
  return std::get<Array>(reduce(elements, fold).value);
}

Array scan(const Source& source, Statistic statistic, Scalar type, Scan form) {
  auto [elements, fold] = prepare(source, statistic, type);
  if (form != Scan::Inclusive) fold.initial = Number::python_bool(statistic == Statistic::Prod);
  return std::get<Array>(scan(elements, fold, form).value);
}

}  // namespace algorithms

namespace {

using algorithms::Source;
using algorithms::Statistic;

/// Arrays of one shape as a Source. The axes that are kept stay in their order.
class Grouping {
 public:
  Grouping(const std::vector<Array>& arrays, const Axes& axes) : arrays_(arrays) {
    if (arrays.empty()) runtime::refuse("ValueError", "there must be at least one array");
    const Shape& shape = arrays[0].shape();
    if (std::ranges::count(arrays, shape, &Array::shape) != std::ssize(arrays))
      runtime::refuse("ValueError", "the arrays have different shapes");
    const auto rank = static_cast<int>(shape.size());
    std::vector<bool> is_folded(shape.size(), axes.empty());
    for (const int axis : axes) {
      if (axis < -rank || axis >= rank) {
        runtime::refuse(
            "ValueError",
            fmt::format("axis {} is out of bounds for array of dimension {}", axis, rank));
      }
      if (is_folded[(axis + rank) % rank]) runtime::refuse("ValueError", "an axis is repeated");
      is_folded[(axis + rank) % rank] = true;
    }
    int last = rank - 1;
    while (last >= 0 && !is_folded[last]) --last;
    for (int axis = 0; axis < rank; ++axis) {
      add(groups_.at(is_folded[axis] ? 1 : axis < last ? 0 : 2), axis);
      if (!is_folded[axis]) kept.push_back(shape[axis]);
    }
  }

  [[nodiscard]] Source source(const Argument& map = Constant::none()) const {
    Shape sizes;
    Shape extents;
    std::vector<Argument> shapes;
    for (const std::vector<Run>& group : groups_) {
      std::vector<Argument> own;
      sizes.push_back(1);
      for (const Run& run : group) {
        sizes.back() *= extents.emplace_back(run.extent);
        own.emplace_back(weak(run.extent));
      }
      shapes.emplace_back(Group::Kind::Tuple, std::move(own));
    }
    std::vector<Argument> views;
    for (const Array& array : arrays_) {
      const Shape all = array.strides();
      Shape strides;
      for (const std::vector<Run>& group : groups_) {
        for (const Run& run : group) strides.push_back(all[run.axis]);
      }
      views.emplace_back(Array(array.buffer(), array.dtype(), extents, strides, array.offset()));
    }
    return {arrays_[0].buffer().queue(),
            algorithms::value("statistics", "mapped"),
            {map, {Group::Kind::Tuple, std::move(shapes)}, {Group::Kind::Tuple, std::move(views)}},
            sizes};
  }

  Shape kept;

 private:
  /// Axes that every array steps through as one. `axis` is the innermost.
  struct Run {
    int axis;
    std::int64_t extent;
  };

  void add(std::vector<Run>& group, int axis) const {
    const std::int64_t extent = arrays_[0].shape()[axis];
    const auto continues = [&](const Array& array) {
      const Shape strides = array.strides();
      return strides[group.back().axis] == strides[axis] * extent;
    };
    if (!group.empty() && std::ranges::all_of(arrays_, continues)) {
      group.back() = {axis, group.back().extent * extent};
    } else {
      group.push_back({axis, extent});
    }
  }

  std::vector<Array> arrays_;
  std::array<std::vector<Run>, 3> groups_;
};

void collect(const Argument& result, const Shape& shape, std::vector<Array>& arrays) {
  if (const auto* array = std::get_if<Array>(&result.value))
    arrays.push_back(array->reshape(shape));
  for (const Argument& item : result.items) collect(item, shape, arrays);
}

algorithms::Fold fold_of(const Argument& function, const std::optional<Argument>& initial) {
  return {.function = function, .initial = initial.value_or(Constant::none())};
}

Scalar type_for(Statistic statistic, const Array& array) {
  const DType dtype = array.dtype();
  if (dtype.record != nullptr || dtype.lanes > 1)
    runtime::refuse("TypeError", fmt::format("expected an array of scalars, not {}", dtype.name()));
  return algorithms::default_type(statistic, dtype.scalar);
}

Array reduced(Statistic statistic, const Array& array, const Axes& axes) {
  const Grouping grouping({array}, axes);
  return algorithms::reduce(grouping.source(), statistic, type_for(statistic, array))
      .reshape(grouping.kept);
}

Array scanned(Statistic statistic, const Array& array, std::optional<int> axis) {
  const Grouping grouping({array}, axis ? Axes{*axis} : Axes{});
  return algorithms::scan(grouping.source(), statistic, type_for(statistic, array))
      .reshape(axis ? array.shape() : Shape{static_cast<std::int64_t>(array.size())});
}

}  // namespace

std::vector<Array> map_reduce(const Argument& map, const Argument& function,
                              const std::vector<Array>& arrays, const ReduceOptions& options) {
  const Grouping grouping(arrays, options.axes);
  std::vector<Array> results;
  collect(algorithms::reduce(grouping.source(map), fold_of(function, options.initial)),
          grouping.kept, results);
  return results;
}

std::vector<Array> reduce(const Argument& function, const std::vector<Array>& arrays,
                          const ReduceOptions& options) {
  return map_reduce(Constant::none(), function, arrays, options);
}

Array reduce(const Argument& function, const Array& array, const ReduceOptions& options) {
  return reduce(function, std::vector{array}, options).front();
}

std::vector<Array> scan(const Argument& function, const std::vector<Array>& arrays,
                        const ScanOptions& options) {
  using algorithms::Scan;
  const Argument result = algorithms::scan(Grouping(arrays, {options.axis}).source(),
                                           fold_of(function, options.initial),
                                           options.exclusive ? Scan::Exclusive : Scan::Inclusive);
  std::vector<Array> results;
  collect(result, arrays[0].shape(), results);
  return results;
}

Array scan(const Argument& function, const Array& array, const ScanOptions& options) {
  return scan(function, std::vector{array}, options).front();
}

Array sum(const Array& array, const Axes& axes) { return reduced(Statistic::Sum, array, axes); }
Array prod(const Array& array, const Axes& axes) { return reduced(Statistic::Prod, array, axes); }
Array min(const Array& array, const Axes& axes) { return reduced(Statistic::Min, array, axes); }
Array max(const Array& array, const Axes& axes) { return reduced(Statistic::Max, array, axes); }
Array mean(const Array& array, const Axes& axes) { return reduced(Statistic::Mean, array, axes); }
Array any(const Array& array, const Axes& axes) { return reduced(Statistic::Any, array, axes); }
Array all(const Array& array, const Axes& axes) { return reduced(Statistic::All, array, axes); }

Array argmin(const Array& array, const Axes& axes) {
  return reduced(Statistic::ArgMin, array, axes);
}

Array argmax(const Array& array, const Axes& axes) {
  return reduced(Statistic::ArgMax, array, axes);
}

Array cumsum(const Array& array, std::optional<int> axis) {
  return scanned(Statistic::Sum, array, axis);
}

Array cumprod(const Array& array, std::optional<int> axis) {
  return scanned(Statistic::Prod, array, axis);
}

}  // namespace clyth
