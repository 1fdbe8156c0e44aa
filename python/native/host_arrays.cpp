#include "host_arrays.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <memory>

namespace clyth::python {
namespace {

/// `code` is a format of the `struct` module, less its byte order.
std::optional<Scalar> scalar_of(std::string_view code, Py_ssize_t size) {
  constexpr std::array kSigned{Scalar::Int8, Scalar::Int16, Scalar::Int32, Scalar::Int64};
  constexpr std::array kUnsigned{Scalar::UInt8, Scalar::UInt16, Scalar::UInt32, Scalar::UInt64};
  if (code == "Zf") return Scalar::Complex64;
  if (code == "Zd") return Scalar::Complex128;
  if (code.size() != 1) return {};
  const int width = std::countr_zero(static_cast<std::size_t>(size));
  if (std::string_view("bhilq").find(code) != std::string_view::npos) return kSigned.at(width);
  if (std::string_view("BHILQ").find(code) != std::string_view::npos) return kUnsigned.at(width);
  if (code == "e") return Scalar::Float16;
  if (code == "f") return Scalar::Float32;
  if (code == "d") return Scalar::Float64;
  if (code == "?") return Scalar::Bool;
  return {};
}

std::span<std::byte> span_of(std::uintptr_t begin, std::uintptr_t end) {
  return {reinterpret_cast<std::byte*>(begin), end - begin};
}

}  // namespace

std::optional<HostArrays::Memory> HostArrays::inspect(nb::handle ndarray, int lanes) {
  static PyObject* const kDtype = PyUnicode_InternFromString("dtype");
  static PyObject* const kNames = PyUnicode_InternFromString("names");
  const nb::object dtype = nb::getattr(ndarray, kDtype);
  // Not every record has a format.
  const bool is_record = !nb::getattr(dtype, kNames).is_none();
  Py_buffer view;
  if (PyObject_GetBuffer(ndarray.ptr(), &view, is_record ? PyBUF_STRIDES : PyBUF_RECORDS_RO) != 0) {
    PyErr_Clear();  // datetime64, for one, has no format
    return {};
  }
  // An ndarray's memory stays where it is while we hold a reference, so the view is not kept.
  const std::unique_ptr<Py_buffer, void (*)(Py_buffer*)> release(&view, PyBuffer_Release);
  std::string_view format = is_record ? "B" : view.format;
  const bool swapped =
      is_record ? dtype.not_equal(dtype.attr("newbyteorder")("="))
                : format.starts_with(std::endian::native == std::endian::little ? '>' : '<');
  if (format.find_first_of("@=<>^") == 0) format.remove_prefix(1);
  const std::optional<Scalar> scalar = scalar_of(format, is_record ? 1 : view.itemsize);
  if (!scalar) return {};

  const int rank = view.ndim - (lanes > 1 ? 1 : 0);
  Memory memory{static_cast<std::byte*>(view.buf), Shape(view.shape, view.shape + rank),
                Shape(view.strides, view.strides + rank),
                is_record ? to_dtype(dtype) : DType{*scalar, lanes}};
  memory.writable = view.readonly == 0;
  if (view.len == 0) return memory;

  memory.begin = reinterpret_cast<std::uintptr_t>(view.buf);
  memory.end = memory.begin + memory.dtype.size();
  memory.addressable = !swapped && memory.begin % memory.dtype.alignment() == 0;
  std::vector<std::pair<std::int64_t, std::int64_t>> steps;
  for (int axis = 0; axis < rank; ++axis) {
    std::int64_t& stride = memory.strides[axis];
    if (memory.shape[axis] == 1) {
      stride = memory.dtype.size();  // NumPy leaves it arbitrary
      continue;
    }
    if (stride % view.itemsize != 0) memory.addressable = false;
    (stride < 0 ? memory.begin : memory.end) += stride * (memory.shape[axis] - 1);
    steps.emplace_back(std::abs(stride), memory.shape[axis]);
  }
  std::ranges::sort(steps);
  std::int64_t reach = memory.dtype.size();
  for (const auto& [step, extent] : steps) {
    if (step < reach) memory.distinct = false;
    if (step != reach) memory.dense = false;
    reach += step * (extent - 1);
  }
  return memory;
}

bool HostArrays::add(std::size_t argument, nb::handle ndarray, int lanes) {
  std::optional<Memory> memory = inspect(ndarray, lanes);
  if (memory) arrays_.push_back({argument, nb::borrow(ndarray), std::move(*memory)});
  return memory.has_value();
}

void HostArrays::stage(Entry& entry) {
  const auto twin = std::ranges::find_if(arrays_, [&](const Entry& other) {
    return other.original.is(entry.original) && other.staged.is_valid();
  });
  entry.staged = twin != arrays_.end() ? twin->staged
                                       : call_python("clyth._arguments", "pack", entry.original);
  const bool writable = entry.memory.writable;
  entry.memory = inspect(entry.staged, entry.memory.dtype.lanes).value();
  entry.memory.writable = writable;
}

void HostArrays::arrange(bool in_place) {
  in_place_ = in_place;
  for (Entry& entry : arrays_) {
    entry.unaddressable = !entry.memory.addressable;
    if (entry.unaddressable) stage(entry);
  }
  find_regions();
  // A kernel counts in whole records from its buffer's start, which an overlapping view may set.
  const auto is_astray = [&](const Entry& entry) {
    return offset_of(entry) % entry.memory.dtype.unit() != 0;
  };
  for (auto astray = std::ranges::find_if(arrays_, is_astray); astray != arrays_.end();
       astray = std::ranges::find_if(arrays_, is_astray)) {
    astray->unaddressable = true;
    stage(*astray);
    find_regions();
  }
  if (in_place) return;

  // One column of a matrix should not send the whole of it.
  for (Entry& entry : arrays_) {
    const bool alone = std::ranges::count(arrays_, entry.region, &Entry::region) == 1;
    if (alone && entry.memory.distinct && !entry.memory.dense) stage(entry);
  }
  find_regions();
}

void HostArrays::find_regions() {
  std::vector<Entry*> sorted;
  sorted.reserve(arrays_.size());
  for (Entry& entry : arrays_) sorted.push_back(&entry);
  std::ranges::sort(sorted, {}, [](const Entry* entry) { return entry->memory.begin; });

  regions_.clear();
  for (Entry* entry : sorted) {
    const Memory& memory = entry->memory;
    if (regions_.empty() || memory.begin >= regions_.back().end) {
      regions_.push_back({memory.begin, memory.end, false});
    }
    Region& region = regions_.back();
    // A view of bytes may start the region, and every offset in it must suit its array's scalars.
    region.begin -= region.begin % memory.dtype.alignment();
    region.end = std::max(region.end, memory.end);
    region.writable = region.writable || memory.writable;
    entry->region = regions_.size() - 1;
  }
}

std::int64_t HostArrays::offset_of(const Entry& entry) const {
  if (entry.memory.begin == entry.memory.end) return 0;
  return static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(entry.memory.first) -
                                   regions_[entry.region].begin);
}

