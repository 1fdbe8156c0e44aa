// The functions of the clyth module: decorators, and the arguments that only a launch can pass.
#include <fmt/core.h>

#include "frontend/library/library.hpp"
#include "frontend/library/native.hpp"

namespace clyth::frontend {
namespace {

Value make_decorator(Declaration declaration) {
  return {.kind = Kind::Decorator,
          .payload = std::make_shared<const Declaration>(std::move(declaration))};
}

const std::string& to_name(const Operand& operand) {
  if (!operand.value.is(Kind::String)) {
    fail(operand.span,
         fmt::format("expected a name in quotes, and this is {}", describe(operand.value)));
  }
  return operand.value.text();
}

Value kernel(const NativeCall& call) {
  const auto given = call.bind({"function", "checked", "fp", "real"}, 0);
  Declaration declaration{.kernel = true, .task = call.name == "task"};
  if (given[1] != nullptr) {
    declaration.checked = to_constant_index(call.ctx, *given[1], "'checked'") != 0;
  }
  if (const Operand* fp = given[2]) {
    if (!fp->value.is(Kind::String) || !has_word("default exact fast", fp->value.text()) ||
        fp->value.text().empty()) {
      fail(fp->span, R"('fp' is "default", "exact" or "fast")");
    }
    declaration.fp = fp->value.text();
  }
  if (given[3] != nullptr) {
    const DType real = to_dtype(call.ctx, *given[3]);
    if (real != DType{Scalar::Float32} && real != DType{Scalar::Float64})
      fail(given[3]->span, "'real' is float32 or float64");
    declaration.real = real.scalar;
  }
  if (given[0] == nullptr) return make_decorator(std::move(declaration));
  return decorate(declaration, {{*given[0]}, {}, call.span});
}

Value device(const NativeCall& call) {
  return call.positional(0, 1).empty() ? make_decorator({}) : decorate({}, call.arguments);
}

Value constants(const NativeCall& call) {
  Declaration declaration;
  for (const Operand& name : call.positional(1, kAnyNumber)) {
    declaration.constants.push_back({to_name(name), {}, name.span});
  }
  return make_decorator(std::move(declaration));
}

Value bind(const NativeCall& call) {
  const auto given = call.bind({"name", "value"}, 2);
  return make_decorator({.bounds = {{to_name(*given[0]), given[1]->value, given[1]->span}}});
}

Value bind_geometry(const NativeCall& call) {
  return make_decorator(
      {.bounds = {{std::string(call.name), call.only().value, call.only().span}}});
}

Value shared(const NativeCall& call) {
  const auto given = call.bind({"dtype", "size", "ctype"}, 0);  // `ctype` is CLyther's word
  if ((given[0] == nullptr) == (given[2] == nullptr)) {
    fail(call.span, "shared() takes one type", "write shared(float32)");
  }
  if (!call.ctx.evaluating()) {
    fail(call.span, "shared() makes an argument for a launch",
         "inside a kernel, use clrt.local_array(shape, dtype)");
  }
  TypeSpec type{to_dtype(call.ctx, given[0] != nullptr ? *given[0] : *given[2])};
  type.shape = {ir::kDynamic};
  if (given[1] != nullptr && !given[1]->value.is(Kind::None)) {
    type.shape = to_shape(call.ctx, *given[1]);
    if (type.shape->size() != 1) fail(given[1]->span, "the size of shared() is one number");
  }
  return Value::of(Kind::Shared, std::move(type));
}

Value zeros(const NativeCall& call) {
  const auto given = call.bind({"shape", "dtype"}, 1);
  if (!call.ctx.evaluating()) {
    fail(call.span, "zeros() makes an argument for a launch", "inside a kernel, use np.zeros");
  }
  const DType element =
      given[1] != nullptr ? to_dtype(call.ctx, *given[1]) : DType{Scalar::Float64};
  return Value::of(Kind::Outline, TypeSpec{element, false, to_shape(call.ctx, *given[0])});
}

}  // namespace

Value decorate(const Declaration& declaration, const Arguments& arguments) {
  if (arguments.positional.size() != 1 || !arguments.keywords.empty() ||
      !arguments.positional[0].value.is(Kind::Function)) {
    fail(arguments.span, "this decorator applies to one function",
         R"(options are keywords: @clyth.kernel(fp="exact"))");
  }
  const Value& function = arguments.positional[0].value;
  Closure closure = function.closure();
  Declaration& own = closure.declaration;
  if (declaration.kernel) {
    if (own.kernel) fail(arguments.span, fmt::format("'{}' is already a kernel", closure.name()));
    own = {true,          declaration.task, declaration.checked, declaration.fp, declaration.real,
           own.constants, own.bounds};
  }
  own.constants.insert(own.constants.end(), declaration.constants.begin(),
                       declaration.constants.end());
  own.bounds.insert(own.bounds.end(), declaration.bounds.begin(), declaration.bounds.end());
  return Value::function(std::move(closure), {function.items().begin(), function.items().end()});
}

std::span<const Native> clyth_functions() {
  static constexpr Native kFunctions[] = {
      {"kernel task", kernel},
      {"device", device},
      {"const", constants},
      {"bind", bind},
      {"global_work_size local_work_size global_work_offset", bind_geometry},
      {"shared", shared},
      {"zeros", zeros},
  };
  return kFunctions;
}

}  // namespace clyth::frontend
