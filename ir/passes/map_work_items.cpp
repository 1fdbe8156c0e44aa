// A free kernel cannot tell which work-item runs an index, so the compiler chooses. The kernel's
// ids, sizes and offsets become variables, computed from the hardware's ids and from arguments.
#include <fmt/core.h>

#include "ir/passes/id_guards.hpp"
#include "ir/passes/passes.hpp"
#include "ir/walk.hpp"

namespace clyth::ir {
namespace {

using Role = Variable::Role;

class Mapper {
 public:
  Mapper(Program& program, const Mapping& mapping)
      : program_(program), kernel_(program.kernel()), mapping_(mapping) {}

  void run() {
    for (int d = 0; d < mapping_.dimensions; ++d) {
      sizes_[d] = add_argument("global_size", Query::GlobalSize, d);
      offsets_[d] =
          mapping_.no_offset ? index_constant(0) : add_argument("offset", Query::GlobalOffset, d);
      ids_[d] = add_variable("id", d, Role::Temporary);
    }
    for (const int index : callees_first(program_)) {
      rewrite(program_.functions[index].body,
              [&](const ExprPtr& expr) { return expr->op == Op::Query ? answer(*expr) : expr; });
    }
    mapping_.chunked ? loop_over_chunks() : guard();
    pass_outer_variables(program_);
  }

 private:
  [[nodiscard]] ExprPtr sized(const ExprPtr& expr) const {
    return expr->is_constant() ? expr : with_proofs(expr, expr->no_wrap, mapping_.small);
  }

  [[nodiscard]] std::string numbered(std::string_view name, int d) const {
    return mapping_.dimensions == 1 ? std::string(name) : fmt::format("{}{}", name, d);
  }

  VarId add_variable(std::string_view name, int d, Role role) {
    const VarId id = kernel_.add_variable(numbered(name, d), number_type(Scalar::Int64), role);
    kernel_.variables[id].fits_int32 = mapping_.small;
    return id;
  }

  ExprPtr add_argument(std::string_view name, Query which, int d) {
    const VarId id =
        kernel_.add_parameter(numbered(name, d), number_type(Scalar::Int64), query(which, d));
    kernel_.variables[id].fits_int32 = mapping_.small;
    return leaf(Op::Outer, kernel_.variables[id].type, id);
  }

  [[nodiscard]] ExprPtr answer(const Expr& question) const {
    const int d = question.index;
    if (question.query == Query::WorkDim) return index_constant(mapping_.dimensions);
    if (d >= mapping_.dimensions)
      return index_constant(question.query == Query::GlobalSize ? 1 : 0);
    if (question.query == Query::GlobalSize) return sizes_[d];
    if (question.query == Query::GlobalOffset) return offsets_[d];
    return leaf(Op::Outer, question.type, ids_[d]);
  }

  [[nodiscard]] ExprPtr shifted(const ExprPtr& index, int d) const {
    return mapping_.no_offset ? index : sized(exact(Op::Add, index, offsets_[d]));
  }

  void guard() {
    Body body;
    ExprPtr is_beyond = boolean(false);
    for (int axis = 0; axis < mapping_.dimensions; ++axis) {
      const int d = mapping_.order[axis];
      body.push_back({Assign{ids_[d], shifted(sized(query(Query::GlobalId, axis)), d)}});
      is_beyond = binary(Op::Or, is_beyond,
                         binary(Op::GreaterEqual, kernel_.read(ids_[d]), shifted(sizes_[d], d)));
    }
    body.push_back({If{is_beyond, {{Return{}}}}});
    append(body, std::move(kernel_.body));
    kernel_.body = std::move(body);
  }

  void loop_over_chunks() {
    // A test inside the loop would make its loads and stores masked, which is several times slower.
    const auto guards = extract_id_guards(kernel_, std::span(ids_).first(mapping_.dimensions));
    Body bounds;
    for (int axis = 0; axis < mapping_.dimensions; ++axis) {
      const int d = mapping_.order[axis];
      For loop{kernel_.add_label(), ids_[d]};
      if (axis == 0) {
        walk(kernel_.body, [&](Stmt& stmt) {
          if (stmt.as<Return>() != nullptr) stmt.node = Jump{loop.label, true};
        });
      }
      const ExprPtr chunk = add_argument("chunk", Query::ChunkSize, d);
      const VarId first = add_variable("first", d, Role::Named);
      const VarId end = add_variable("end", d, Role::Named);
      const ExprPtr start = sized(exact(Op::Mul, sized(query(Query::GlobalId, axis)), chunk));
      bounds.push_back({Assign{first, shifted(start, d)}});
      loop.start = kernel_.read(first);
      const ExprPtr next = sized(exact(Op::Add, loop.start, chunk));
      bounds.push_back({Assign{end, sized(binary(Op::Min, next, shifted(sizes_[d], d)))}});
      loop.stop = kernel_.read(end);
      for (const ExprPtr& low : guards[d].lows) {
        bounds.push_back(
            {Assign{first, sized(binary(Op::Max, loop.start, binary(Op::Min, low, loop.stop)))}});
      }
      for (const ExprPtr& high : guards[d].highs) {
        bounds.push_back(
            {Assign{end, sized(binary(Op::Min, loop.stop, binary(Op::Max, high, loop.start)))}});
      }
      loop.step = index_constant(1);
      loop.form = For::Form::Up;
      loop.over_work_items = axis == 0;
      loop.body = std::move(kernel_.body);
      kernel_.body = {{std::move(loop), kernel_.span}};
    }
    append(bounds, std::move(kernel_.body));
    kernel_.body = std::move(bounds);
  }

  Program& program_;
  Function& kernel_;
  const Mapping& mapping_;
  std::array<ExprPtr, kMostDimensions> sizes_;
  std::array<ExprPtr, kMostDimensions> offsets_;
  std::array<VarId, kMostDimensions> ids_{};
};

}  // namespace

void map_work_items(Program& program, const Mapping& mapping) { Mapper(program, mapping).run(); }

}  // namespace clyth::ir
