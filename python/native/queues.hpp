#pragma once

#include "clyth/queue.hpp"

namespace clyth::python {

/// The queue of launches and new arrays. The first call opens the default device. Needs the GIL.
Queue current_queue();

/// Whether CLYTH_EMULATE is set, to anything but "" or "0".
bool emulating();

}  // namespace clyth::python
