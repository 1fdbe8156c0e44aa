// What the commands share: the kernels and arguments that a request names.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tools/clythc/request.hpp"

namespace clyth::tools {

Module load_module(const Request& request);

/// The kernels that -k names, or else all of the module's. There is at least one.
std::vector<KernelDefinition> select_kernels(const Module& module, const Request& request);

/// Throws UsageError unless each of `given` names one of `known`. The message is
/// "OPTION NAME: `problem` 'NAME'", and the hint the nearest name or all of them.
void require_known(std::string_view option, const std::vector<Assignment>& given,
                   const std::vector<std::string>& known, std::string_view problem);

/// Throws UsageError for an -a that none of the kernels has a parameter for.
void require_parameters(const std::vector<KernelDefinition>& kernels, const Request& request);

/// "a, b, c"
std::string join(const std::vector<std::string>& names);

bool is_array_file(const Assignment& argument);
Constant evaluate(const Module& module, const Assignment& argument);

/// Throws unless `paths` can be written, differ from each other, and are none of `sources`.
void require_outputs(const std::vector<std::string>& paths,
                     const std::vector<std::string>& sources);

/// Translates the kernels of the request, and prints the warnings.
Translation translate_request(const Module& module, const Request& request);

/// Writes to standard output.
void print(std::string_view text);

}  // namespace clyth::tools
