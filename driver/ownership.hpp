#pragma once

#include <memory>

#include "clyth/constant.hpp"

namespace clyth {

/// The same constant, which also keeps `owner` alive: for one whose Environments are borrowed.
Constant owning(const Constant& constant, std::shared_ptr<const void> owner);

}  // namespace clyth
