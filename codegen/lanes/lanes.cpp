// Where lanes are used, and how many.
#include "codegen/lanes/lanes.hpp"

#include <algorithm>

#include "codegen/lanes/widener.hpp"
#include "ir/walk.hpp"

namespace clyth::codegen {
namespace {

using namespace ir;
using lanes::Findings;
using lanes::Layout;
using Role = Variable::Role;

/// Two or more registers for each value, so that one's latency hides behind the other's.
constexpr int kCpuLanes = 16;
/// The estimates are rough, and the driver has more to compile.
constexpr double kLeastGain = 1.5;
/// With more, as in a stencil, prefetching gains enough to pay for the longer compilation.
constexpr int kFewStreams = 3;
/// Bytes of each array that a GPU's work-item should be waiting for at once.
constexpr int kBytesInFlight = 16;
constexpr int kMostGpuLanes = 8;
/// With more to compute, a kernel hides the latency of its loads anyway, and needs its registers.
constexpr double kMostGpuCost = 400;

/// Runs one group of a loop's iterations, from `first` on: in lanes if it can, and else one by one.
class Group {
 public:
  Group(Program& program, const For& loop, ExprPtr first)
      : program_(program),
        kernel_(program.kernel()),
        loop_(loop),
        first_(std::move(first)),
        retreat_(kernel_.add_label()),
        variables_(kernel_.variables.size()) {}

  /// Replaces the last attempt. Null if the loop cannot be widened.
  const Findings* attempt(const Layout& layout) {
    discard();
    try {
      widened_ = lanes::widen(program_, loop_, layout, first_, retreat_);
    } catch (const lanes::Declined&) {
      return nullptr;
    }
    return &widened_.findings;
  }

  void discard() { kernel_.variables.resize(variables_); }

  /// The group ends before `stop`, and has too few iterations for the lanes if `is_short`.
  Stmt finish(const ExprPtr& stop, const ExprPtr& is_short) {
    Block whole{kernel_.add_label()};
    Block wide{retreat_};
    if (!is_constant(*is_short, 0)) wide.body.push_back({If{is_short, {{Jump{retreat_}}}}});
    append(wide.body, std::move(widened_.body));
    wide.body.push_back({Jump{whole.label}});
    whole.body.push_back({std::move(wide)});
    whole.body.push_back(
        {For{loop_.label, loop_.counter, first_, stop, loop_.step, loop_.form, loop_.body, 1}});
    return {std::move(whole)};
  }

