// The names in each provided module.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>
#include <numbers>

#include "frontend/library/library.hpp"
#include "frontend/library/numbers.hpp"
#include "frontend/library/opencl.hpp"
#include "ir/images.hpp"
#include "ir/promotion.hpp"

namespace clyth::frontend {
namespace {

constexpr std::string_view kModules =
    "builtins math cmath operator numpy ctypes clyth clyth.runtime _clyth abc bisect collections "
    "copy dataclasses enum functools itertools typing";

/// These have too many names to list, so any is refused only if a kernel calls it.
constexpr std::string_view kOpenModules =
    "numpy ctypes operator abc bisect collections copy dataclasses enum functools itertools typing";

/// The names of other modules that are not functions of C++.
constexpr std::string_view kOtherNames =
    "builtins.filter builtins.map builtins.next builtins.sorted builtins.object "
    "builtins.NotImplemented math.prod";

constexpr std::string_view kExceptions =
    "ArithmeticError AssertionError AttributeError BaseException BufferError EOFError Exception "
    "FloatingPointError IndexError KeyError LookupError MemoryError NameError NotImplementedError "
    "OverflowError RecursionError ReferenceError RuntimeError RuntimeWarning StopIteration "
    "SystemError TypeError UnboundLocalError UnicodeError UserWarning ValueError Warning "
    "ZeroDivisionError";

constexpr std::string_view kLongTypes = "longdouble clongdouble float128 complex256";

/// What people who know other languages write, and what is meant.
constexpr std::pair<std::string_view, std::string_view> kForeignNames[] = {
    {"xrange", "use range"},
    {"true", "use True"},
    {"false", "use False"},
    {"syncthreads", "use clrt.barrier()"},
    {"threadIdx", "use clrt.get_local_id(0)"},
    {"blockIdx", "use clrt.get_group_id(0)"},
    {"blockDim", "use clrt.get_local_size(0)"},
    {"gridDim", "use clrt.get_num_groups(0)"},
    {"gridsize", "use clrt.get_global_size(0)"},
    {"atomic", "use clrt.atomic_add(array, index, value) and its like"},
};

std::string foreign_hint(std::string_view name) {
  for (const auto& [foreign, hint] : kForeignNames) {
    if (foreign == name) return std::string(hint);
  }
  return {};
}

/// Names that exist in Python, and that a kernel cannot call.
struct Refusal {
  std::string_view module;
  std::string_view names;
  std::string_view hint;
};

constexpr Refusal kRefusals[] = {
    {"builtins", "print", "call it from a function of your own"},
    {"collections", "deque defaultdict Counter OrderedDict",
     "use a list of fixed length, or a private array and a count"},
    {"functools", "cache lru_cache cached_property",
     "call the plain function, or keep its result in a variable"},
    {"builtins", "dict set frozenset", "use a tuple or an array"},
    {"builtins", "str repr format chr ord bytes bytearray bin hex oct ascii",
     "kernels have no run-time strings"},
    {"builtins",
     "open input eval exec compile delattr id hash globals locals vars dir memoryview breakpoint "
     "exit quit help",
     ""},
    {"numpy", kLongTypes, "no device has more than float64 and complex128"},
    {"numpy", "nonzero unique append delete insert argwhere flatnonzero",
     "the size of its result would depend on the data; use a loop with an 'if'"},
    {"numpy.random", "rand randn randint random uniform normal default_rng seed",
     "use clrt.random_uniform(seed, counter), clrt.random_normal or clrt.random_integer"},
    {"random", "random uniform gauss normalvariate randint randrange seed",
     "use clrt.random_uniform(seed, counter), clrt.random_normal or clrt.random_integer"},
    {"clyth", "to_device to_image buffer wrap use_queue on device_names array",
     "that is for host code"},
};

struct TypeAlias {
  std::string_view module;
  std::string_view names;
  Scalar scalar;
};

constexpr TypeAlias kTypeAliases[] = {
    {"numpy", "bool", Scalar::Bool},
    {"numpy", "byte", Scalar::Int8},
    {"numpy", "ubyte", Scalar::UInt8},
    {"numpy", "short", Scalar::Int16},
    {"numpy", "ushort", Scalar::UInt16},
    {"numpy", "intc", Scalar::Int32},
    {"numpy", "uintc", Scalar::UInt32},
    {"numpy", "int_ intp long longlong", Scalar::Int64},
    {"numpy", "uint uintp ulong ulonglong", Scalar::UInt64},
    {"numpy", "half", Scalar::Float16},
    {"clyth", "cl_half", Scalar::Float16},
    {"clyth.runtime", "cl_half", Scalar::Float16},
    {"numpy", "csingle", Scalar::Complex64},
    {"numpy", "cdouble", Scalar::Complex128},
    {"numpy", "single", Scalar::Float32},
    {"numpy", "double", Scalar::Float64},
    {"ctypes", "c_bool", Scalar::Bool},
    {"ctypes", "c_int8 c_byte", Scalar::Int8},
    {"ctypes", "c_uint8 c_ubyte", Scalar::UInt8},
    {"ctypes", "c_int16 c_short", Scalar::Int16},
    {"ctypes", "c_uint16 c_ushort", Scalar::UInt16},
    {"ctypes", "c_int32 c_int", Scalar::Int32},
    {"ctypes", "c_uint32 c_uint", Scalar::UInt32},
    {"ctypes", "c_int64 c_long c_longlong c_ssize_t", Scalar::Int64},
    {"ctypes", "c_uint64 c_ulong c_ulonglong c_size_t", Scalar::UInt64},
    {"ctypes", "c_float", Scalar::Float32},
    {"ctypes", "c_double", Scalar::Float64},
};

struct NamedConstant {
  std::string_view modules;
  std::string_view name;
  Number value;
};

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

constexpr NamedConstant kConstants[] = {
    {"math cmath numpy", "pi", {Scalar::Float64, true, 0, std::numbers::pi}},
    {"math cmath numpy", "e", {Scalar::Float64, true, 0, std::numbers::e}},
    {"math cmath", "tau", {Scalar::Float64, true, 0, 2 * std::numbers::pi}},
    {"numpy", "euler_gamma", {Scalar::Float64, true, 0, std::numbers::egamma}},
    {"math cmath numpy", "inf", {Scalar::Float64, true, 0, kInfinity}},
    {"math cmath numpy", "nan", {Scalar::Float64, true, 0, kNan}},
    {"cmath", "infj", {Scalar::Complex128, true, 0, 0, kInfinity}},
    {"cmath", "nanj", {Scalar::Complex128, true, 0, 0, kNan}},
    {"typing", "TYPE_CHECKING", {Scalar::Bool, true, 0}},
    {"numpy", "True_", {Scalar::Bool, false, 1}},
    {"numpy", "False_", {Scalar::Bool, false, 0}},
};

constexpr auto kScalars = [] {
  std::array<Scalar, static_cast<std::size_t>(Scalar::Complex128) + 1> all{};
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = static_cast<Scalar>(i);
  return all;
}();

std::array<std::span<const Native>, 4> functions_of(std::string_view module) {
  if (module == "builtins") return {python_functions(), class_functions(module)};
  if (module == "_clyth") return {primitive_functions()};
  if (module == "math") return {math_functions(), integer_functions(), summing_functions()};
  if (module == "cmath") return {cmath_functions()};
  if (module == "operator") return {operator_functions()};
  if (module == "numpy") return {numpy_functions(), elementwise_functions(), limit_functions()};
  if (module == "clyth") return {clyth_functions()};
  if (module == "clyth.runtime")
    return {runtime_functions(), random_functions(), group_functions(), image_functions()};
  if (module == "extern") return {extern_methods()};
  if (module == "scalar") return {scalar_methods()};
  return {class_functions(module)};
}

NativeHandler find_handler(std::string_view module, std::string_view name) {
  for (const std::span<const Native> table : functions_of(module)) {
    for (const Native& native : table) {
      if (has_word(native.names, name)) return native.handler;
    }
  }
  return module == "clyth.runtime" ? opencl_function(name) : nullptr;
}

const Refusal* find_refusal(std::string_view module, std::string_view name) {
  const auto* found = std::ranges::find_if(kRefusals, [&](const Refusal& refusal) {
    return refusal.module == module && has_word(refusal.names, name);
  });
  return found == std::end(kRefusals) ? nullptr : found;
}

std::optional<TypeSpec> find_type(std::string_view module, std::string_view name) {
  if (module == "builtins") {
    if (name == "bool") return TypeSpec{{Scalar::Bool}, true};
    if (name == "int") return TypeSpec{{Scalar::Int64}, true};
    if (name == "float") return TypeSpec{{Scalar::Float64}, true};
    if (name == "complex") return TypeSpec{{Scalar::Complex128}, true};
  }
  const bool is_ours = module.starts_with("clyth");
  if (const auto image = module == "clyth" ? ImageType::named(name) : std::nullopt) {
    const ir::Type& type = *ir::image_type(*image);
    return TypeSpec{.dtype = type.dtype, .shape = type.shape, .space = type.space};
  }
  for (const Scalar scalar : kScalars) {
    if ((is_ours || module == "numpy") && name == name_of(scalar)) return TypeSpec{{scalar}};
  }
  for (const TypeAlias& alias : kTypeAliases) {
    if (alias.module == module && has_word(alias.names, name)) return TypeSpec{{alias.scalar}};
  }
  // `int8` and `float16` are NumPy's scalars. The vectors are `cl_int8` and `cl_float16`.
  const bool is_prefixed = name.starts_with("cl_");
  const std::optional<DType> type = parse_opencl_type(name.substr(is_prefixed ? 3 : 0));
  if (is_ours && type && (is_prefixed || type->lanes > 1)) return TypeSpec{*type};
  return std::nullopt;
}

std::optional<Number> find_constant(std::string_view module, std::string_view name) {
  for (const NamedConstant& constant : kConstants) {
    if (constant.name == name && has_word(constant.modules, module)) return constant.value;
  }
  if (module != "clyth.runtime") return std::nullopt;
  for (const auto table : {ir::builtin_constants(), ir::image_constants()}) {
    const auto found = std::ranges::find(table, name, &ir::BuiltinConstant::name);
    if (found != table.end()) return found->value;
  }
  return std::nullopt;
}

std::string canonical(std::string_view name) {
  constexpr std::string_view kOld = "clyther";
  const bool is_old = name == kOld || name.starts_with("clyther.");
  return is_old ? "clyth" + std::string(name.substr(kOld.size())) : std::string(name);
}

std::pair<std::string_view, std::string_view> split_name(std::string_view dotted) {
  const std::size_t dot = dotted.rfind('.');
  if (dot == std::string_view::npos) return {{}, dotted};
  return {dotted.substr(0, dot), dotted.substr(dot + 1)};
}

class ProvidedModule final : public Namespace {
 public:
  explicit ProvidedModule(std::string_view name) : name_(name) {}

