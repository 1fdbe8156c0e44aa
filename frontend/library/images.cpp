// OpenCL's image functions. Their coordinates run x, y, z or layer: the reverse of an array's axes.
#include "ir/images.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/library/opencl.hpp"

namespace clyth::frontend {
namespace {

using ir::Op;
using ir::Sampler;

ImageType check_image(const NativeCall& call, const Operand& image) {
  const Value& value = image.value;
  if (!value.is(Kind::Array) || !value.expr || !value.expr->type->is_image() || value.children) {
    fail(image.span,
         fmt::format("{}() needs a whole image, and this is {}", call.name, describe(value)),
         "on the host, make one with clyth.to_image");
  }
  return ir::image_of(*value.expr->type);
}

/// The image of a function whose name ends in the type of its pixels.
ImageType check_pixels(const NativeCall& call, const Operand& image) {
  const ImageType type = check_image(call, image);
  const std::string_view verb = call.name.substr(0, call.name.find('_'));
  const std::string fitting = fmt::format("{}_image{}", verb, ir::pixel_suffix(type.pixel));
  if (call.name != fitting) {
    fail(image.span, fmt::format("there is no {}() for {}", call.name, type.name()),
         fmt::format("use {}()", fitting));
  }
  return type;
}

std::vector<Operand> coordinates_of(Context& ctx, const ImageType& type, const Operand& given) {
  std::vector<Value> items =
      given.value.is_scalar() ? std::vector{given.value} : items_of(ctx, given);
  if (items.size() == 4 && type.rank() == 3) items.pop_back();  // OpenCL's unused lane
  if (std::ssize(items) != type.rank()) {
    fail(given.span, fmt::format("{} takes {} coordinates, and this gives {}", type.name(),
                                 type.rank(), items.size()));
  }
  std::vector<Operand> coordinates;
  for (const Value& item : items) {
    check_number(coordinates.emplace_back(Operand{keep(ctx, item), given.span}), "a coordinate");
  }
  return coordinates;
}

ExprPtr checked_coordinate(Context& ctx, const Operand& coordinate, const ExprPtr& extent) {
  ExprPtr index = reuse(ctx, to_index(ctx, coordinate, "a pixel's coordinate"), "index");
  require(ctx, ir::binary(Op::Below, index, extent), coordinate.span, "IndexError",
          "coordinate {} is out of bounds for an image of size {}", {index, extent});
  return index;
}

/// Unlike an index, a negative coordinate does not count from the end.
ExprPtr pixel_at(Context& ctx, const ImageType& type, Value image, const Operand& where) {
  const std::vector<Operand> coordinates = coordinates_of(ctx, type, where);
  for (auto next = coordinates.rbegin(); next != coordinates.rend(); ++next) {
    image = fix_axis(image, checked_coordinate(ctx, *next, image.extent(0)));
  }
  return element_of(image);
}

/// Refuses what OpenCL leaves undefined.
int check_sampler(const Operand& sampler, const ImageType& type, bool has_floats) {
  const std::optional<Int128> known = sampler.value.constant_integer();
  if (!known) {
    fail(sampler.span, "a sampler is flags that are known at compile time",
         "write CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR or the like; make a parameter @clyth.const");
  }
  const auto flags = static_cast<int>(*known & Sampler::kAllBits);
  const int address = flags & Sampler::kAddressBits;
  const bool is_linear = (flags & Sampler::kLinear) != 0;
  const bool is_normalized = (flags & Sampler::kNormalized) != 0;
  if (flags != *known || address > Sampler::kMirror ||
      (is_linear && (flags & Sampler::kNearest) != 0)) {
    fail(sampler.span, "a sampler has at most one CLK_ADDRESS flag and one CLK_FILTER flag");
  }
  if (address >= Sampler::kRepeat && !is_normalized) {
    fail(sampler.span, "a sampler that repeats needs CLK_NORMALIZED_COORDS_TRUE");
  }
  if (is_linear && type.pixel != Scalar::Float32) {
    fail(sampler.span, "an image of integers cannot be filtered", "use CLK_FILTER_NEAREST");
  }
  if (!has_floats && (is_linear || is_normalized)) {
    fail(sampler.span, "this sampler needs coordinates that are floats",
         "a pixel's centre is at x + 0.5");
  }
  return flags;
}

/// With CLK_ADDRESS_NONE the coordinates promise to lie inside.
void require_inside(Context& ctx, const Operand& given, const ExprPtr& coordinate,
                    const ExprPtr& extent) {
  if (!is_float(coordinate->type->scalar())) {
    checked_coordinate(ctx, given, extent);
    return;
  }
  const ExprPtr zero = ir::float_constant(coordinate->type, 0);
  require(ctx,
          ir::binary(Op::And, ir::binary(Op::GreaterEqual, coordinate, zero),
                     ir::binary(Op::LessEqual, coordinate, ir::convert(extent, coordinate->type))),
          given.span, "IndexError", "coordinate {} is out of bounds for an image of size {}",
          {coordinate, extent});
}

ExprPtr sample(const NativeCall& call, const ImageType& type) {
  Context& ctx = call.ctx;
  const auto& given = call.arguments.positional;
  if (type.buffered) {
    fail(given[1].span, fmt::format("{} takes no sampler", type.name()),
         "leave it out, or use an image1d");
  }
  const std::vector<Operand> coordinates = coordinates_of(ctx, type, given[2]);
  const bool has_floats = std::ranges::any_of(
      coordinates, [&](const Operand& c) { return is_float(scalar_type(ctx, c.value).scalar); });
  int flags = check_sampler(given[1], type, has_floats);
  const bool is_unaddressed = (flags & Sampler::kAddressBits) == Sampler::kNone;
  // A filter reaches past the edge even from inside.
  if (is_unaddressed) flags |= Sampler::kEdge;

  const ir::Type* lane = ir::number_type(has_floats ? Scalar::Float32 : Scalar::Int32);
  std::vector<ExprPtr> lanes;
  for (int d = 0; d < type.rank(); ++d) {
    lanes.push_back(reuse(ctx, cast(ctx, coordinates[d], lane, Cast::Operand)));
    if (!is_unaddressed || d == type.dimensions) continue;
    require_inside(ctx, coordinates[d], lanes.back(),
                   (flags & Sampler::kNormalized) != 0
                       ? ir::index_constant(1)
                       : given[0].value.extent(type.rank() - 1 - d));
  }
  const ExprPtr image = given[0].value.expr;
  return ir::external(std::string(call.name), ir::number_type(image->type->dtype),
                      {image, ir::index_constant(flags), ir::image_position(std::move(lanes))});
}

Value read_image(const NativeCall& call) {
  const auto& given = call.positional(2, 3);
  const ImageType type = check_pixels(call, given[0]);
  const ExprPtr pixel =
      given.size() == 3 ? sample(call, type) : pixel_at(call.ctx, type, given[0].value, given[1]);
  return Value::number(keep(call.ctx, pixel, "pixel"), false);
}

Value write_image(const NativeCall& call) {
  Context& ctx = call.ctx;
  const auto& given = call.positional(3, 3);
  const ImageType type = check_pixels(call, given[0]);
  const ExprPtr place = pixel_at(ctx, type, given[0].value, given[1]);
  emit(ctx, ir::Store{place, construct(ctx, {place->type->dtype}, {given[2]}, given[2].span).expr});
  return {};
}

Value image_size(const NativeCall& call) {
  const ImageType type = check_image(call, call.only());
  const Value& image = call.only().value;
  const std::string_view what = call.name.substr(call.name.rfind('_') + 1);
  const auto along = [&](int d) { return image.extent(type.rank() - 1 - d); };
  const int needed = what == "depth" ? 3 : what == "height" || what == "dim" ? 2 : 1;
  if (type.dimensions < needed || (what == "size" && !type.layered)) {
    fail(call.span, fmt::format("there is no {}() for {}", call.name, type.name()));
  }
  if (what != "dim") return Value::integer(what == "size" ? image.extent(0) : along(needed - 1));
  std::vector<ExprPtr> lanes;
  lanes.reserve(type.dimensions);
  for (int d = 0; d < type.dimensions; ++d) lanes.push_back(ir::convert(along(d), Scalar::Int32));
  return Value::number(ir::image_position(std::move(lanes)), false);
}

Value image_format(const NativeCall& call) {
  check_image(call, call.only());
  const ExprPtr code = ir::external(std::string(call.name), ir::number_type(Scalar::Int32),
                                    {call.only().value.expr});
  return Value::integer(keep(call.ctx, ir::convert(code, Scalar::Int64)));
}

}  // namespace

std::span<const Native> image_functions() {
  static constexpr Native kFunctions[] = {
      {"read_imagef read_imagei read_imageui", read_image},
      {"write_imagef write_imagei write_imageui", write_image},
      {"get_image_width get_image_height get_image_depth get_image_array_size get_image_dim",
       image_size},
      {"get_image_channel_order get_image_channel_data_type", image_format},
  };
  return kFunctions;
}

}  // namespace clyth::frontend
