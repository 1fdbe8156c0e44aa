#include "clyth/compiler.hpp"

std::string_view clyth::version() { return CLYTH_VERSION; }
