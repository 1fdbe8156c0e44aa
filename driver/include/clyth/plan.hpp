// A call of a kernel, and the plan that the compiler makes for it. Nothing here needs OpenCL: a
// runtime describes its arguments and device, and carries the plan out.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "clyth/constant.hpp"
#include "clyth/diagnostic.hpp"
#include "clyth/image_type.hpp"

namespace clyth {

namespace ir {
struct Text;
}

/// An array as it lies in a device buffer.
struct ArrayLayout {
  DType dtype;
  Shape shape;
  Shape strides;            ///< In bytes, multiples of `dtype.unit()`. Empty for C order.
  std::int64_t offset = 0;  ///< Bytes from the buffer's start to the first element.
  /// Buffers can overlap only when they have the same `allocation`. `origin` is the byte at which
  /// the buffer starts in it: a sub-buffer's origin, or a host address with allocation 0.
  std::uintptr_t allocation = 0;
  std::uintptr_t origin = 0;
  bool writable = true;
  /// Set for an image, whose `dtype` is then its pixel as kernels see it.
  std::optional<ImageType> image;
};

/// A vector passed by value, such as a `float4`.
struct VectorValue {
  std::vector<Number> lanes;
};

/// A value made of `size` others, whose numbers are run-time values and whose arrays are buffers.
/// In a list of arguments the call's own come first. The items of each group follow, in the order
/// in which the groups stand in the list, so those of an inner group come after the outer ones.
struct Group {
  enum class Kind : std::uint8_t {
    Tuple,
    List,
    Instance,  ///< A class or a record's dtype, then the fields, with their names as keywords.
    Partial,   ///< A callable, then its first arguments and keywords.
    Method,    ///< A function, the class that it is written in or None, and its `self`.
  };
  /// An argument with more numbers than this has them all as compile-time values, since OpenCL
  /// promises only 1024 bytes for a kernel's arguments.
  static constexpr std::size_t kMostNumbers = 64;

