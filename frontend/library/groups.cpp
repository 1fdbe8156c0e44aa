// What the work-items of a group do together: reductions, scans and copies.
//
// Reductions and scans keep their operands in order, so the function need only be associative, and
// they call it on real values only. Local memory needs a compile-time size and a group has none, so
// they work through the group in chunks, and carry each chunk's total into the next.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/library/opencl.hpp"

namespace clyth::frontend {
namespace {

using ir::Op;
using Work = ir::Callback<void()>;

/// The emulator works in the same chunks, so that floats round alike.
constexpr std::int64_t kLargestChunk = 256;
constexpr std::int64_t kMostScratchBytes = 8192;

ExprPtr count(std::int64_t value) { return ir::constant(ir::number_type(Scalar::Int32), value); }

/// A new variable that may be assigned again.
ExprPtr hold(Context& ctx, std::string name, ExprPtr value) {
  const ir::VarId id =
      ctx.function.add_variable(std::move(name), value->type, ir::Variable::Role::Named);
  emit(ctx, ir::Assign{id, std::move(value)});
  return ctx.function.read(id);
}

/// "index" is the work-item's position in its group, and "count" the group's size. Asking for three
/// local ids would make the launch three-dimensional.
ExprPtr ask_group(const NativeCall& call, std::string_view what) {
  if (call.ctx.evaluating()) fail(call.span, fmt::format("{}() needs a running kernel", call.name));
  const ExprPtr answer = ir::external(fmt::format("py_local_{}", what), count(0)->type, {});
  return hold(call.ctx, fmt::format("local_{}", what), answer);
}

void emit_into(Context& ctx, ir::Body& body, Work work) {
  const Override out(ctx.out, &body);
  const Override conditions(ctx.conditions, ctx.conditions + 1);
  work();
}

void emit_if(Context& ctx, ExprPtr test, Work work) {
  ir::If branch{std::move(test)};
  emit_into(ctx, branch.then, work);
  emit(ctx, std::move(branch));
}

void barrier(Context& ctx, std::int64_t flags = ir::kLocalFence) {
  emit(ctx, ir::Invoke{{},
                       ir::intrinsic(*ir::find_builtin("barrier"), ir::void_type(),
                                     {ir::constant(ir::number_type(Scalar::UInt32), flags)})});
}

class Collective {
 public:
  Collective(const NativeCall& call, const Operand& value, const Operand& function,
             const Operand* initial)
      : ctx_(call.ctx),
        function_(function),
        span_(call.span),
        index_(ask_group(call, "index")),
        size_(ask_group(call, "count")) {
    settle_type(value, initial);
    allocate_scratch();
    mine_ = fresh("value");
    carry_ = fresh("total");
    set(mine_, value.value);
    if (initial != nullptr) {
      set(carry_, initial->value);
    } else {
      map_leaves(carry_, "", [&](const ExprPtr& leaf, const std::string&) {
        emit(ctx_, ir::Assign{leaf->index, ir::convert(count(0), leaf->type)});
        return leaf;
      });
    }
    has_initial_ = initial != nullptr;
  }

  Value reduce() {
    for_each_chunk([&] {
      emit_if(ctx_, inside_, [&] { store(at_, mine_); });
      barrier(ctx_);
      for_each_distance([&](const ExprPtr& distance) {
        const ExprPtr twice = ir::exact(Op::Mul, count(2), distance);
        const ExprPtr left = hold(ctx_, "left", ir::exact(Op::Mul, twice, index_));
        const ExprPtr right = ir::exact(Op::Add, left, distance);
        emit_if(ctx_, ir::binary(Op::Less, right, length_), [&] {
          const Value first = load(left);
          store(left, combine(first, load(right)));
        });
        barrier(ctx_);
      });
      set(carry_, load(count(0)));
    });
    return carry_;
  }

  Value scan() {
    const Value before = fresh("before");
    if (has_initial_) set(before, carry_);
    for_each_chunk([&] {
      const auto publish = [&] {
        emit_if(ctx_, inside_, [&] { store(at_, mine_); });
        barrier(ctx_);
      };
      const auto behind = [&](const ExprPtr& distance, ir::Callback<void(const Value&)> use) {
        emit_if(ctx_, ir::binary(Op::And, inside_, ir::binary(Op::GreaterEqual, at_, distance)),
                [&] { use(load(ir::exact(Op::Sub, at_, distance))); });
      };
      for_each_distance([&](const ExprPtr& distance) {
        publish();
        behind(distance, [&](const Value& earlier) { set(mine_, combine(earlier, mine_)); });
        barrier(ctx_);
      });
      publish();
      if (has_initial_) {
        emit_if(ctx_, inside_, [&] { set(before, carry_); });
        behind(count(1), [&](const Value& earlier) { set(before, earlier); });
      }
      set(carry_, load(ir::exact(Op::Sub, length_, count(1))));
    });
    return has_initial_ ? before : mine_;
  }