void HostArrays::describe(std::span<CallArgument> arguments) const {
  for (const Entry& entry : arrays_) {
    const Memory& memory = entry.memory;
    ArrayLayout layout{memory.dtype, memory.shape, memory.strides, offset_of(entry)};
    drop_packed_strides(layout);
    // A copy starts an allocation of its own. Any number that no cl_mem has will stand for it.
    (in_place_ ? layout.origin : layout.allocation) =
        in_place_ ? regions_[entry.region].begin : entry.region + 1;
    layout.writable = memory.writable;
    arguments[entry.argument].value = std::move(layout);
  }
}

bool HostArrays::are_dense() const {
  return std::ranges::all_of(arrays_, [](const Entry& entry) { return entry.memory.dense; });
}

bool HostArrays::any_unaddressable() const {
  return std::ranges::any_of(arrays_, &Entry::unaddressable);
}

std::optional<std::pair<std::size_t, std::size_t>> HostArrays::lost_overlap(
    std::span<const Access> access) const {
  for (const Entry& a : arrays_) {
    for (const Entry& b : arrays_) {
      if (a.unaddressable && !a.original.is(b.original) &&
          (access[a.argument].writes || access[b.argument].writes) &&
          nb::cast<bool>(call_python("numpy", "shares_memory", a.original, b.original))) {
        return std::pair(a.argument, b.argument);
      }
    }
  }
  return {};
}

void HostArrays::send(const Queue& queue, std::span<Argument> arguments) const {
  std::vector<Buffer> buffers;
  buffers.reserve(regions_.size());
  for (const Region& region : regions_) {
    const std::span<std::byte> bytes = span_of(region.begin, region.end);
    if (!in_place_) {
      // Outputs go too: a kernel need not write every element.
      buffers.emplace_back(Buffer::pooled(queue, bytes.size())).write(bytes);
    } else if (region.writable) {
      buffers.push_back(Buffer::over(queue, bytes));
    } else {
      buffers.push_back(Buffer::over(queue, std::as_bytes(bytes)));
    }
  }
  for (const Entry& entry : arrays_) {
    const Memory& memory = entry.memory;
    Array array(buffers[entry.region], memory.dtype, memory.shape, memory.strides,
                offset_of(entry));
    arguments[entry.argument].value = memory.writable ? std::move(array) : array.read_only();
  }
}

void HostArrays::receive(std::span<const Argument> arguments,
                         std::span<const Access> access) const {
  for (const Entry& entry : arrays_) {
    const Memory& memory = entry.memory;
    if (!access[entry.argument].writes || memory.begin == memory.end) continue;
    const auto& array = std::get<Array>(arguments[entry.argument].value);
    nb::object result = entry.staged;
    if (in_place_) {
      // OpenCL promises that the host's memory is up to date only once it has been mapped.
      without_gil([&] { return array.map(MapMode::Read); });
    } else if (memory.dense) {
      const std::size_t offset = memory.begin - regions_[entry.region].begin;
      without_gil([&] { array.buffer().read(span_of(memory.begin, memory.end), offset); });
    } else {
      // What lies between its elements may have changed meanwhile, and is not ours to write.
      result = call_python("clyth._arguments", "pack", entry.original);
      const Memory packed = inspect(result, memory.dtype.lanes).value();
      without_gil([&] { array.read(span_of(packed.begin, packed.end)); });
    }
    if (result.is_valid()) call_python("numpy", "copyto", entry.original, result);
  }
}

}  // namespace clyth::python
