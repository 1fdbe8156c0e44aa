// What crosses between a caller and the IR function that it calls.
//
// The callee sees the caller's objects under the identities 1, 2, 3 and so on, so that calls with
// the same structure share it. It returns the objects that it has changed along with its result.
#pragma once

#include <set>

#include "frontend/check/check.hpp"

namespace clyth::frontend {

/// The caller's side of one call.
class Crossing {
 public:
  /// `given` is a tuple of the function and its arguments.
  Crossing(Context& caller, const Value& given, Span span);

  /// The same tuple with the callee's identities.
  [[nodiscard]] const Value& signature() const { return signature_; }
  /// Refuses arguments that may be one object, where the callee at `reason` takes them to be two.
  void require_apart(Span reason) const;
  /// Gives a callee's values the caller's identities, and makes its changes to the caller's
  /// objects. Returns the first of `values`.
  Value receive(const Value& values, const std::set<Identity>& changed,
                std::span<const std::pair<Identity, Identity>> aliases);

 private:
  struct Passed {
    Value value;
    ExprPtr is_there;  ///< An object in a union is passed only when the union holds it.
  };
  Value renumber(const Value& value, const ExprPtr& is_there);
  Value restore(const Value& value);
  void write_back(const Passed& passed, const Value& values);

  Context& caller_;
  Span span_;
  std::vector<Passed> passed_;
  std::map<Identity, Identity> made_;
  Value signature_;
};

/// Binds a function's parameters to the leaves of a signature, in the root frame.
void enter_function(Context& ctx, const Value& signature, bool is_kernel);

/// Adds the changed objects to each path's result, and merges those into Return statements of one
/// structure, which it gives.
std::optional<Value> merge_returns(Context& ctx, std::vector<Edge>& returns, const Locals& entry);

}  // namespace clyth::frontend
