// A reduction cuts the folded axis into parts, and then reduces the parts' totals, until one is
// left. No work-item adds up a long chain, which keeps the rounding error small. A scan reduces its
// parts, scans their totals, and then scans each part from its carry. So no work-group waits for
// another, and the order of operations depends only on the shape and the device.
//
// A fold of one row takes the same kernels at any length, so that a new size compiles nothing.
#include "runtime/algorithms/folds.hpp"

#include <algorithm>
#include <bit>

#include "driver/answers.hpp"
#include "runtime/algorithms/fold_types.hpp"
#include "runtime/algorithms/parts.hpp"
#include "runtime/errors.hpp"

namespace clyth::algorithms {
namespace {

using std::int64_t;

/// The elements that a work-item loads before it combines them, as in the kernels.
constexpr int64_t kBatch = 8;
/// The elements that a work-item of a reduction takes: the most, and the least if there are few.
constexpr int64_t kLongestChain = 256;
constexpr int64_t kShortChain = 64;
/// A team grows only while each member has this many elements.
constexpr int64_t kShortestChain = 16;
/// Work-groups for each of a GPU's units, with which it stays busy to the end.
constexpr int64_t kGroupsPerUnit = 16;
/// Where neighbours load whole runs by themselves, longer ones would fall out of a GPU's cache.
constexpr int64_t kGpuRun = 16;
/// Columns that a group reads side by side, before it gives any of them a team.
constexpr int64_t kTeamColumns = 64;
constexpr int64_t kWave = 32;
/// Bytes of a tile in local memory, and the most elements of it that a work-item takes.
constexpr int64_t kTileBytes = 18432;
constexpr int64_t kMostReduced = 16;
constexpr int64_t kMostScanned = 11;
/// One group scans the totals of a row's parts, so they fill only this many tiles.
constexpr int64_t kTilesOfTotals = 4;
constexpr int64_t kCpuLanes = 16;
/// Rows that a CPU reads side by side. Its prefetcher follows only so many.
constexpr int64_t kCpuRows = 16;
/// The elements in a part that is read as several streams.
constexpr int64_t kLongestStreamed = 1 << 16;
/// Rows between these sizes are added to a row of totals, at most this many to each.
constexpr int64_t kFewestAddedBytes = 2048;
constexpr int64_t kMostAddedBytes = 1 << 18;
constexpr int64_t kMostAddedRows = 128;

Argument tuple(std::vector<Argument> items) { return {Group::Kind::Tuple, std::move(items)}; }

Argument integers(const Shape& values) {
  std::vector<Argument> items;
  items.reserve(values.size());
  for (const int64_t value : values) items.emplace_back(weak(value));
  return tuple(std::move(items));
}

bool is_none(const Argument& argument) {
  const auto* constant = std::get_if<Constant>(&argument.value);
  return constant != nullptr && *constant == Constant::none();
}

int64_t power_within(int64_t limit) {
  return static_cast<int64_t>(
      std::bit_floor(static_cast<std::uint64_t>(std::max<int64_t>(limit, 1))));
}

Argument allocate_each(const Queue& queue, const Constant& types, const Shape& shape) {
  if (const std::optional<DType> dtype = as_dtype(types)) return allocate(queue, *dtype, shape);
  const Unpacked parts = unpack(types).value();
  std::vector<Argument> arrays;
  arrays.reserve(parts.items.size());
  for (const auto& item : parts.items) arrays.push_back(allocate_each(queue, item.second, shape));
  return tuple(std::move(arrays));
}

Argument reshape_each(Argument arrays, const Shape& shape) {
  if (const auto* array = std::get_if<Array>(&arrays.value)) return array->reshape(shape);
  for (Argument& item : arrays.items) item = reshape_each(std::move(item), shape);
  return arrays;
}

/// Whether a CPU can load a vector from a row of each array in it.
bool has_plain_rows(const Argument& argument) {
  const auto* array = std::get_if<Array>(&argument.value);
  if (array == nullptr) return std::ranges::all_of(argument.items, has_plain_rows);
  const DType dtype = array->dtype();
  return dtype.record == nullptr && dtype.lanes == 1 && !is_complex(dtype.scalar) &&
         (array->contiguous() || array->strides().back() == dtype.size());
}

/// How a work-group is shared out: `rows` by `columns` teams of `members`.
struct Teams {
  int64_t rows;
  int64_t members;
  int64_t columns;
};

/// A fold with the types that it has for one source.
class Folder {
 public:
  Folder(const Source& source, Fold fold)
      : queue_(source.queue),
        machine_(machine_of(queue_)),
        fold_(std::move(fold)),
        types_(settle_types(source, fold_)),
        typed_(tuple({types_.kind, fold_.function})),
        bytes_(std::max<int64_t>(types_.state_bytes, 1)),
        // Half is left for the driver, and for the votes on checks.
        group_(std::min(machine_.group, power_within(machine_.local_memory / 2 / (3 * bytes_)))) {}

