#pragma once

#include <array>
#include <span>
#include <string>
#include <utility>

#include "clyth/argument.hpp"
#include "clyth/compiler.hpp"
#include "clyth/event.hpp"
#include "clyth/handlers.hpp"
#include "clyth/queue.hpp"
#include "clyth/tune.hpp"

namespace clyth {

/// A launch that has been started.
struct Launch {
  Event event;
  /// What was run: its sizes, its variant, and which arguments it reads and writes.
  Plan plan;
};

/// A kernel on a queue. It is cheap to make and to copy, since compiled code is kept with the
/// definition and the context, and it may be called from several threads.
///
/// A call compiles what it must and returns without waiting for the device, unless the kernel
/// prints. It throws
/// CompileError, ArgumentError or DeviceError before anything runs. What the kernel raises comes
/// later, as a KernelError from Event::wait, Queue::finish or a read.
class Kernel {
 public:
  Kernel(Queue queue, KernelDefinition definition)
      : queue_(std::move(queue)), definition_(std::move(definition)) {}

  template <std::convertible_to<Argument>... Args>
  Event operator()(Args&&... arguments) const {
    if constexpr ((detail::PlainArgument<std::remove_cvref_t<Args>> && ...)) {
      return start_plain(std::array<detail::Operand, sizeof...(Args)>{
          detail::Operand(detail::operand_value(arguments))...});
    } else {
      return start(pack(std::forward<Args>(arguments)...));
    }
  }

  /// This kernel with sizes for its calls: `kernel.with({.global = {n}, .local = {256}})(a, b)`.
  [[nodiscard]] Kernel with(Geometry geometry) const {
    Kernel kernel = *this;
    kernel.geometry_ = std::move(geometry);
    return kernel;
  }

  /// The OpenCL C that this call would run. Empty when the global size is zero.
  template <std::convertible_to<Argument>... Args>
  [[nodiscard]] std::string source(Args&&... arguments) const {
    const Plan planned = plan(pack(std::forward<Args>(arguments)...));
    return planned.variant ? planned.variant->source : std::string();
  }

  /// What the compiler makes of this call, as in KernelDefinition::explain. Nothing runs.
  template <std::convertible_to<Argument>... Args>
  [[nodiscard]] std::string explain(Args&&... arguments) const {
    return explain(std::span<const Argument>(pack(std::forward<Args>(arguments)...)));
  }
  [[nodiscard]] std::string explain(std::span<const Argument> arguments) const;

  /// Searches for the fastest way to run this call, on copies of the arrays that it writes. Later
  /// calls with arrays of these types on this device use the winner, in any process. Blocks, and
  /// throws the first error if no trial runs.
  template <std::convertible_to<Argument>... Args>
  TuneResult tune(const TuneOptions& options, Args&&... arguments) const {
    return tune(options, std::span<const Argument>(pack(std::forward<Args>(arguments)...)));
  }
  template <std::convertible_to<Argument>... Args>
  TuneResult tune(Args&&... arguments) const {
    return tune(TuneOptions(), std::forward<Args>(arguments)...);
  }
  TuneResult tune(const TuneOptions& options, std::span<const Argument> arguments) const;

  /// A call whose arguments are known only at run time. It starts after the events in `after`.
  Launch launch(std::span<const Argument> arguments, std::span<const Event> after = {}) const;
  /// The same without a copy of the plan, which is quicker.
  Event start(std::span<const Argument> arguments, std::span<const Event> after = {}) const;
  /// What `launch` would do. The driver builds and runs nothing.
  [[nodiscard]] Plan plan(std::span<const Argument> arguments) const;

  [[nodiscard]] const Queue& queue() const { return queue_; }
  [[nodiscard]] const KernelDefinition& definition() const { return definition_; }

 private:
  [[nodiscard]] Event start_plain(std::span<const detail::Operand> operands) const;

  template <class... Args>
  static std::array<Argument, sizeof...(Args)> pack(Args&&... arguments) {
    return {Argument(std::forward<Args>(arguments))...};
  }

  Queue queue_;
  KernelDefinition definition_;
  Geometry geometry_;
};

}  // namespace clyth