 private:
  Program& program_;
  Function& kernel_;
  const For& loop_;
  ExprPtr first_;
  Label retreat_;
  std::size_t variables_;
  lanes::Widened widened_;
};

bool vectorize_loop(Program& program, For& loop, int lanes,
                    Callback<bool(const Findings&)> is_wanted) {
  Function& kernel = program.kernel();
  const VarId counter = kernel.add_variable("group", loop.start->type, Role::Named);
  const ExprPtr first = kernel.read(counter);
  Group group(program, loop, first);
  const Findings* found = group.attempt({.lanes = lanes, .packed = true});
  if (found == nullptr || !is_wanted(*found)) {
    group.discard();
    return false;
  }
  const ExprPtr width = constant(first->type, lanes);
  const ExprPtr next = exact(Op::Add, first, width);
  Stmt body = group.finish(binary(Op::Min, next, loop.stop), binary(Op::Greater, next, loop.stop));
  loop = {kernel.add_label(), counter, loop.start, loop.stop, width, loop.form, {std::move(body)}};
  return true;
}

/// The kernel's statements from `start` on, as the body of a loop over its id along one axis.
For loop_over_ids(Function& kernel, Body::iterator start, int axis) {
  const auto is_id = [&](const Expr& e) {
    return e.op == Op::Query && e.query == Query::GlobalId && e.index == axis;
  };
  For loop{.label = kernel.add_label(), .form = For::Form::Up, .body = {start, kernel.body.end()}};
  bool is_small = true;
  walk_exprs(loop.body, [&](const Expr& e) { is_small = is_small && (!is_id(e) || e.fits_int32); });
  loop.counter = kernel.add_variable("index", number_type(is_small ? Scalar::Int32 : Scalar::Int64),
                                     Role::Named);
  rewrite(loop.body, [&](const ExprPtr& e) {
    return is_id(*e) ? convert(kernel.read(loop.counter), e->type) : e;
  });
  walk(loop.body, [&](Stmt& stmt) {
    if (stmt.as<Return>() != nullptr) stmt.node = Jump{loop.label, true};
  });
  return loop;
}

int lanes_for(int element_size) {
  return std::clamp(kBytesInFlight / element_size, 2, kMostGpuLanes);
}

/// A kernel with a long loop has much to do for each index, and often too few indices to spare.
int guess_lanes(const Program& program) {
  int widest = 0;
  for (const int index : callees_first(program)) {
    const Body& body = program.functions[index].body;
    if (any_stmt(body, &lanes::is_long_loop)) return 1;
    walk_exprs(body, [&](const Expr& e) {
      if (e.op == Op::Load && e[0]->type->space == Space::Global)
        widest = std::max(widest, e.type->dtype.size());
    });
  }
  return lanes_for(widest > 0 ? widest : kBytesInFlight);
}

ExprPtr first_index(const Coarsening& coarsening, const Type* type) {
  const ExprPtr id = convert(query(Query::GlobalId, coarsening.axis), type);
  const ExprPtr lanes = constant(type, coarsening.lanes);
  if (coarsening.spacing == 1) return exact(Op::Mul, id, lanes);
  const ExprPtr within = binary(Op::BitAnd, id, constant(type, coarsening.spacing - 1));
  return exact(Op::Add, exact(Op::Mul, exact(Op::Sub, id, within), lanes), within);
}

}  // namespace

int vectorize(Program& program, int lanes, int row) {
  const int width = lanes > 0 ? lanes : row > 0 ? std::min(row, kCpuLanes) : kCpuLanes;
  if (row == 1) return 1;
  const auto is_wanted = [&](const Findings& found) {
    // The driver's own vector loops are too long for a work-group.
    return lanes > 0 || ((found.hinders_driver || found.streams > kFewStreams || row > 0) &&
                         found.wide_cost * kLeastGain < found.scalar_cost * width);
  };
  int widest = 1;
  expand(program.kernel().body, [&](Stmt&& stmt, Body& out) {
    auto* loop = stmt.as<For>();
    if (width > 1 && loop != nullptr && loop->over_work_items &&
        vectorize_loop(program, *loop, width, is_wanted)) {
      widest = width;
    }
    out.push_back(std::move(stmt));
  });
  return widest;
}

Coarsening coarsen(Program& program, const CoarseningOptions& options) {
  const int lanes = options.lanes > 0 ? options.lanes : guess_lanes(program);
  if (lanes == 1) return {};
  Function& kernel = program.kernel();
  // The statements that move each pointer to its array's origin must run only once.
  const auto start = std::ranges::find_if(kernel.body, [&](const Stmt& stmt) {
    const auto* assign = stmt.as<Assign>();
    return assign == nullptr || kernel.variables[assign->target].role != Role::Parameter;
  });
  For loop = loop_over_ids(kernel, start, options.axis);
  const Type* type = kernel.variables[loop.counter].type;
  const VarId first = kernel.add_variable("first", type, Role::Named);
  Group group(program, loop, kernel.read(first));

  const bool is_along_memory = options.axis == 0;
  Coarsening chosen{lanes, options.axis, options.spacing};
  if (options.spacing == 0) chosen.spacing = is_along_memory && !options.aligned ? kWaveSpacing : 1;
  const auto attempt = [&] {
    return group.attempt({.lanes = chosen.lanes,
                          .step = chosen.spacing,
                          .aligned = options.aligned && is_along_memory && chosen.spacing == 1});
  };
  const Findings* found = attempt();
  if (found == nullptr ||
      (options.lanes == 0 && (found->scalar_cost > kMostGpuCost || found->private_bytes > 0 ||
                              found->widest_element == 0))) {
    group.discard();
    return {};
  }
  const Coarsening tried = chosen;
  if (options.lanes == 0) chosen.lanes = lanes_for(found->widest_element);
  // Adjacent indices are better only if whole vectors are read and written.
  if (options.spacing == 0 && is_along_memory && found->split_accesses > 0)
    chosen.spacing = kWaveSpacing;
  if (chosen != tried && attempt() == nullptr) {
    group.discard();
    return {};
  }

  loop.step = constant(type, chosen.spacing);
  const ExprPtr span = constant(type, Int128{chosen.lanes} * chosen.spacing);
  Stmt body = group.finish(exact(Op::Add, kernel.read(first), span), boolean(false));
  kernel.body.erase(start, kernel.body.end());
  kernel.body.push_back({Assign{first, first_index(chosen, type)}});
  kernel.body.push_back(std::move(body));
  return chosen;
}

}  // namespace clyth::codegen