  [[nodiscard]] const Argument& initial() const { return fold_.initial; }

  [[nodiscard]] Source states(const Source& source) const {
    return {queue_, value("folds", "states"), {types_.kind, source.argument()}, source.shape};
  }

  /// `load` is "onto_initial" or "after_initial".
  [[nodiscard]] Source with_initial(const Source& states, std::string_view load,
                                    int64_t count) const {
    return {queue_,
            value("folds", load),
            {typed_, fold_.initial, states.argument()},
            {states.shape[0], count, states.shape[2]}};
  }

  [[nodiscard]] Argument allocate_result(const Shape& shape) const {
    return allocate_each(queue_, types_.result, shape);
  }

  void reduce(Source source, const Argument& initial, const Argument& arrays) const {
    const Argument result = tuple({arrays, fold_.finish});
    const Constant none = Constant::none();
    const int64_t outer = source.shape[0];
    const int64_t inner = source.shape[2];
    const bool is_one_row = outer * inner == 1;
    if (const std::optional<Source> totals = add_rows(source)) source = *totals;
    for (bool is_first = true;; is_first = false) {
      const int64_t count = source.shape[1];
      const int64_t lanes = is_first ? lanes_for(source.shape) : 1;
      const Parts parts = !machine_.is_cpu ? gpu_parts(source.shape)
                          : lanes > 1      ? streamed_parts(source.shape)
                                           : cpu_parts(source.shape, 1);
      if (is_first && parts.count == 1 && lanes == 1 && !is_one_row)
        return reduce_parts(source, parts, tuple({none, result, initial, none}));

      const int64_t used = std::min(lanes, count);
      const Argument totals = allocate_states({outer, parts.count, inner * used});
      const bool is_last = !is_first && parts.count == 1;
      reduce_parts(source, parts,
                   is_first ? tuple({totals, none, none, none})
                            : tuple({totals, result, initial, weak(is_last)}),
                   lanes);
      if (is_last) return;
      source = stored(totals, {outer, parts.count * used, inner});
    }
  }

  void scan(const Source& source, const Argument& result, bool is_first = true) const {
    const int64_t outer = source.shape[0];
    const int64_t count = source.shape[1];
    const int64_t inner = source.shape[2];
    const bool is_one_row = outer * inner == 1;
    const bool in_groups = !machine_.is_cpu && inner == 1 && (is_one_row || count >= kWave);
    // An odd number, so that neighbours' runs start in different banks of local memory.
    const int64_t each = (std::clamp<int64_t>(room_each(), 1, kMostScanned) - 1) | 1;
    const int64_t size = is_one_row || count > 2 * kWave * each ? group_ : std::min(group_, kWave);

    Parts parts{1, count};
    int64_t lanes = 1;
    if (machine_.is_cpu) {
      if (is_first && (is_wide(source.shape) || outer < 2 * machine_.units)) {
        lanes = lanes_for(source.shape);
        parts = cpu_parts(source.shape, lanes);
      }
    } else if (in_groups) {
      const int64_t tile = size * each;
      if (is_first && outer < 4 * machine_.units)
        parts = split(count, tile, kTilesOfTotals * tile / outer);
    } else if (outer * inner < 512 * machine_.units) {
      parts = split(count, kShortChain, 4096 * machine_.units / (outer * inner));
    }

    Argument carries = Constant::none();
    if (parts.count > 1 || (is_first && is_one_row)) {
      const int64_t used = std::min(lanes, count);
      const Shape shape{outer, parts.count * used, inner};
      const Argument totals = allocate_states({outer, parts.count, inner * used});
      const Constant none = Constant::none();
      reduce_parts(source, parts, tuple({totals, none, none, none}), lanes);
      carries = allocate_states(shape);
      scan(stored(totals, shape), tuple({carries, none}), false);
    }
    std::vector<Argument> arguments{result, source.argument(), typed_, carries};
    if (in_groups) {
      arguments.insert(
          arguments.end(),
          {integers(source.shape), integers({parts.count, parts.length}), weak(size), weak(each)});
      launch(queue_, "folds", "scan_in_groups",
             {.global = {outer * parts.count * size}, .local = {size}}, arguments);
    } else {
      arguments.insert(arguments.end(), {integers(source.shape), weak(parts.length), weak(lanes)});
      launch(queue_, "folds", "scan_alone", {.global = {outer, parts.count, inner}}, arguments);
    }
  }

