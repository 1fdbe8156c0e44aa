// A precompiled kernel as numbers and texts, which a generated header holds as constants.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "driver/precompiled.hpp"

namespace clyth::driver {

/// The first text is clyth's version. The rest follows the compiler's own structs, so only that
/// release can read it.
struct Archive {
  std::vector<std::int64_t> words;
  std::vector<std::string> texts;
};

Archive archive(Precompiled kernel);
/// `texts` must outlive `kernel`. Throws Error if another release made them.
void unarchive(std::span<const std::int64_t> words, std::span<const std::string_view> texts,
               Precompiled& kernel);

}  // namespace clyth::driver
