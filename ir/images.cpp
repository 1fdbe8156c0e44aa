#include "ir/images.hpp"

#include <array>

namespace clyth::ir {

std::string_view pixel_suffix(Scalar pixel) {
  if (pixel == Scalar::Float32) return "f";
  return pixel == Scalar::Int32 ? "i" : "ui";
}

ExprPtr image_position(std::vector<ExprPtr> coordinates) {
  const Type* lane = coordinates[0]->type;
  if (coordinates.size() == 1) return coordinates[0];
  if (coordinates.size() == 3) coordinates.push_back(convert(index_constant(0), lane));
  const Type* type = number_type(lane->scalar(), static_cast<int>(coordinates.size()));
  return vector(type, std::move(coordinates));
}

std::span<const BuiltinConstant> image_constants() {
  constexpr auto kFlag = [](std::string_view name, std::int64_t value) {
    return BuiltinConstant{name, {Scalar::Int64, true, value, 0}};
  };
  // clang-format off
  static constexpr std::array kConstants{
      kFlag("CLK_NORMALIZED_COORDS_FALSE", 0),
      kFlag("CLK_NORMALIZED_COORDS_TRUE", Sampler::kNormalized),
      kFlag("CLK_ADDRESS_NONE", Sampler::kNone),     kFlag("CLK_ADDRESS_CLAMP_TO_EDGE", Sampler::kEdge),
      kFlag("CLK_ADDRESS_CLAMP", Sampler::kClamp),   kFlag("CLK_ADDRESS_REPEAT", Sampler::kRepeat),
      kFlag("CLK_ADDRESS_MIRRORED_REPEAT", Sampler::kMirror),
      kFlag("CLK_FILTER_NEAREST", Sampler::kNearest), kFlag("CLK_FILTER_LINEAR", Sampler::kLinear),

      kFlag("CLK_R", 0x10B0),    kFlag("CLK_A", 0x10B1),    kFlag("CLK_RG", 0x10B2),
      kFlag("CLK_RA", 0x10B3),   kFlag("CLK_RGB", 0x10B4),  kFlag("CLK_RGBA", 0x10B5),
      kFlag("CLK_BGRA", 0x10B6), kFlag("CLK_ARGB", 0x10B7), kFlag("CLK_INTENSITY", 0x10B8),
      kFlag("CLK_LUMINANCE", 0x10B9),
      kFlag("CLK_Rx", 0x10BA),   kFlag("CLK_RGx", 0x10BB),  kFlag("CLK_RGBx", 0x10BC),

      kFlag("CLK_SNORM_INT8", 0x10D0),       kFlag("CLK_SNORM_INT16", 0x10D1),
      kFlag("CLK_UNORM_INT8", 0x10D2),       kFlag("CLK_UNORM_INT16", 0x10D3),
      kFlag("CLK_UNORM_SHORT_565", 0x10D4),  kFlag("CLK_UNORM_SHORT_555", 0x10D5),
      kFlag("CLK_UNORM_INT_101010", 0x10D6), kFlag("CLK_SIGNED_INT8", 0x10D7),
      kFlag("CLK_SIGNED_INT16", 0x10D8),     kFlag("CLK_SIGNED_INT32", 0x10D9),
      kFlag("CLK_UNSIGNED_INT8", 0x10DA),    kFlag("CLK_UNSIGNED_INT16", 0x10DB),
      kFlag("CLK_UNSIGNED_INT32", 0x10DC),   kFlag("CLK_HALF_FLOAT", 0x10DD),
      kFlag("CLK_FLOAT", 0x10DE),
  };
  // clang-format on
  return kConstants;
}

}  // namespace clyth::ir