  /// One work-item goes along each row, from left to right.
  void fold_in_turn(const Source& source, const Argument& arrays, bool is_scan) const {
    launch(queue_, "folds", "fold_in_turn", {.global = {source.shape[0], source.shape[2]}},
           {tuple({arrays, fold_.finish}), source.argument(), typed_, integers(source.shape),
            weak(is_scan)});
  }

 private:
  [[nodiscard]] Argument allocate_states(const Shape& shape) const {
    return allocate_each(queue_, types_.state, shape);
  }

  [[nodiscard]] Source stored(const Argument& states, const Shape& shape) const {
    return {queue_, value("folds", "stored"), {reshape_each(states, shape)}, shape};
  }

  /// The states that each work-item may have in a tile. It needs two more beside them.
  [[nodiscard]] int64_t room_each() const {
    return std::min(kTileBytes, machine_.local_memory * 3 / 4) / (group_ * bytes_) - 2;
  }

  /// How many elements a tile holds for each member of a team that must keep their order, or else 0
  /// if the members load their own.
  [[nodiscard]] int64_t staged_each(const Shape& shape) const {
    const int64_t each = power_within(std::min({room_each(), kMostReduced, group_}));
    const bool is_long = shape[0] == 1 || shape[1] >= group_ * each;
    return !types_.commutes && shape[2] == 1 && is_long && each > 1 ? each : 0;
  }

  /// How many work-items interleave over a part on a CPU, to make up a vector.
  [[nodiscard]] int64_t lanes_for(const Shape& shape) const {
    const bool is_long = shape[0] == 1 || shape[1] >= kBatch * kCpuLanes;
    return machine_.is_cpu && types_.commutes && shape[2] == 1 && is_long ? kCpuLanes : 1;
  }

  static bool is_wide(const Shape& shape) { return shape[2] > 4 * kCpuLanes; }

  /// The last part takes what is left over, so that each lane has an element.
  static Parts cpu_parts(const Shape& shape, int64_t lanes) {
    const int64_t length = is_wide(shape) ? kCpuRows : lanes * kLongestChain;
    return {std::max<int64_t>(shape[1] / length, 1), length};
  }

  /// As long as the cores can share them evenly, since a CPU takes a while to follow a stream.
  [[nodiscard]] Parts streamed_parts(const Shape& shape) const {
    const int64_t length = std::clamp(power_within(shape[0] * shape[1] / (16 * machine_.units)),
                                      kCpuLanes * kLongestChain, kLongestStreamed);
    return {std::max<int64_t>(shape[1] / length, 1), length};
  }

  /// A first pass for many long rows on a CPU. It leaves far fewer totals than `cpu_parts` would.
  [[nodiscard]] std::optional<Source> add_rows(const Source& source) const {
    const int64_t outer = source.shape[0];
    const int64_t count = source.shape[1];
    const int64_t inner = source.shape[2];
    const int64_t length =
        power_within(std::min({outer * count / (4 * machine_.units), count, kMostAddedRows}));
    if (!machine_.is_cpu || !is_wide(source.shape) || length < 2 * kCpuRows ||
        inner * bytes_ < kFewestAddedBytes || inner * bytes_ > kMostAddedBytes ||
        !has_plain_rows(source.argument()))
      return std::nullopt;
    const Shape shape{outer, count / length, inner};
    const Argument totals = allocate_states(shape);
    launch(
        queue_, "folds", "add_rows", {.global = {outer, shape[1], kCpuLanes}},
        {totals, source.argument(), typed_, integers(source.shape), weak(length), weak(kCpuLanes)});
    return stored(totals, shape);
  }

  [[nodiscard]] Teams teams_for(int64_t count, int64_t inner) const {
    const int64_t wanted = std::min(power_within(count / kShortestChain), group_);
    const int64_t columns = std::min({inner, group_, std::max(kTeamColumns, group_ / wanted)});
    const int64_t members = std::min(wanted, power_within(group_ / columns));
    return {group_ / (members * columns), members, columns};
  }