  std::optional<Value> find(std::string_view name) override {
    if (auto type = find_type(name_, name)) return Value::of(Kind::Type, std::move(*type));
    if (const auto constant = find_constant(name_, name)) return Value::number(*constant);
    if (name_ == "clyth" && name == "runtime") return provided_module("clyth.runtime");
    if (name_ == "numpy" && name == "newaxis") return Value();
    if (find_handler(name_, name) != nullptr || find_refusal(name_, name) != nullptr ||
        has_word(kOpenModules, name_) || has_word(kOtherNames, fmt::format("{}.{}", name_, name)) ||
        (name_ == "builtins" && has_word(kExceptions, name))) {
      return Value::of(Kind::Native, fmt::format("{}.{}", name_, name));
    }
    return std::nullopt;
  }

  std::vector<std::string> names() override {
    std::vector<std::string> all;
    const auto add = [&](std::string_view name) {
      if (find_type(name_, name) || find_constant(name_, name) ||
          find_handler(name_, name) != nullptr) {
        all.emplace_back(name);
      }
    };
    for (const std::span<const Native> table : functions_of(name_)) {
      for (const Native& native : table) for_each_word(native.names, add);
    }
    for_each_word("bool int float complex", add);
    for (const Scalar scalar : kScalars) {
      add(name_of(scalar));
      for (const int lanes : {2, 3, 4, 8, 16}) add(fmt::format("{}{}", opencl_name(scalar), lanes));
    }
    for (const ImageType& image : ImageType::all()) add(image.name());
    for (const TypeAlias& alias : kTypeAliases) for_each_word(alias.names, add);
    for (const NamedConstant& constant : kConstants) add(constant.name);
    for (const ir::Builtin& builtin : ir::builtins()) add(builtin.name);
    for (const ir::BuiltinConstant& constant : ir::builtin_constants()) add(constant.name);
    for (const ir::BuiltinConstant& constant : ir::image_constants()) add(constant.name);
    if (name_ == "builtins") for_each_word(kExceptions, [&](auto name) { all.emplace_back(name); });
    return all;
  }

