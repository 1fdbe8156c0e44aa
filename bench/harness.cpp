#include "harness.hpp"

#include <fmt/core.h>

#include <fstream>
#include <sstream>

namespace clyth::bench {
namespace {

void check(cl_int status, std::string_view call) {
  if (status == CL_SUCCESS) return;
  throw DeviceError(fmt::format("{} failed with status {}", call, status), status);
}

void set_bytes(cl_kernel kernel, cl_uint index, std::size_t size, const void* bytes) {
  check(clSetKernelArg(kernel, index, size, bytes), "clSetKernelArg");
}

void set_buffer(cl_kernel kernel, cl_uint index, const Array& array) {
  cl_mem memory = array.buffer().handle();
  set_bytes(kernel, index, sizeof(cl_mem), &memory);
}

}  // namespace

std::string read_file(const std::string& path) {
  const std::ifstream file(path);
  if (!file) throw Error("cannot read " + path);
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

PlainProgram::PlainProgram(Queue queue, const std::string& source, const std::string& options)
    : queue_(std::move(queue)) {
  const char* text = source.c_str();
  cl_int status = CL_SUCCESS;
  program_ = Handle<cl_program>::adopt(
      clCreateProgramWithSource(queue_.context(), 1, &text, nullptr, &status));
  check(status, "clCreateProgramWithSource");
  cl_device_id device = queue_.device().handle();
  if (clBuildProgram(program_.get(), 1, &device, options.c_str(), nullptr, nullptr) == CL_SUCCESS) {
    return;
  }
  std::size_t size = 0;
  clGetProgramBuildInfo(program_.get(), device, CL_PROGRAM_BUILD_LOG, 0, nullptr, &size);
  std::string log(size, '\0');
  clGetProgramBuildInfo(program_.get(), device, CL_PROGRAM_BUILD_LOG, size, log.data(), nullptr);
  throw Error("the driver rejected hand-written OpenCL C:\n" + log);
}

Event PlainProgram::run(const std::string& name, const std::vector<Argument>& arguments,
                        const Shape& global, const Shape& local) const {
  cl_kernel handle = kernel(name);
  for (cl_uint i = 0; i < arguments.size(); ++i) {
    if (const auto* number = std::get_if<Number>(&arguments[i].value)) {
      std::array<std::byte, 8> bytes{};
      number->store(bytes.data());
      set_bytes(handle, i, size_of(number->scalar), bytes.data());
    } else {
      set_buffer(handle, i, std::get<Array>(arguments[i].value));
    }
  }
  const std::vector<std::size_t> all(global.begin(), global.end());
  const std::vector<std::size_t> group(local.begin(), local.end());
  return enqueue(handle, all.size(), nullptr, all.data(), group.empty() ? nullptr : group.data());
}

Event PlainProgram::run(const Plan& plan, const std::vector<Argument>& arguments) const {
  cl_kernel handle = kernel(plan.variant->kernel_name);
  const Array faults = Array::zeros(queue_, dtype_of<std::uint8_t>, {sizeof(FaultRecord)});
  for (cl_uint i = 0; i < plan.slots.size(); ++i) {
    const Slot& slot = plan.slots[i];
    switch (slot.kind) {
      case Slot::Kind::Buffer:
        set_buffer(handle, i, std::get<Array>(arguments[slot.argument].value));
        break;
      case Slot::Kind::Local: set_bytes(handle, i, slot.size, nullptr); break;
      case Slot::Kind::Bytes: set_bytes(handle, i, slot.size, &plan.bytes[slot.start]); break;
      case Slot::Kind::Output: throw Error("a kernel that is timed cannot print");
      case Slot::Kind::Faults: set_buffer(handle, i, faults); break;
    }
  }
  return enqueue(handle, plan.dimensions, plan.offset.data(), plan.global.data(),
                 plan.local.data());
}

cl_kernel PlainProgram::kernel(const std::string& name) const {
  Handle<cl_kernel>& handle = kernels_[name];
  if (handle) return handle.get();
  cl_int status = CL_SUCCESS;
  handle = Handle<cl_kernel>::adopt(clCreateKernel(program_.get(), name.c_str(), &status));
  check(status, "clCreateKernel for " + name);
  return handle.get();
}

Event PlainProgram::enqueue(cl_kernel kernel, std::size_t dimensions, const std::size_t* offset,
                            const std::size_t* global, const std::size_t* local) const {
  cl_event event = nullptr;
  check(clEnqueueNDRangeKernel(queue_.handle(), kernel, static_cast<cl_uint>(dimensions), offset,
                               global, local, 0, nullptr, &event),
        "clEnqueueNDRangeKernel");
  return Event::wrap(Handle<cl_event>::adopt(event).get());
}

Harness::Harness(const Queue& queue, const std::string& folder)
    : queue_(queue), program_(queue, read_file(folder + "/harness.cl")) {}

Array Harness::floats(const Shape& shape, float low, float high) {
  Array array = Array::empty(queue_, dtype_of<float>, shape);
  run("random_floats", {array, static_cast<std::uint32_t>(array.size()), ++seed_, low, high},
      array.size());
  return array;
}

Array Harness::bytes(const Shape& shape, std::uint32_t limit) {
  Array array = Array::empty(queue_, dtype_of<std::uint8_t>, shape);
  run("random_bytes", {array, static_cast<std::uint32_t>(array.size()), ++seed_, limit},
      array.size());
  return array;
}

Array Harness::banded_columns(const Array& starts, std::int64_t entries, std::int32_t band) {
  Array columns = Array::empty(queue_, dtype_of<std::int32_t>, {entries});
  const std::size_t rows = starts.size() - 1;
  run("banded_columns", {columns, starts, static_cast<std::int32_t>(rows), ++seed_, band}, rows);
  return columns;
}

Array Harness::copy(const Array& array) const {
  Array result = Array::empty(queue_, array.dtype(), array.shape());
  check(clEnqueueCopyBuffer(queue_.handle(), array.buffer().handle(), result.buffer().handle(), 0,
                            0, array.size_bytes(), 0, nullptr, nullptr),
        "clEnqueueCopyBuffer");
  return result;
}

void Harness::compare(const Array& actual, const Array& expected,
                      const Tolerance& tolerance) const {
  const Array counter = Array::zeros(queue_, dtype_of<std::uint32_t>, {1});
  if (actual.dtype() == dtype_of<float>) {
    run("compare_floats",
        {counter, actual, expected, static_cast<std::uint32_t>(actual.size()), tolerance.absolute,
         tolerance.relative},
        actual.size());
  } else {
    run("compare_bytes",
        {counter, actual, expected, static_cast<std::uint32_t>(actual.size_bytes())},
        actual.size_bytes());
  }
  const auto differences = counter.item<std::uint32_t>();
  if (differences > tolerance.outliers * static_cast<double>(actual.size())) {
    throw Error(fmt::format("the output differs from the baseline's in {} places, of {} elements",
                            differences, actual.size()));
  }
}

void Harness::run(const std::string& name, const std::vector<Argument>& arguments,
                  std::size_t size) const {
  constexpr std::int64_t kGroup = 64;
  const std::int64_t groups = (static_cast<std::int64_t>(size) + kGroup - 1) / kGroup;
  program_.run(name, arguments, {groups * kGroup}, {kGroup});
}

}  // namespace clyth::bench
