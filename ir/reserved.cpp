// The names that generated code must leave to OpenCL C and its implementations.
#include <algorithm>
#include <array>

#include "ir/builtins.hpp"

namespace clyth::ir {
namespace {

// Each list has a space on both sides of every word.
constexpr std::string_view kWords =
    // C99, and what compilers add to it
    " auto break case const continue default do else enum extern for goto if inline register"
    " restrict return signed sizeof static struct switch typedef union unsigned void volatile while"
    " asm typeof defined true false main NULL"
    // OpenCL C, 1.2 to 3.0
    " global local constant private generic kernel kernel_exec read_only write_only read_write"
    " uniform pipe complex imaginary vec_step addrspace_cast"
    " size_t ptrdiff_t intptr_t uintptr_t event_t sampler_t queue_t ndrange_t clk_event_t"
    " reserve_id_t clk_profiling_info kernel_enqueue_flags_t"
    " image1d_t image1d_array_t image1d_buffer_t image2d_t image2d_array_t image2d_depth_t"
    " image2d_array_depth_t image2d_msaa_t image2d_array_msaa_t image2d_msaa_depth_t"
    " image2d_array_msaa_depth_t image3d_t"
    // Built-in functions that are not in the table
    " printf fract frexp lgamma_r modf remquo sincos ctz prefetch wait_group_events"
    " async_work_group_copy async_work_group_strided_copy"
    " read_imagef read_imagei read_imageui read_imageh write_imagef write_imagei write_imageui"
    " write_imageh get_image_width get_image_height get_image_depth get_image_dim"
    " get_image_array_size get_image_channel_data_type get_image_channel_order"
    " get_image_num_samples get_image_num_mip_levels"
    " atom_add atom_sub atom_xchg atom_inc atom_dec atom_cmpxchg atom_min atom_max atom_and atom_or"
    " atom_xor get_global_linear_id get_local_linear_id get_enqueued_local_size get_fence"
    " to_global to_local to_private read_pipe write_pipe enqueue_kernel enqueue_marker"
    " get_sub_group_id get_sub_group_size get_sub_group_local_id get_num_sub_groups"
    " get_max_sub_group_size"
    " atomic_int atomic_uint atomic_long atomic_ulong atomic_float atomic_double atomic_half"
    " atomic_flag atomic_size_t atomic_intptr_t atomic_uintptr_t atomic_ptrdiff_t atomic_init"
    " atomic_work_item_fence memory_order memory_order_relaxed memory_order_acquire"
    " memory_order_release memory_order_acq_rel memory_order_seq_cst memory_scope"
    " memory_scope_work_item memory_scope_work_group memory_scope_sub_group memory_scope_device"
    " memory_scope_all_devices memory_scope_all_svm_devices"
    // Macros
    " FP_ILOGB0 FP_ILOGBNAN FP_FAST_FMA FP_FAST_FMAF FP_FAST_FMA_HALF MAX_WORK_DIM"
    " ATOMIC_FLAG_INIT ATOMIC_VAR_INIT"
    // PoCL's headers, and Clang when it compiles for the host
    " ALIGN4 ALIGN8 CLANG_HAS_RW_IMAGES CLANG_MAJOR IMG_RO_AQ IMG_RW_AQ IMG_WO_AQ INTTYPE"
    " MAX_KERNEL_ARGS MAX_KERNEL_NAME_LENGTH dev_image_t dev_sampler_t pixel_t"
    " error_undefined_type_double error_undefined_type_long error_undefined_type_ulong linux unix ";

constexpr std::string_view kAtomicOperations =
    " load store exchange compare_exchange_strong compare_exchange_weak fetch_add fetch_sub"
    " fetch_and fetch_or fetch_xor fetch_min fetch_max flag_clear flag_test_and_set ";

constexpr std::string_view kGroupOperations =
    " barrier all any broadcast reduce_add reduce_min reduce_max scan_inclusive_add"
    " scan_inclusive_min scan_inclusive_max scan_exclusive_add scan_exclusive_min"
    " scan_exclusive_max ";

constexpr std::string_view kElementTypes =
    " bool char uchar short ushort int uint long ulong half float double quad ulonglong ";

constexpr std::string_view kLanes = " 2 3 4 8 16 ";

constexpr auto kMacroPrefixes = std::to_array<std::string_view>(
    {"CL_", "CLK_", "cl_", "cles_", "M_", "FLT_", "DBL_", "HALF_", "POCL_", "LLVM_", "SPIR_"});

bool is_in(std::string_view list, std::string_view word) {
  if (word.empty()) return false;
  for (auto at = list.find(word, 1); at != std::string_view::npos; at = list.find(word, at + 1)) {
    if (list[at - 1] == ' ' && list.substr(at + word.size()).starts_with(' ')) return true;
  }
  return false;
}

bool strip_prefix(std::string_view& name, std::string_view prefix) {
  if (!name.starts_with(prefix)) return false;
  name.remove_prefix(prefix.size());
  return true;
}

void strip_suffix(std::string_view& name, std::string_view suffix) {
  if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
}

void strip_rounding(std::string_view& name) {
  for (const std::string_view mode : {"_rte", "_rtz", "_rtp", "_rtn"}) strip_suffix(name, mode);
}

// `float`, `float4`, and the matrices such as `float4x4` that the specification sets aside.
bool is_type(std::string_view name) {
  const std::size_t digits = std::min(name.find_first_of("0123456789"), name.size());
  if (!is_in(kElementTypes, name.substr(0, digits))) return false;
  const std::string_view shape = name.substr(digits);
  const std::size_t by = shape.find('x');
  return shape.empty() || (is_in(kLanes, shape.substr(0, by)) &&
                           (by == std::string_view::npos || is_in(kLanes, shape.substr(by + 1))));
}

// The functions whose names are put together from parts.
bool is_composed_function(std::string_view name) {
  if (strip_prefix(name, "as_"))
    return is_type(name) || (name.ends_with("_t") && is_in(kWords, name));
  if (strip_prefix(name, "convert_")) {
    strip_rounding(name);
    strip_suffix(name, "_sat");
    return is_type(name);
  }
  if (strip_prefix(name, "vload") || strip_prefix(name, "vstore")) {
    if (!strip_prefix(name, "a_half")) strip_prefix(name, "_half");
    strip_rounding(name);
    return name.empty() || is_in(kLanes, name);
  }
  if (strip_prefix(name, "atomic_")) {
    strip_suffix(name, "_explicit");
    return is_in(kAtomicOperations, name);
  }
  return (strip_prefix(name, "work_group_") || strip_prefix(name, "sub_group_")) &&
         is_in(kGroupOperations, name);
}

// C leaves these to the implementation. PoCL renames the built-ins to `_cl_sin` and so on.
bool is_implementation_name(std::string_view name) {
  return name.size() > 1 && name[0] == '_' &&
         (name[1] == '_' || (name[1] >= 'A' && name[1] <= 'Z') || name.starts_with("_cl_"));
}

bool is_macro(std::string_view name) {
  if (name.ends_with('_')) return false;
  const auto constants = builtin_constants();
  return std::any_of(kMacroPrefixes.begin(), kMacroPrefixes.end(),
                     [&](std::string_view prefix) { return name.starts_with(prefix); }) ||
         std::any_of(constants.begin(), constants.end(),
                     [&](const BuiltinConstant& constant) { return constant.name == name; });
}

}  // namespace

bool is_reserved_name(std::string_view name) {
  if (name.size() < 2) return false;
  return is_implementation_name(name) || is_macro(name) || is_type(name) ||
         find_builtin(name) != nullptr || is_composed_function(name) || is_in(kWords, name);
}

}  // namespace clyth::ir