  [[nodiscard]] Parts gpu_parts(const Shape& shape) const {
    const int64_t count = shape[1];
    const bool is_staged = staged_each(shape) > 0;
    const Teams teams = is_staged ? Teams{1, group_, 1} : teams_for(count, shape[2]);
    const int64_t groups = divide_up(shape[0], teams.rows) * divide_up(shape[2], teams.columns);
    const int64_t even = groups * count / (teams.members * kGroupsPerUnit * machine_.units);
    const bool is_scattered = !types_.commutes && !is_staged && shape[2] < kBatch;
    const int64_t chain =
        is_scattered ? kGpuRun : std::clamp(power_within(even), kShortChain, kLongestChain);
    return {divide_up(count, teams.members * chain), teams.members * chain};
  }

  void reduce_parts(const Source& source, const Parts& parts, const Argument& sink,
                    int64_t lanes = 1) const {
    const int64_t outer = source.shape[0];
    const int64_t count = source.shape[1];
    const int64_t inner = source.shape[2];
    if (machine_.is_cpu) {
      launch(queue_, "folds", "reduce_alone",
             {.global = {outer, parts.count, inner * std::min(lanes, count)}},
             {sink, source.argument(), typed_, integers(source.shape), weak(parts.length),
              weak(lanes)});
      return;
    }
    const int64_t length = std::min(parts.length, count);
    const int64_t each = staged_each(source.shape);
    const auto [rows, members, columns] = each > 0 ? Teams{1, group_, 1} : teams_for(length, inner);
    const int64_t blocks = divide_up(inner, columns);
    const int64_t step = types_.commutes ? members : 1;
    const int64_t unit = std::max<int64_t>(each, 1);
    const int64_t run = divide_up(length, members / step * unit) * unit;
    launch(queue_, "folds", "reduce_in_teams",
           {.global = {divide_up(outer, rows) * parts.count * blocks * group_}, .local = {group_}},
           {sink, source.argument(), typed_, integers(source.shape),
            integers({parts.count, parts.length}),
            integers({rows, members, columns, blocks, step, run}), weak(group_), weak(each)});
  }

  Queue queue_;
  Machine machine_;
  Fold fold_;
  FoldTypes types_;
  Argument typed_;  ///< What the kernels call `fold`.
  int64_t bytes_;   ///< Of a state.
  int64_t group_;
};

}  // namespace

Argument reduce(const Source& source, const Fold& fold) {
  const bool is_empty = source.shape[1] == 0;
  if (is_empty && is_none(fold.initial))
    runtime::refuse("ValueError", "there is nothing to reduce, and no initial value");
  const Folder folder(source, fold);
  Argument result = folder.allocate_result({source.shape[0], 1, source.shape[2]});
  if (source.shape[0] == 0 || source.shape[2] == 0) return result;
  const Source states = folder.states(source);
  if (is_empty) {
    folder.reduce(folder.with_initial(states, "after_initial", 1), Constant::none(), result);
  } else if (fold.is_associative) {
    folder.reduce(states, folder.initial(), result);
  } else if (is_none(fold.initial)) {
    folder.fold_in_turn(states, result, false);
  } else {
    folder.fold_in_turn(folder.with_initial(states, "onto_initial", source.shape[1]), result,
                        false);
  }
  return result;
}

Argument scan(const Source& source, const Fold& fold, Scan form) {
  if (form != Scan::Inclusive && is_none(fold.initial))
    runtime::refuse("ValueError", "an exclusive scan needs an initial value");
  const Folder folder(source, fold);
  Source states = folder.states(source);
  if (!is_none(fold.initial)) {
    states = folder.with_initial(states, form == Scan::Inclusive ? "onto_initial" : "after_initial",
                                 source.shape[1] + (form == Scan::Both ? 1 : 0));
  }
  Argument result = folder.allocate_result(states.shape);
  if (std::ranges::count(states.shape, 0) > 0) return result;
  if (fold.is_associative) {
    folder.scan(states, tuple({result, fold.finish}));
  } else {
    folder.fold_in_turn(states, result, true);
  }
  return result;
}

Constant element_types(const Source& source) {
  return ask("folds", "type_of_element", {source.argument()});
}

}  // namespace clyth::algorithms
