// Rewrites one iteration of a loop over work-items so that it runs several, each in a lane.
//
// A value is uniform (the same in every lane), linear (it steps by a constant from lane to lane)
// or varying. Only varying values take room for each lane, so that a branch on a uniform value
// stays a branch and a linear index makes one contiguous access. Where lanes part ways, a mask says
// which are running, and code that could touch memory runs only while at least one is.
//
// A test of a linear value, such as `j > 0`, has the same outcome in all lanes of most groups. It
// is taken to have, and the groups where it does not run the original loop.
//
// What varies depends on what is found later, so the code is made again until nothing changes.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "codegen/lanes/flatten.hpp"

namespace clyth::codegen::lanes {

struct Layout {
  int lanes = 1;
  int step = 1;          ///< Of the loop's counter.
  bool packed = false;   ///< Lanes are those of OpenCL vectors, and not separate scalars.
  bool aligned = false;  ///< An array's element at the first lane's counter starts a vector.
};

/// What was met on the way, for judging whether the result is better.
struct Findings {
  double scalar_cost = 0;  ///< Of one iteration, roughly in cycles.
  double wide_cost = 0;    ///< Of all lanes.
  /// Something that keeps LLVM from vectorizing the loop itself, or makes it do so badly.
  bool hinders_driver = false;
  /// Accesses at linear indices that are made lane by lane.
  int split_accesses = 0;
  int streams = 0;         ///< Contiguous accesses that go on where the last group's ended.
  int widest_element = 0;  ///< In bytes, among those that lanes access apart.
  std::int64_t private_bytes = 0;
};

struct Widened {
  /// Runs the iterations from `first` on. It jumps to `retreat`, having done nothing, where it
  /// cannot.
  ir::Body body;
  Findings findings;
};

/// Adds variables and labels to the kernel, and changes nothing else. Throws Declined.
Widened widen(ir::Program& program, const ir::For& loop, const Layout& layout,
              const ir::ExprPtr& first, ir::Label retreat);

/// How a value differs between lanes.
struct Variance {
  enum class Kind : std::uint8_t { Uniform, Linear, Varying };
  Kind kind = Kind::Uniform;
  std::int64_t stride = 0;
  /// Of a linear value: no lane's has wrapped, even if that lane is not running.
  bool is_exact = true;
  /// It steps by one, or comes from such a value by clamping and the like, and so mostly does.
  bool seems_consecutive = false;

  bool operator==(const Variance&) const = default;
};

struct Wide {
  const ir::Type* type = nullptr;  ///< Of one lane's value.
  Variance variance;
  /// The first lane's value, unless it varies. Then each lane's, or else, if `is_packed`, a vector
  /// of the lanes for each component or part of `type`. Packed bools are 0 and -1 in int32.
  std::vector<ir::ExprPtr> parts;
  bool is_packed = false;
  /// The first lane's value as it can be computed before the iteration, or null.
  ir::ExprPtr early;

  [[nodiscard]] bool is_uniform() const { return variance.kind == Variance::Kind::Uniform; }
  [[nodiscard]] bool is_linear() const { return variance.kind == Variance::Kind::Linear; }
  [[nodiscard]] bool varies() const { return variance.kind == Variance::Kind::Varying; }
};

class Widener {
 public:
  Widener(ir::Function& kernel, const Flattened& code, const Layout& layout, ir::ExprPtr first,
          ir::Label retreat);
  Widened run();

 private:
  using ExprPtr = ir::ExprPtr;
  using Parts = std::vector<ExprPtr>;

  struct Slot {
    std::optional<Variance> variance;
    Parts parts;  ///< The variables that hold it, if it varies.
    ExprPtr early;
    /// The depth of a body outside which no value of it is read.
    int home = 1;
    int writes = 0;
  };
  /// A loop, a block, or a branch that only some lanes take.
  struct Scope {
    int depth = 0;
    ir::Label label = -1;
    ir::VarId active = -1;   ///< Its mask, if lanes can part in it.
    ir::VarId running = -1;  ///< Of a loop: the lanes that go on to the next iteration.
    bool is_partial = false;
    int departures = 0;
  };

  // values.cpp
  [[nodiscard]] const ir::Type* packed_type(const ir::Type& type) const;
  /// A name for a value that is used several times, or that must be computed here.
  ExprPtr keep(ExprPtr value, std::string_view name = "value");
  Wide kept(Wide value);
  static Wide uniform(ExprPtr value);
  static Wide separate(Parts lanes);
  static Wide packed(const ir::Type* type, Parts components);
  Parts lanes_of(const Wide& value);
  Parts components_of(const Wide& value);
  [[nodiscard]] ExprPtr steps(const ir::Type& type, std::int64_t stride) const;
  Wide read(ir::VarId id);
  void assign(ir::VarId id, const Wide& value, bool blends);
  ir::VarId add_mask(const ExprPtr& value);
  /// The lanes that are running, as a bool of the flattened code. Null if all are.
  [[nodiscard]] ExprPtr mask() const;
  ExprPtr any(const ExprPtr& flag);
  void emit(ir::Stmt::Node node) { out_->push_back({std::move(node), span_}); }
  void charge(double cost) { findings_.wide_cost += cost * wide_weight_; }