  Kind kind = Kind::Tuple;
  std::size_t size = 0;
};

struct CallArgument {
  std::string keyword;  ///< Empty when positional.
  /// A Number is a run-time value unless its parameter is `const`. A Constant that holds a number
  /// or `shared(...)` is treated as one.
  std::variant<Number, VectorValue, ArrayLayout, Shared, Constant, Group> value;
};

/// A constant that a Group can stand for, taken apart. Each item has its keyword.
struct Unpacked {
  Group::Kind kind = Group::Kind::Tuple;
  std::vector<std::pair<std::string, Constant>> items;
};
std::optional<Unpacked> unpack(const Constant& constant);
/// The reverse. An instance with an `identity`, such as its address, can be compared with `is`.
Constant pack(const Unpacked& group, const void* identity = nullptr);

/// As Python reaches it: "whole[2]" or "whole.keyword".
std::string name_of_item(std::string_view whole, std::size_t position, std::string_view keyword);
/// For messages: "x", or of an item "scene.spheres[2]".
std::string name_of_argument(std::span<const CallArgument> arguments,
                             std::span<const std::string> parameters, std::size_t index);

/// One to three sizes each. What is left empty comes from `bind` or from the launch rules.
struct Geometry {
  Shape global;
  Shape local;
  Shape offset;
};

/// What the compiler needs to know about a device.
struct Target {
  std::string name;
  bool is_cpu = false;
  int compute_units = 1;
  std::int64_t max_group_size = 256;
  std::array<std::int64_t, 3> max_group_shape{256, 256, 64};
  std::int64_t local_memory = 32768;
  std::int64_t constant_memory = 65536;
  bool fp64 = true;
  bool int64_atomics = true;
  bool exact_divide_sqrt = true;  ///< CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT
  bool images = true;
  bool image3d_writes = true;
  /// Bytes of private arrays in one work-group, where the driver does not check them itself.
  std::int64_t private_memory = INT64_MAX;
  bool int64_extended_atomics = true;
  std::int64_t private_memory_each = INT64_MAX;  ///< Likewise, in one work-item.
};

/// The buffer in which a kernel reports the first failed check. It starts as zeros. Where a
/// message has more than four values, the others follow it; see fault_bytes.
struct FaultRecord {
  std::int32_t site = 0;  ///< Zero, or one more than an index into Variant::sites.
  std::int32_t padding = 0;
  std::array<std::int64_t, 3> work_item{};
  std::array<std::int64_t, 4> values{};
};

/// A check that is left in the generated code.
struct FaultSite {
  std::string exception;  ///< "IndexError"
  /// The message is these pieces with FaultRecord::values between them.
  std::vector<std::string> message;
  std::vector<Scalar> value_types;  ///< Integers are stored widened, floats as their bits.
  Location location;
  std::vector<Note> calls;
  /// How a message that the user wrote shows each value: "", "!r", ":8.3f". Empty for the rest.
  std::vector<std::string> formats;
  std::shared_ptr<const ir::Text> text;
};

/// The size of the buffer that starts with a FaultRecord, for a kernel with these checks.
std::size_t fault_bytes(std::span<const FaultSite> sites);

/// The start of the buffer that a kernel prints to. `room` words of 64 bits follow it.
struct OutputHeader {
  std::uint32_t used = 0;
  std::uint32_t dropped = 0;  ///< The prints that did not fit.
  std::uint32_t room = 0;
  std::uint32_t padding = 0;
};

/// A function that the user wrote in OpenCL C.
struct ExternFunction {
  std::string name;
  std::string source;
  Location call;
};

/// One OpenCL C program for a kernel. Many launches share it.
struct Variant {
  std::string kernel_name;
  std::string source;
  std::string build_options;
  std::vector<FaultSite> sites;
  /// What a launch has to satisfy to use this variant, such as "global_size[0] <= len(x)".
  std::vector<std::string> conditions;
  /// Whether it is the variant that assumes nothing.
  bool general = false;
  std::vector<std::shared_ptr<const ir::Text>> prints;
  std::vector<ExternFunction> externs;
};

/// What to pass for one parameter of a variant's OpenCL kernel.
struct Slot {
  enum class Kind : std::uint8_t {
    Buffer,  ///< The buffer or image of call argument `argument`. May be null for an empty array.
    Local,   ///< `size` bytes of local memory.
    Bytes,   ///< `size` bytes of Plan::bytes, from `start`.
    Faults,  ///< A buffer that holds a zeroed FaultRecord.
    Output,  ///< A buffer that starts with an OutputHeader.
  };
  Kind kind = Kind::Bytes;
  std::size_t argument = 0;
  std::size_t start = 0;
  std::size_t size = 0;
};

/// How a kernel uses the array in a call argument.
struct Access {
  bool reads = false;
  bool writes = false;
};

struct Plan {
  /// What one of the kernel's parameters gets, after defaults, binds and annotations.
  struct Parameter {
    std::optional<std::size_t> argument;  ///< The call argument, if there is one for it.
    std::optional<Number> number;
    std::optional<VectorValue> vector;
    std::optional<DType> element;             ///< Of an array or shared memory.
    std::optional<std::int64_t> shared_size;  ///< In elements.
    std::optional<Constant> constant;         ///< A compile-time value that is not a number.
    bool is_const = false;  ///< Whether `number` or `vector` is a compile-time value.
  };

  /// Null when the global size is zero and there is nothing to run.
  std::shared_ptr<const Variant> variant;
  std::vector<Slot> slots;
  std::vector<std::byte> bytes;
  /// The arguments of clEnqueueNDRangeKernel.
  int dimensions = 1;
  std::array<std::size_t, 3> global{1, 1, 1};
  std::array<std::size_t, 3> local{1, 1, 1};
  std::array<std::size_t, 3> offset{};
  /// Whether the compiler chose `local`. If the driver finds it too large for this kernel, plan
  /// again with a smaller Target::max_group_size.
  bool chose_local = false;

  /// The launch as the kernel sees it, with every default filled in. A free kernel has no `local`.
  Geometry geometry;
  std::vector<Access> access;  ///< One for each call argument.
  /// In the order of KernelDefinition::parameters, and then one for each item of a Group.
  std::vector<Parameter> values;
  /// The compiler's warnings, in the one plan that compiled a new specialization.
  std::vector<Diagnostic> warnings;
  /// The kernel's `def`, for errors about the launch.
  std::shared_ptr<const Location> location;
};

/// The exception for a record whose `site` is not zero. `dimensions` is the number of global sizes
/// in Plan::geometry.
KernelError make_kernel_error(const Variant& variant, const FaultRecord& record, int dimensions);
/// The same, with the values that follow the record in its buffer.
KernelError make_kernel_error(const Variant& variant, const FaultRecord& record, int dimensions,
                              std::span<const std::int64_t> more);

/// What a launch printed, from the used words of its output buffer.
std::string format_output(const Plan& plan, std::span<const std::int64_t> words);

}  // namespace clyth
