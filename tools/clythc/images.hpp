// Images as arguments of `clythc run`: `image2d(photo.npy)`, `uimage3d(zeros(...))`.
#pragma once

#include <optional>

#include "clyth/image.hpp"
#include "tools/clythc/request.hpp"
#include "tools/formats/host_array.hpp"

namespace clyth::tools {

/// If an argument is an image, gives its type and leaves only the array in it.
std::optional<ImageType> unwrap_image(Assignment& argument);
/// An array with no bytes stands for zeros. The array is left in C order.
Image upload_image(const Queue& queue, const ImageType& type, const std::string& name,
                   HostArray& array);

}  // namespace clyth::tools
