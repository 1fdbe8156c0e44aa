// What a host must know to launch a translated kernel, as JSON and as a comment.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "clyth/compiler.hpp"

namespace clyth::driver {

/// Raised when a field changes its meaning or goes. New fields may appear in any release.
inline constexpr int kManifestVersion = 1;

struct ParameterEntry {
  enum class Kind : std::uint8_t { Scalar, Array, Local, Extent, Faults, Image };
  Kind kind = Kind::Scalar;
  std::string name;  ///< In Python. Of an extent, its array's.
  std::string c_name;
  std::string c_type;
  std::string type;  ///< As an annotation.
  DType dtype;
  Shape shape;  ///< -1 where the launch decides.
  Access access;
  int axis = 0;           ///< Of an extent.
  std::size_t bytes = 0;  ///< Of the error buffer.
};

struct KernelEntry {
  std::string name;
  std::string python_name;
  Location location;
  std::string kind;  ///< "free", "cooperative" or "task".
  std::string fp;
  Scalar real = Scalar::Float64;
  std::string build_options;
  std::vector<std::string> extensions;
  std::int64_t local_bytes = 0;
  bool needs_arrays_apart = false;  ///< No array that is written may overlap another.
  std::vector<ParameterEntry> parameters;
  /// Compile-time parameters and launch sizes, by name, as Python expressions.
  std::vector<std::pair<std::string, std::string>> constants;
  std::vector<std::pair<std::string, std::string>> sizes;
  std::vector<FaultSite> sites;
};

std::string write_manifest(std::span<const KernelEntry> kernels, const TranslationOptions& options);
std::vector<std::string> write_comment(const KernelEntry& kernel);

}  // namespace clyth::driver
