#include "frontend/library/native.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/library/library.hpp"
#include "frontend/limits.hpp"

namespace clyth::frontend {
namespace {

void fill_array(Context& ctx, const Value& array, const ExprPtr& value) {
  if (array.rank() == 0) return emit(ctx, ir::Store{element_of(array), value});
  const ExprPtr extent = array.extent(0);
  ir::For loop{ctx.function.add_label(),
               ctx.function.add_variable("index", extent->type, ir::Variable::Role::Named),
               ir::index_constant(0), extent, ir::index_constant(1)};
  {
    const Override out(ctx.out, &loop.body);
    fill_array(ctx, fix_axis(array, ctx.function.read(loop.counter)), value);
  }
  emit(ctx, std::move(loop));
}

}  // namespace

const std::vector<Operand>& NativeCall::positional(std::size_t least, std::size_t most) const {
  if (!arguments.keywords.empty()) {
    fail(arguments.keywords[0].operand.span,
         fmt::format("{}() takes no argument '{}' in kernels", name, arguments.keywords[0].name));
  }
  const std::size_t given = arguments.positional.size();
  if (given < least || given > most) {
    const std::size_t wanted = given < least ? least : most;
    fail(span, fmt::format("{}() takes {}{} argument{}, and this gives {}", name,
                           least == most   ? ""
                           : given < least ? "at least "
                                           : "at most ",
                           wanted, wanted == 1 ? "" : "s", given));
  }
  return arguments.positional;
}

std::vector<const Operand*> NativeCall::bind(std::initializer_list<std::string_view> parameters,
                                             std::size_t required) const {
  if (arguments.positional.size() > parameters.size()) {
    fail(span, fmt::format("{}() takes at most {} arguments", name, parameters.size()));
  }
  std::vector<const Operand*> bound(parameters.size());
  for (std::size_t i = 0; i < arguments.positional.size(); ++i) bound[i] = &arguments.positional[i];
  for (const auto& [keyword, operand] : arguments.keywords) {
    const auto* found = std::ranges::find(parameters, keyword);
    if (found == parameters.end()) {
      const std::vector<std::string> known(parameters.begin(), parameters.end());
      fail(operand.span, fmt::format("{}() got an unexpected keyword argument '{}'", name, keyword),
           ir::did_you_mean(keyword, known));
    }
    if (std::exchange(bound[found - parameters.begin()], &operand) != nullptr) {
      fail(operand.span, fmt::format("{}() got multiple values for argument '{}'", name, keyword));
    }
  }
  for (std::size_t i = 0; i < required; ++i) {
    if (bound[i] != nullptr) continue;
    fail(span, fmt::format("{}() is missing its argument '{}'", name, parameters.begin()[i]));
  }
  return bound;
}

void for_each_word(std::string_view words, ir::Callback<void(std::string_view)> visit) {
  while (!words.empty()) {
    const std::size_t end = std::min(words.find(' '), words.size());
    visit(words.substr(0, end));
    words.remove_prefix(std::min(end + 1, words.size()));
  }
}

bool has_word(std::string_view words, std::string_view word) {
  for (auto at = words.find(word); at != std::string_view::npos; at = words.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' '))
      return true;
  }
  return false;
}

std::optional<DType> parse_opencl_type(std::string_view name) {
  for (int i = static_cast<int>(Scalar::Int8); i <= static_cast<int>(Scalar::Float64); ++i) {
    const auto scalar = static_cast<Scalar>(i);
    if (!name.starts_with(opencl_name(scalar))) continue;
    const std::string_view lanes = name.substr(opencl_name(scalar).size());
    if (lanes.empty()) return DType{scalar};
    if (has_word("2 3 4 8 16", lanes)) return DType{scalar, std::stoi(std::string(lanes))};
  }
  return std::nullopt;
}

DType to_dtype(const Context& ctx, const Operand& operand) {
  const Value type =
      operand.value.is(Kind::String) ? provided("numpy." + operand.value.text()) : operand.value;
  refuse_missing_type({type, operand.span});
  if (operand.value.is(Kind::Native)) check_callable(operand);
  if (!type.is(Kind::Type) || type.type().shape) {
    fail(operand.span, fmt::format("expected a type such as float32, and this is {}",
                                   operand.value.is(Kind::String) ? represent(operand.value)
                                                                  : describe(operand.value)));
  }
  const TypeSpec& spec = type.type();
  return spec.weak ? DType{ir::weak_type(spec.dtype.scalar, ctx.real())} : spec.dtype;
}

std::vector<std::int64_t> to_shape(Context& ctx, const Operand& operand) {
  std::vector<std::int64_t> shape;
  const Value& value = operand.value;
  for (const Value& extent : value.is_sequence() ? value.items() : std::span(&value, 1)) {
    shape.push_back(to_constant_index(ctx, {extent, operand.span}, "an array's shape"));
    if (shape.back() < 0) fail(operand.span, "negative dimensions are not allowed");
  }
  return shape;
}

Value allocate(const NativeCall& call, ir::Space space, const Operand& shape, DType element,
               const Operand* fill) {
  Context& ctx = call.ctx;
  if (ctx.evaluating()) {
    not_yet(call.span, "arrays as module-level constants", "use a tuple, or pass the array in");
  }
  std::vector<std::int64_t> extents = to_shape(ctx, shape);
  if (extents.empty()) fail(shape.span, "an array in a kernel needs at least one dimension");
  Int128 bytes = element.size();
  for (const std::int64_t extent : extents) {
    bytes *= std::max<std::int64_t>(extent, 1);
    if (bytes > static_cast<Int128>(kMostArrayBytes)) {
      fail(shape.span, fmt::format("this array needs more than {} bytes", kMostArrayBytes),
           "allocate it on the host and pass it in");
    }
  }
  const ExprPtr value = fill != nullptr
                            ? reuse(ctx, cast(ctx, *fill, ir::number_type(element), Cast::Store))
                            : nullptr;
  Value array = Value::array(add_storage(ctx, ir::array_type(element, space, std::move(extents))));
  if (value) fill_array(ctx, array, value);
  return array;
}

}  // namespace clyth::frontend