 private:
  Value combine(const Value& a, const Value& b) {
    return keep(ctx_, call(ctx_, function_, {{{a, span_}, {b, span_}}, {}, span_}));
  }

  /// New variables for the run-time leaves of the values' common type.
  Value fresh(const std::string& name, ir::Variable::Role role = ir::Variable::Role::Named) {
    return map_leaves(type_, name, [&](const ExprPtr& leaf, const std::string& leaf_name) {
      if (!leaf->type->is_number()) {
        fail(span_, "work-items can combine only numbers, and tuples or instances of them",
             "pass an index in place of the array");
      }
      return ctx_.function.read(ctx_.function.add_variable(leaf_name, leaf->type, role));
    });
  }

  /// Widens the type to hold `other` too. False if it did already.
  bool widen(const Value& other, Span span) {
    const std::optional<Value> merged = merge_values(ctx_, type_, freeze(other, ""));
    if (!merged) {
      fail(span, fmt::format("this gives {}, and the values to combine are {}", describe(other),
                             describe(type_)));
    }
    return !same_structure(std::exchange(type_, *merged), *merged);
  }

  /// Finds the type that holds the values, and all that the function makes of them.
  void settle_type(const Operand& value, const Operand* initial) {
    type_ = freeze(value.value, "");
    if (initial != nullptr) widen(initial->value, initial->span);
    ir::Body trial;
    try {
      const Override out(ctx_.out, &trial);
      while (widen(combine(fresh("a"), fresh("b")), function_.span)) {
        const Step step(span_);
      }
    } catch (const PathEnded&) {
      fail(function_.span, "this function always raises");
    }
  }

  /// Every call ends in a barrier, so all those of one function can share their memory.
  void allocate_scratch() {
    std::vector<const ir::Type*> leaves;
    std::int64_t bytes = 0;
    map_leaves(type_, "", [&](const ExprPtr& leaf, const std::string&) {
      bytes += leaves.emplace_back(leaf->type)->dtype.size();
      return leaf;
    });
    while (chunk_ > 1 && chunk_ * bytes > kMostScratchBytes) chunk_ /= 2;
    for (auto leaf = leaves.begin(); leaf != leaves.end(); ++leaf) {
      const ir::Type* type = ir::array_type((*leaf)->dtype, ir::Space::Local, {chunk_});
      const auto [entry, added] = ctx_.homes.try_emplace(
          {fmt::format(".scratch{}", std::count(leaves.begin(), leaf, *leaf)), type});
      if (added) {
        entry->second = ctx_.function.add_variable("scratch", type, ir::Variable::Role::Storage);
      }
      scratch_.push_back(ctx_.function.read(entry->second));
    }
  }

  /// The common type, with the elements at one position of the scratch arrays as its leaves.
  Value slot(const ExprPtr& position) const {
    std::size_t next = 0;
    return map_leaves(type_, "", [&](const ExprPtr&, const std::string&) {
      return ir::load(scratch_[next++], {position});
    });
  }

  Value load(const ExprPtr& position) { return keep(ctx_, slot(position)); }

  void store(const ExprPtr& position, const Value& value) {
    const Value converted = fresh("item", ir::Variable::Role::Temporary);
    set(converted, value);
    std::size_t next = 0;
    map_leaves(converted, "", [&](const ExprPtr& leaf, const std::string&) {
      emit(ctx_, ir::Store{ir::load(scratch_[next++], {position}), leaf});
      return leaf;
    });
  }

  void set(const Value& target, const Value& value) { transfer(ctx_, {value, span_}, target); }

  void repeat(const ExprPtr& counter, const ExprPtr& stop, const ExprPtr& next, Work work) {
    ir::While loop{ctx_.function.add_label(), ir::binary(Op::Less, counter, stop)};
    emit_into(ctx_, loop.body, [&] {
      work();
      emit(ctx_, ir::Assign{counter->index, next});
    });
    emit(ctx_, std::move(loop));
  }

