#pragma once

#include <string>
#include <string_view>

namespace clyth::runtime {

/// FIPS 180-4's digest, as 64 hexadecimal digits. It is here because loading a cryptography
/// library would cost every process more than all its hashing does.
std::string sha256(std::string_view bytes);

}  // namespace clyth::runtime
