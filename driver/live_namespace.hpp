#pragma once

#include <memory>
#include <string>

#include "clyth/constant.hpp"
#include "frontend/value.hpp"

namespace clyth::driver {

/// A host's Environment, as the front end asks for names.
std::shared_ptr<frontend::Namespace> live_namespace(std::string name,
                                                    std::shared_ptr<Environment> environment);

}  // namespace clyth::driver