  void for_each_chunk(Work work) {
    const ExprPtr first = hold(ctx_, "first", count(0));
    repeat(first, size_, ir::exact(Op::Add, first, count(chunk_)), [&] {
      at_ = hold(ctx_, "at", ir::exact(Op::Sub, index_, first));
      length_ =
          hold(ctx_, "chunk", ir::binary(Op::Min, ir::exact(Op::Sub, size_, first), count(chunk_)));
      inside_ = ir::binary(Op::And, ir::binary(Op::GreaterEqual, at_, count(0)),
                           ir::binary(Op::Less, at_, length_));
      const ExprPtr has_carry =
          has_initial_ ? ir::boolean(true) : ir::binary(Op::Greater, first, count(0));
      emit_if(ctx_, ir::binary(Op::And, has_carry, ir::binary(Op::Equal, at_, count(0))),
              [&] { set(mine_, combine(carry_, mine_)); });
      work();
      barrier(ctx_);
    });
  }

  void for_each_distance(ir::Callback<void(const ExprPtr&)> work) {
    const ExprPtr distance = hold(ctx_, "span", count(1));
    repeat(distance, length_, ir::exact(Op::Mul, distance, count(2)), [&] { work(distance); });
  }

  Context& ctx_;
  const Operand& function_;
  Span span_;
  ExprPtr index_;
  ExprPtr size_;
  Value type_;  ///< Only its structure matters.
  std::int64_t chunk_ = kLargestChunk;
  std::vector<ExprPtr> scratch_;
  bool has_initial_ = false;
  Value mine_;
  Value carry_;
  // In the current chunk: the work-item's position, the chunk's length, and whether it has a place.
  ExprPtr at_;
  ExprPtr length_;
  ExprPtr inside_;
};

Value reduce_or_scan(const NativeCall& call) {
  const auto given = call.bind({"value", "function"}, 2);
  Collective collective(call, *given[0], *given[1], nullptr);
  return call.name == "work_group_reduce" ? collective.reduce() : collective.scan();
}

Value exclusive_scan(const NativeCall& call) {
  const auto given = call.bind({"value", "function", "initial"}, 3);
  return Collective(call, *given[0], *given[1], given[2]).scan();
}

/// OpenCL's own function needs contiguous arrays. So the group shares out the elements, and waiting
/// for them is a barrier.
Value copy(const NativeCall& call) {
  Context& ctx = call.ctx;
  const bool is_strided = call.name == "async_work_group_strided_copy";
  const auto& given = call.positional(is_strided ? 4 : 3, is_strided ? 5 : 4);
  const Elements to(call, given[0]);
  const Elements from(call, given[1]);
  const bool gathers = to.space() == ir::Space::Local;
  if ((gathers ? from : to).space() != ir::Space::Global ||
      (gathers ? to : from).space() != ir::Space::Local || to.dtype() != from.dtype() ||
      to.dtype().record != nullptr) {
    fail(call.span,
         fmt::format("cannot copy {} to {}", describe(given[1].value), describe(given[0].value)),
         "one array is global and the other local, and both hold numbers of one type");
  }
  const ExprPtr one = ir::index_constant(1);
  const ExprPtr length = keep(ctx, to_index(ctx, given[2], "a number of elements"));
  const ExprPtr stride = is_strided ? keep(ctx, to_index(ctx, given[3], "a stride")) : one;
  require(ctx, ir::binary(Op::Greater, stride, ir::index_constant(0)), call.span, "ValueError",
          "the stride is {}, and it must be positive", {stride});
  (gathers ? to : from).require_count(length, one);
  (gathers ? from : to).require_count(length, stride);
  const ExprPtr first = ir::convert(ask_group(call, "index"), Scalar::Int64);
  const ExprPtr step = ir::convert(ask_group(call, "count"), Scalar::Int64);
  const ExprPtr index = hold(ctx, "index", first);
  ir::While loop{ctx.function.add_label(), ir::binary(Op::Less, index, length)};
  emit_into(ctx, loop.body, [&] {
    const ExprPtr far = ir::exact(Op::Mul, index, stride);
    to.write(gathers ? index : far, from.read(gathers ? far : index));
    emit(ctx, ir::Assign{index->index, ir::exact(Op::Add, index, step)});
  });
  emit(ctx, std::move(loop));
  return Value::integer(Int128{0});
}

Value wait_for_copies(const NativeCall& call) {
  std::ignore = call.positional(0, 2);
  barrier(call.ctx, ir::kLocalFence | ir::kGlobalFence);
  return {};
}

}  // namespace

std::span<const Native> group_functions() {
  static constexpr Native kFunctions[] = {
      {"work_group_reduce work_group_scan", reduce_or_scan},
      {"work_group_scan_exclusive", exclusive_scan},
      {"async_work_group_copy async_work_group_strided_copy", copy},
      {"wait_group_events", wait_for_copies},
  };
  return kFunctions;
}

}  // namespace clyth::frontend