  [[nodiscard]] std::string name() const override { return name_; }

  std::string explain_missing(std::string_view name) override {
    const bool is_runtime = name_ == "clyth" && find_handler("clyth.runtime", name) != nullptr;
    return is_runtime ? fmt::format("'{}' is in clyth.runtime", name) : foreign_hint(name);
  }

 private:
  std::string name_;
};

}  // namespace

std::optional<Value> provided_module(std::string_view name) {
  static const std::vector<Value> kAll = [] {
    std::vector<Value> all;
    for_each_word(kModules, [&](std::string_view module) {
      all.push_back(Value::module(std::make_shared<ProvidedModule>(module)));
    });
    return all;
  }();
  const std::string wanted = canonical(name);
  for (const Value& module : kAll) {
    if (module.names().name() == wanted) return module;
  }
  return std::nullopt;
}

Value provided(std::string_view dotted_name) {
  if (std::optional<Value> module = provided_module(dotted_name)) return std::move(*module);
  const auto [module_name, name] = split_name(dotted_name);
  if (const std::optional<Value> module = provided_module(module_name)) {
    if (std::optional<Value> value = module->names().find(name)) return std::move(*value);
  }
  return Value::of(Kind::Native, canonical(dotted_name));
}

Namespace& python_builtins() {
  static Namespace& builtins = provided_module("builtins")->names();
  return builtins;
}

std::string import_hint(std::string_view name) {
  if (name == "clrt") return "add 'import clyth.runtime as clrt'";
  if (name == "np") return "add 'import numpy as np'";
  if (provided_module(name)) return fmt::format("add 'import {}'", name);
  for (const std::string_view module : {"math", "clyth", "clyth.runtime"}) {
    if (name.size() > 2 && (find_handler(module, name) != nullptr || find_type(module, name))) {
      return fmt::format("add 'from {} import {}'", module, name);
    }
  }
  return foreign_hint(name);
}

bool is_star_export(std::string_view module, std::string_view name) {
  const std::string own = canonical(module);
  const std::string dotted = fmt::format("{}.{}", own, name);
  return find_type(own, name) || find_constant(own, name) || find_handler(own, name) != nullptr ||
         find_refusal(own, name) != nullptr || has_word(kOtherNames, dotted) ||
         written_function(dotted).is(Kind::Function);
}

std::string_view exception_name(const Value& value) {
  if (!value.is(Kind::Native)) return {};
  const auto [module, name] = split_name(value.text());
  return module == "builtins" && has_word(kExceptions, name) ? name : std::string_view();
}

bool is_native_function(std::string_view dotted_name) {
  const auto [module, name] = split_name(dotted_name);
  return find_handler(module, name) != nullptr;
}

void check_callable(const Operand& callee) {
  const std::string& dotted = callee.value.text();
  const auto [module, name] = split_name(dotted);
  if (is_native_function(dotted) || written_function(dotted).is(Kind::Function)) return;
  const std::string shown = fmt::format("'{}'", module == "builtins" ? name : dotted);
  if (const Refusal* refusal = find_refusal(module, name)) {
    outside_subset(callee.span, shown, std::string(refusal->hint));
  }
  if (!exception_name(callee.value).empty()) fail(callee.span, "an exception can only be raised");
  const std::optional<Value> known = provided_module(module);
  const std::string hint = known ? ir::did_you_mean(name, known->names().names()) : "";
  fail(callee.span, fmt::format("{} is not available in kernels", shown),
       hint.empty() ? "write it as a loop, or compute it on the host" : hint);
}

void refuse_missing_type(const Operand& type) {
  if (!type.value.is(Kind::Native)) return;
  const auto [module, name] = split_name(type.value.text());
  if (module == "numpy" && has_word(kLongTypes, name)) check_callable(type);
}

Value call_native(Context& ctx, const Operand& callee, const Arguments& arguments) {
  const auto [module, name] = split_name(callee.value.text());
  const NativeHandler handler = find_handler(module, name);
  if (handler == nullptr) check_callable(callee);
  if (callee.value.items().empty()) return handler({ctx, name, arguments, arguments.span});
  // A method, whose items are its first arguments.
  Arguments all{{}, arguments.keywords, arguments.span};
  for (const Value& item : callee.value.items()) all.positional.push_back({item, callee.span});
  all.positional.insert(all.positional.end(), arguments.positional.begin(),
                        arguments.positional.end());
  return handler({ctx, name, all, all.span});
}

}  // namespace clyth::frontend
