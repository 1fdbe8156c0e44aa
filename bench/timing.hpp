#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

namespace clyth::bench {

inline double milliseconds(std::chrono::nanoseconds time) {
  return std::chrono::duration<double, std::milli>(time).count();
}

inline double median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return (samples[samples.size() / 2] + samples[(samples.size() - 1) / 2]) / 2;
}

template <class Action>
double wall_milliseconds(Action action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return milliseconds(std::chrono::steady_clock::now() - start);
}

template <class Action>
double median_wall_milliseconds(int repetitions, Action action) {
  std::vector<double> samples(repetitions);
  for (double& sample : samples) sample = wall_milliseconds(action);
  return median(std::move(samples));
}

}  // namespace clyth::bench
