#include "driver/manifest.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstddef>
#include <nlohmann/json.hpp>

namespace clyth::driver {
namespace {

using Json = nlohmann::ordered_json;
using EntryKind = ParameterEntry::Kind;

std::string message_of(const FaultSite& site) {
  std::string text = site.message[0];
  for (std::size_t i = 1; i < site.message.size(); ++i)
    text += fmt::format("<value {}>{}", i - 1, site.message[i]);
  return text;
}

std::string_view access_of(Access access) {
  if (access.writes) return access.reads ? "read_write" : "write";
  return access.reads ? "read" : "none";
}

void add_dtype(Json& json, DType dtype) {
  json["dtype"] = dtype.record != nullptr ? "record" : name_of(dtype.scalar);
  json["lanes"] = dtype.lanes;
  if (dtype.record == nullptr) return;
  json["itemsize"] = dtype.size();
  json["fields"] = Json::array();
  for (const Field& field : dtype.record->fields) {
    Json entry{{"name", field.name}, {"offset", field.offset}, {"shape", field.shape}};
    add_dtype(entry, field.dtype);
    json["fields"].push_back(std::move(entry));
  }
}

Json to_json(const ParameterEntry& parameter) {
  constexpr std::array kKinds{"scalar", "array", "local", "extent", "faults", "image"};
  Json json{{"kind", kKinds[static_cast<int>(parameter.kind)]},
            {"c_name", parameter.c_name},
            {"c_type", parameter.c_type}};
  if (parameter.kind == EntryKind::Faults) {
    json["bytes"] = parameter.bytes;
    return json;
  }
  if (parameter.kind == EntryKind::Extent) {
    json["array"] = parameter.name;
    json["axis"] = parameter.axis;
    return json;
  }
  json["name"] = parameter.name;
  add_dtype(json, parameter.dtype);
  if (parameter.kind == EntryKind::Scalar) return json;
  json["shape"] = Json::array();
  for (const std::int64_t extent : parameter.shape)
    json["shape"].push_back(extent < 0 ? Json() : Json(extent));
  json["access"] = access_of(parameter.access);
  return json;
}

Json to_json(const FaultSite& site, std::size_t number) {
  Json types = Json::array();
  for (const Scalar scalar : site.value_types) types.push_back(name_of(scalar));
  return {{"site", number},
          {"exception", site.exception},
          {"message", site.message},
          {"values", types},
          {"formats", site.formats},
          {"file", site.location.file},
          {"line", site.location.line},
          {"column", site.location.column}};
}

Json to_json(const KernelEntry& kernel) {
  Json json{{"name", kernel.name},
            {"python_name", kernel.python_name},
            {"file", kernel.location.file},
            {"line", kernel.location.line},
            {"kind", kernel.kind},
            {"fp", kernel.fp},
            {"real", name_of(kernel.real)},
            {"build_options", kernel.build_options},
            {"extensions", kernel.extensions},
            {"local_bytes", kernel.local_bytes},
            {"needs_arrays_apart", kernel.needs_arrays_apart},
            {"parameters", Json::array()},
            {"constants", Json::object()},
            {"launch", Json::object()},
            {"faults", Json::array()}};
  for (const ParameterEntry& parameter : kernel.parameters)
    json["parameters"].push_back(to_json(parameter));
  for (const auto& [name, value] : kernel.constants) json["constants"][name] = value;
  for (const auto& [name, value] : kernel.sizes) json["launch"][name] = value;
  for (const FaultSite& site : kernel.sites)
    json["faults"].push_back(to_json(site, json["faults"].size() + 1));
  return json;
}

std::string describe(const ParameterEntry& parameter) {
  const Access access = parameter.access;
  const char* use = access.writes  ? (access.reads ? "read and written" : "written")
                    : access.reads ? "read"
                                   : "unused";
  switch (parameter.kind) {
    case EntryKind::Scalar: return parameter.type;
    case EntryKind::Image:
    case EntryKind::Array: return fmt::format("{}, {}", parameter.type, use);
    case EntryKind::Local: return fmt::format("{} in local memory", parameter.type);
    case EntryKind::Extent: return fmt::format("{}.shape[{}]", parameter.name, parameter.axis);
    case EntryKind::Faults: break;
  }
  return fmt::format("{} zeroed bytes: int site, int unused, long ids[3], long values[{}]",
                     parameter.bytes,
                     (parameter.bytes - offsetof(FaultRecord, values)) / sizeof(std::int64_t));
}

}  // namespace

std::string write_manifest(std::span<const KernelEntry> kernels,
                           const TranslationOptions& options) {
  Json json{{"version", kManifestVersion},
            {"generator", fmt::format("clyth {}", version())},
            {"extents", options.extents},
            {"checked", options.checked},
            {"kernels", Json::array()}};
  for (const KernelEntry& kernel : kernels) json["kernels"].push_back(to_json(kernel));
  // A file's name need not be UTF-8.
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::vector<std::string> write_comment(const KernelEntry& kernel) {
  std::vector<std::string> lines{fmt::format("{}, from {}:{}", kernel.python_name,
                                             kernel.location.file, kernel.location.line)};
  std::size_t width = 0;
  for (const ParameterEntry& parameter : kernel.parameters)
    width = std::max(width, parameter.c_name.size());
  for (const ParameterEntry& parameter : kernel.parameters) {
    lines.push_back(fmt::format("  {:{}}  {}", parameter.c_name, width, describe(parameter)));
  }
  for (const auto& [name, value] : kernel.constants)
    lines.push_back(fmt::format("Compiled with {} = {}", name, value));
  for (const auto& [name, value] : kernel.sizes)
    lines.push_back(fmt::format("Launch with {} = {}", name, value));
  if (kernel.kind == "cooperative")
    lines.emplace_back("Round the global size up to whole work-groups.");
  if (kernel.needs_arrays_apart)
    lines.emplace_back("No array that is written may overlap another.");
  if (kernel.fp != "default") lines.push_back("Build with " + kernel.build_options);
  for (std::size_t i = 0; i < kernel.sites.size(); ++i) {
    const FaultSite& site = kernel.sites[i];
    lines.push_back(fmt::format("Site {}, line {}: {}: {}", i + 1, site.location.line,
                                site.exception, message_of(site)));
  }
  return lines;
}

}  // namespace clyth::driver