  // expressions.cpp
  /// `evaluate` for an expression of the program, which counts toward its cost.
  Wide compute(const ExprPtr& expr);
  Wide evaluate(const ExprPtr& original);
  std::optional<Wide> as_linear(const ExprPtr& expr, const std::vector<Wide>& operands);
  std::optional<Wide> speculate(const ExprPtr& expr, const std::vector<Wide>& operands);
  Wide assume_no_wrap(const ExprPtr& expr, const std::vector<Wide>& operands);
  [[nodiscard]] ExprPtr in_last_lane(const Wide& value) const;
  void assume(ExprPtr test);
  Wide lane_by_lane(const ExprPtr& expr, const std::vector<Wide>& operands);

  // vectors.cpp
  std::optional<Wide> in_vectors(const ExprPtr& expr, const std::vector<Wide>& operands);
  std::optional<Wide> rearrange(const ir::Expr& expr, const std::vector<Wide>& operands);
  std::optional<Wide> geometric(const ir::Expr& expr, const std::vector<Wide>& operands);
  [[nodiscard]] const ir::Type* intrinsic_type(const ir::Expr& expr) const;
  [[nodiscard]] ExprPtr operate(const ir::Expr& expr, const Parts& operands) const;

  // memory.cpp
  struct Access {
    ExprPtr pointer;
    Wide index;
    const ir::Expr* element = nullptr;
    Parts inner;  ///< The indices into a record's sub-arrays.

    [[nodiscard]] ExprPtr at(const ExprPtr& offset) const;
  };
  Access locate(const ir::Expr& element);
  Parts elements_of(const Access& access);
  [[nodiscard]] bool is_aligned(const Access& access) const;
  [[nodiscard]] bool is_one_transfer(const Access& access) const;
  /// Reads the elements, or writes `value` to them, as a vector.
  ExprPtr transfer(const Access& access, const ExprPtr& value);
  Wide load(const ir::Expr& element);
  void store(const ir::Store& store);
  void invoke(const ir::Invoke& invoke);
  void raise(const ir::Invoke& invoke);
  void in_each_lane(ir::Body statements);

  // statements.cpp
  void find_homes(const ir::Body& body, std::vector<const ir::Body*>& path,
                  std::map<ir::VarId, const ir::Body*>& homes);
  ir::Body nested(const ir::Body& body);
  void visit(const ir::Stmt& stmt);
  void visit_if(const ir::If& branch);
  void visit_block(const ir::Block& block);
  void visit_loop(const ir::Stmt& stmt);
  void visit_jump(const ir::Jump& jump);
  void diverge(ir::Label label);
  [[nodiscard]] int departures() const;
  [[nodiscard]] bool must_blend(ir::VarId id);

  ir::Function& kernel_;
  const Flattened& code_;
  const Layout layout_;
  const ExprPtr first_;
  const ir::Label retreat_;

  // These only grow from one round to the next.
  std::map<ir::VarId, Slot> slots_;
  std::set<ir::Label> divergent_;  ///< The loops and blocks that lanes leave at different times.
  bool is_settled_ = false;

  std::vector<Scope> scopes_;
  Parts assumptions_;
  Findings findings_;
  ir::Body* out_ = nullptr;
  ir::Span span_;
  int depth_ = 0;
  int loops_ = 0;
  int nesting_ = 0;  ///< Of the code that is made.
  /// How often the current statement runs, for one lane and for all together.
  double scalar_weight_ = 1;
  double wide_weight_ = 1;
  bool has_written_ = false;
  bool is_conditional_ = false;  ///< In an operand that only some lanes use.
  bool strides_far_ = false;     ///< In a loop such as `range(id, n, global_size)`.
};

/// Of a vector, or the parts of a complex number.
int count_components(const ir::Type& type);
/// Whether any lane of a vector is -1.
ir::ExprPtr any_lane(const ir::ExprPtr& mask);
/// Whether it is a loop that is not known to be short.
bool is_long_loop(const ir::Stmt& stmt);
/// Roughly the cycles that one scalar operation takes.
double cost_of(const ir::Expr& expr);
/// Whether it calls a math function that no single instruction computes.
bool is_library_call(const ir::Expr& expr);

}  // namespace clyth::codegen::lanes
