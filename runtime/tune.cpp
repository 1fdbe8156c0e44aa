// The search: every combination of the listed values, then one knob at a time from the best so far.
// Devices and their neighbours drift, so a challenger is only ever compared with runs of the
// champion that alternate with its own.
#include "clyth/tune.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <optional>
#include <set>
#include <tuple>

#include "clyth/kernel.hpp"
#include "driver/choices.hpp"
#include "runtime/calls.hpp"
#include "runtime/errors.hpp"
#include "runtime/rehearsal.hpp"
#include "runtime/winners.hpp"

namespace clyth {
namespace {

using std::chrono::nanoseconds;

constexpr std::size_t kFewestRounds = 3;
constexpr std::size_t kMostRounds = 31;
constexpr std::chrono::milliseconds kMatchTime{200};
/// A smaller gain is as likely to be noise.
constexpr double kMargin = 1.03;
/// A challenger that is this much slower in each of its first rounds gets no more.
constexpr int kHopeless = 2;

double milliseconds(nanoseconds time) {
  return std::chrono::duration<double, std::milli>(time).count();
}

nanoseconds median(std::vector<nanoseconds> times) {
  std::ranges::sort(times);
  return times[times.size() / 2];
}

struct Candidate {
  Trial trial;
  KernelDefinition kernel;
  std::vector<Access> access;

  [[nodiscard]] bool beats(const Candidate& other) const {
    return milliseconds(trial.time) * kMargin < milliseconds(other.trial.time);
  }
};

class Search {
 public:
  Search(const Kernel& kernel, std::span<const Argument> arguments, const Geometry& geometry,
         const TuneOptions& options)
      : definition_(kernel.definition()),
        target_(kernel.queue().device().info().target),
        arguments_(describe(arguments)),
        geometry_(geometry),
        options_(options),
        rehearsal_(kernel.queue(), arguments, geometry) {}

  TuneResult run() {
    try_values({});
    if (!best_) std::rethrow_exception(first_error_);
    if (target_.is_cpu) try_knobs({"lanes=1", "lanes=4", "lanes=8", "lanes=16", "style=gpu"});
    if (!target_.is_cpu || best_->trial.choices.tuning.style == Tuning::Style::Gpu) try_gpu_knobs();

    // Of many challengers one may win by luck, so the winner has to beat the baseline afresh.
    if (&best_->kernel.state() != &baseline_->kernel.state()) {
      match(*baseline_, *best_);
      if (!best_->beats(*baseline_)) best_ = baseline_;
    } else {
      baseline_ = best_;
    }
    return {best_->trial, baseline_->trial};
  }

 private:
  void try_values(const Choices& chosen) {
    if (chosen.values.size() == options_.values.size()) return attempt(chosen);
    const auto& [name, values] = options_.values[chosen.values.size()];
    for (const Constant& value : values) {
      Choices more = chosen;
      more.values.emplace_back(name, value);
      try_values(more);
    }
  }

  /// Each on top of the best before any of them.
  void try_knobs(const std::vector<std::string_view>& changes) {
    Choices choices = best_->trial.choices;
    const std::string start = choices.tuning.str();
    for (const std::string_view change : changes) {
      choices.tuning =
          Tuning::parse(fmt::format("{}{}{}", start, start.empty() ? "" : ",", change));
      attempt(choices);
    }
  }

  void try_gpu_knobs() {
    try_knobs({"lanes=1", "lanes=2", "lanes=4", "lanes=8", "lanes=16"});
    if (dimensions_ == 1) {
      try_knobs({"spread=adjacent", "spread=spaced"});
      try_knobs({"group=64", "group=128", "group=512", "group=1024"});
    } else {
      try_knobs({"spread=adjacent", "spread=spaced", "spread=rows"});
      try_knobs({"group=16x16", "group=32x4", "group=32x8", "group=32x16", "group=64x2",
                 "group=64x8", "group=128x2", "group=256x1"});
    }
    try_knobs({"unroll=1", "unroll=2", "unroll=4", "unroll=8", "unroll=16", "unroll=32"});
  }

  /// Whether it runs something that no earlier plan did. A kernel ignores most knobs.
  bool is_new(const Plan& plan) {
    Shape shared;
    for (const Plan::Parameter& value : plan.values)
      shared.push_back(value.shared_size.value_or(0));
    return seen_
        .emplace(plan.variant->source, plan.global, plan.local, plan.bytes, std::move(shared))
        .second;
  }

