// The drivers' binaries in the disk cache.
#pragma once

#include <string>

#include "clyth/device.hpp"
#include "clyth/plan.hpp"

namespace clyth::runtime {

/// Empty if the variant's binary is not to be kept. `options` are those of its build.
std::string binary_key(const Device& device, const Variant& variant, const std::string& options);

/// A program that is yet to be built. Null if there is no binary, or the driver refuses it.
Handle<cl_program> load_binary(cl_context context, const Device& device, const std::string& key);

/// Keeps the binary of a program that was built from source.
///
/// PoCL compiles once more when asked for one, and puts in it the code for the launches so far. So
/// there this is put off until `owner` calls `save_binaries`, or the process ends.
void keep_binary(const void* owner, const Device& device, const Handle<cl_program>& program,
                 const std::string& key);
/// Null stands for every owner.
void save_binaries(const void* owner) noexcept;

}  // namespace clyth::runtime
