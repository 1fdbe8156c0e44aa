// The side of the benchmark that does not go through the compiler: hand-written kernels, random
// data and the comparison of outputs.
#pragma once

#include <clyth/clyth.hpp>
#include <map>
#include <string>
#include <vector>

namespace clyth::bench {

std::string read_file(const std::string& path);

/// OpenCL C, launched as any host would launch it.
class PlainProgram {
 public:
  /// Throws Error, with the driver's log.
  PlainProgram(Queue queue, const std::string& source, const std::string& options = {});

  /// `arguments` are whole buffers and sized numbers. An empty `local` is the driver's choice.
  /// Throws DeviceError.
  Event run(const std::string& name, const std::vector<Argument>& arguments, const Shape& global,
            const Shape& local) const;
  /// Runs this program in the place of the plan's variant. Faults are not reported.
  [[nodiscard]] Event run(const Plan& plan, const std::vector<Argument>& arguments) const;

 private:
  [[nodiscard]] cl_kernel kernel(const std::string& name) const;
  [[nodiscard]] Event enqueue(cl_kernel kernel, std::size_t dimensions, const std::size_t* offset,
                              const std::size_t* global, const std::size_t* local) const;

  Queue queue_;
  Handle<cl_program> program_;
  mutable std::map<std::string, Handle<cl_kernel>> kernels_;
};

/// How far an output may be from the baseline's. Integers must be equal.
struct Tolerance {
  float absolute = 1e-5F;
  float relative = 1e-5F;
  /// The share of elements that may be further off.
  double outliers = 0;
};

class Harness {
 public:
  /// `folder` holds harness.cl.
  Harness(const Queue& queue, const std::string& folder);

  [[nodiscard]] const Queue& queue() const { return queue_; }
  /// Uniform in [low, high). The data are the same in every run.
  Array floats(const Shape& shape, float low, float high);
  /// Uniform in [0, limit).
  Array bytes(const Shape& shape, std::uint32_t limit);
  /// The columns of a square CSR matrix, each within `band` of the diagonal.
  Array banded_columns(const Array& starts, std::int64_t entries, std::int32_t band);

  [[nodiscard]] Array copy(const Array& array) const;
  /// Throws Error if too many elements differ.
  void compare(const Array& actual, const Array& expected, const Tolerance& tolerance) const;

 private:
  void run(const std::string& name, const std::vector<Argument>& arguments, std::size_t size) const;

  Queue queue_;
  PlainProgram program_;
  std::uint32_t seed_ = 0;
};

}  // namespace clyth::bench
