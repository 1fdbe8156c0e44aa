// Where warnings go, and what kernels print.
#pragma once

#include <functional>
#include <string_view>

#include "clyth/diagnostic.hpp"

namespace clyth {

using WarningHandler = std::function<void(const Diagnostic&)>;

/// Sets where the process's warnings go, and returns the previous handler. An empty one stands for
/// the default, which prints to standard error. It is called on the thread that calls the kernel,
/// before the launch, so throwing from it stops the launch.
WarningHandler set_warning_handler(WarningHandler handler);

using OutputHandler = std::function<void(std::string_view)>;

/// Sets where the text that kernels print goes, and returns the previous handler. An empty one
/// stands for standard output. It is called with all of a launch's text, in UTF-8, before that
/// launch returns.
OutputHandler set_output_handler(OutputHandler handler);

}  // namespace clyth