  void attempt(const Choices& choices) {
    Candidate candidate{{choices}, driver::with_choices(definition_, choices)};
    const auto fail = [&](const Diagnostic& error) {
      candidate.trial.problem = error.message;
      if (!first_error_) first_error_ = std::current_exception();
    };
    try {
      const Plan plan = candidate.kernel.plan(arguments_, geometry_, target_);
      require_work(plan, choices);
      if (!is_new(plan)) return;
      candidate.access = plan.access;
      dimensions_ = plan.dimensions;
      compete(candidate);
    } catch (const CompileError& error) {
      fail(error.diagnostics().front());
    } catch (const ArgumentError& error) {
      fail(error.diagnostic());
    } catch (const KernelError& error) {
      fail(error.diagnostic());
    } catch (const DeviceError& error) {
      fail({.message = error.what()});
    }
    if (options_.progress) options_.progress(candidate.trial);
  }

  void require_work(const Plan& plan, const Choices& choices) const {
    const std::vector<std::string>& names = definition_.parameters();
    for (const auto& [name, value] : choices.values) {
      const std::size_t index = std::ranges::find(names, name) - names.begin();
      if (index < names.size() ? plan.values[index].argument.has_value()
                               : !geometry_.local.empty()) {
        runtime::refuse("TypeError", fmt::format("'{}' is both given and listed", name),
                        "leave it out of the call", definition_.location());
      }
    }
    if (!plan.variant) {
      runtime::refuse("ValueError", "the global size is zero, so there is nothing to time",
                      "tune with data of the usual size", definition_.location());
    }
  }

  void compete(Candidate& candidate) {
    time(candidate);  // The driver may compile at the first launch.
    if (!best_) {
      candidate.trial.time = median({time(candidate), time(candidate), time(candidate)});
      best_ = baseline_ = candidate;
      return;
    }
    match(*best_, candidate);
    if (candidate.beats(*best_)) best_ = candidate;
  }

  void match(Candidate& champion, Candidate& challenger) {
    const auto deadline = std::chrono::steady_clock::now() + kMatchTime;
    std::vector<nanoseconds> theirs;
    std::vector<nanoseconds> ours;
    while (ours.size() < kMostRounds) {
      theirs.push_back(time(champion));
      ours.push_back(time(challenger));
      if (ours.size() >= kFewestRounds && (std::chrono::steady_clock::now() > deadline ||
                                           std::ranges::min(ours) > kHopeless * median(theirs)))
        break;
    }
    champion.trial.time = median(theirs);
    challenger.trial.time = median(ours);
  }

  nanoseconds time(const Candidate& candidate) {
    return rehearsal_.run(candidate.kernel, candidate.access);
  }

  const KernelDefinition& definition_;
  const Target& target_;
  const std::vector<CallArgument> arguments_;
  const Geometry& geometry_;
  const TuneOptions& options_;
  runtime::Rehearsal rehearsal_;
  std::set<std::tuple<std::string, decltype(Plan::global), decltype(Plan::local),
                      decltype(Plan::bytes), Shape>>
      seen_;
  std::optional<Candidate> baseline_;
  std::optional<Candidate> best_;
  std::exception_ptr first_error_;
  int dimensions_ = 1;
};

void require_searchable(const KernelDefinition& kernel, const TuneOptions& options) {
  const auto refuse = [&](const std::string& message, const char* hint) {
    runtime::refuse("ValueError", message, hint, kernel.location());
  };
  if (driver::winners_of(kernel) == nullptr) {
    refuse(fmt::format("the options of {}() leave nothing to search", kernel.name()),
           "give it no tuning, and let it be optimized");
  }
  for (const auto& [name, values] : options.values) {
    if (values.empty()) refuse(fmt::format("no value is listed for '{}'", name), "");
    for (const Constant& value : values) {
      if (runtime::can_be_remembered(value)) continue;
      refuse(fmt::format("{} is listed for '{}', and it is not a literal", value.str(), name),
             "list Python's own numbers, strings, types, or tuples of them");
    }
  }
}

}  // namespace

std::string Trial::str() const {
  return problem.empty() ? fmt::format("{:10.4f} ms  {}", milliseconds(time), choices.str())
                         : fmt::format("{:>13}  {}: {}", "failed", choices.str(), problem);
}

std::string TuneResult::str() const {
  std::string text =
      fmt::format("best: {}, at {:.4f} ms", best.choices.str(), milliseconds(best.time));
  if (best.time < baseline.time) {
    text +=
        fmt::format(", {:.2f} times as fast as {}",
                    milliseconds(baseline.time) / milliseconds(best.time), baseline.choices.str());
  }
  return saved ? text
               : text + " (the disk cache is off or cannot be written, so only this process knows)";
}

TuneResult Kernel::tune(const TuneOptions& options, std::span<const Argument> arguments) const {
  runtime::require_unforked();
  require_searchable(definition_, options);
  const std::vector<Argument> flat = flatten(arguments);
  TuneResult result = Search(*this, flat, geometry_, options).run();
  result.saved =
      runtime::remember_winner(definition_, queue_.device(), describe(flat), result.best.choices);
  return result;
}

}  // namespace clyth
