#pragma once

#include <string>

#include "tools/formats/host_array.hpp"

namespace clyth::tools {

/// Throws FileError, which names `path`, unless `array` has the shape and type of a picture.
void require_picture(const HostArray& array, const std::string& path);

/// A two-dimensional array is grey: uint8 as it is, any other type scaled from its least finite
/// value to its greatest. `(h, w, 3)` is RGB and `(h, w, 4)` RGBA, as uint8 or floats from 0 to 1.
std::string encode_png(const HostArray& array, const std::string& path);

}  // namespace clyth::tools
