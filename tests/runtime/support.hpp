#pragma once

#include <gtest/gtest.h>

#include <clyth/clyth.hpp>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

namespace clyth::test {

using Ints = std::vector<std::int32_t>;
using Floats = std::vector<float>;

/// One context for most tests, so that they share built programs.
inline const Queue& queue() {
  static const Queue* const instance = new Queue();
  return *instance;
}

/// `source`, after the usual imports. They take one line, so line 2 is the first of a raw string
/// that starts with a newline.
inline Module module(const std::string& source) {
  return Module::from_string(
      "import clyth; import clyth.runtime as clrt; from clyth import int32, float32, float4" +
          source,
      "test.py");
}

/// The first kernel in `source`.
inline Kernel kernel(const std::string& source, const Queue& on = queue()) {
  const Module parsed = module(source);
  return {on, parsed.kernel(parsed.kernel_names().at(0))};
}

inline Array zeros(Shape shape, const Queue& on = queue()) {
  return Array::zeros(on, dtype_of<std::int32_t>, std::move(shape));
}

template <class T = std::int32_t>
std::vector<T> iota(std::size_t size) {
  std::vector<T> values(size);
  std::iota(values.begin(), values.end(), T{});
  return values;
}

/// What `action` throws. Throwing nothing, or something else, fails the test.
template <class E, class Action>
E thrown(Action action) {
  try {
    (void)action();
  } catch (const E& error) {
    return error;
  }
  throw std::logic_error("the expected exception was not thrown");
}

inline testing::AssertionResult has(const std::string& text, const std::string& part) {
  if (text.find(part) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "no '" << part << "' in:\n" << text;
}

/// Collects warnings while it lives.
class Warnings {
 public:
  Warnings() : previous_(set_warning_handler([this](const Diagnostic& d) { seen.push_back(d); })) {}
  ~Warnings() { set_warning_handler(previous_); }

  std::vector<Diagnostic> seen;

 private:
  WarningHandler previous_;
};

/// A context and queue made with OpenCL alone, as another library would.
struct Foreign {
  explicit Foreign(cl_command_queue_properties properties = 0)
      : device(test::queue().device().handle()),
        context(Handle<cl_context>::adopt(
            clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr))),
        queue(Handle<cl_command_queue>::adopt(
            clCreateCommandQueue(context.get(), device, properties, nullptr))) {}

  template <class T>
  [[nodiscard]] Handle<cl_mem> upload(std::vector<T> values, cl_mem_flags flags = 0) const {
    return Handle<cl_mem>::adopt(clCreateBuffer(context.get(), flags | CL_MEM_COPY_HOST_PTR,
                                                values.size() * sizeof(T), values.data(), nullptr));
  }

  template <class T>
  [[nodiscard]] std::vector<T> download(const Handle<cl_mem>& memory, std::size_t size) const {
    std::vector<T> values(size);
    EXPECT_EQ(clEnqueueReadBuffer(queue.get(), memory.get(), CL_TRUE, 0, size * sizeof(T),
                                  values.data(), 0, nullptr, nullptr),
              CL_SUCCESS);
    return values;
  }

  cl_device_id device;
  Handle<cl_context> context;
  Handle<cl_command_queue> queue;
};

// Kernels that several files need.

inline constexpr const char* kAdd = R"(
@clyth.kernel
def add(a, amount):
    a[clrt.get_global_id(0)] += amount
)";

/// No compiler can prove this one's index, so every launch of it is checked.
inline constexpr const char* kGather = R"(
@clyth.kernel
def gather(out, table, where):
    i = clrt.get_global_id(0)
    out[i] = table[where[i]]
)";

}  // namespace clyth::test
