// A kernel has one entry in the disk cache for each device. Each of its lines holds a signature, a
// tuning and any `name=value`, with tabs between them. An entry is read once for each definition.
#include "runtime/winners.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>
#include <sstream>

#include "driver/choices.hpp"
#include "runtime/disk_cache.hpp"

namespace clyth::runtime {
namespace {

constexpr std::uint64_t kCapacity = std::uint64_t{4} << 20;

/// Rises with each search, so that definitions read their entries again.
std::atomic<std::uint64_t> generation = 1;

/// The entries that the disk did not take.
struct Unsaved {
  std::mutex mutex;
  std::map<std::string, std::string> entries;
};

Unsaved& unsaved() {
  static auto* const instance = new Unsaved();
  return *instance;
}

DiskCache disk() { return DiskCache::of("tunings", kCapacity); }

std::string key_of(const KernelDefinition& kernel, const Device& device) {
  return DiskCache::key(device, {driver::identity_of(kernel)});
}

std::istringstream read_entry(const std::string& key) {
  const std::lock_guard lock(unsaved().mutex);
  const auto found = unsaved().entries.find(key);
  return std::istringstream(found != unsaved().entries.end() ? found->second
                                                             : disk().load(key).value_or(""));
}

/// Of the arrays' types and ranks. It is a sum, so the order of keywords does not matter.
std::uint64_t signature_of(const KernelDefinition& kernel,
                           std::span<const CallArgument> arguments) {
  const std::vector<std::string>& names = kernel.parameters();
  std::size_t own = arguments.size();
  for (const CallArgument& argument : arguments) {
    if (const auto* group = std::get_if<Group>(&argument.value)) own -= group->size;
  }
  std::uint64_t sum = 0;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const auto* array = std::get_if<ArrayLayout>(&arguments[i].value);
    if (array == nullptr) continue;
    const std::string& keyword = arguments[i].keyword;
    std::uint64_t hash = i >= own          ? names.size() + i - own
                         : keyword.empty() ? i
                                           : std::ranges::find(names, keyword) - names.begin();
    for (const std::size_t part :
         {static_cast<std::size_t>(array->dtype.scalar),
          static_cast<std::size_t>(array->dtype.size()), array->shape.size()}) {
      constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
      hash = (hash << 8 ^ hash >> 29 ^ (part + 1)) * kGoldenRatio;
    }
    sum += hash ^ hash >> 32;
  }
  return sum;
}

Constant literal(const std::string& text) { return Module::from_string("").evaluate(text); }

Choices read_choices(std::istream& fields) {
  std::string field;
  std::getline(fields, field, '\t');
  Choices choices{Tuning::parse(field)};
  while (std::getline(fields, field, '\t')) {
    const std::size_t equals = field.find('=');
    choices.values.emplace_back(field.substr(0, equals), literal(field.substr(equals + 1)));
  }
  return choices;
}

void load(const KernelDefinition& kernel, const Device& device, driver::Winners::OnDevice& known) {
  known.generation = generation;
  known.by_signature.clear();
  std::istringstream lines = read_entry(key_of(kernel, device));
  for (std::string line; std::getline(lines, line);) {
    std::istringstream fields(line);
    std::uint64_t signature = 0;
    (fields >> signature).ignore();
    try {
      known.by_signature.emplace_back(signature,
                                      driver::with_choices(kernel, read_choices(fields)));
    } catch (const Error&) {
      // It names a parameter that is no longer const, or a knob of another release.
    }
  }
}

}  // namespace

std::uint64_t searches_so_far() { return generation; }

KernelDefinition winner_for(const KernelDefinition& kernel, const Device& device,
                            std::span<const CallArgument> arguments) {
  driver::Winners* winners = driver::winners_of(kernel);
  if (winners == nullptr) return kernel;
  const std::lock_guard lock(winners->mutex);
  auto& devices = winners->devices;
  const void* handle = device.handle();
  auto known = std::ranges::find(devices, handle, &driver::Winners::OnDevice::device);
  if (known == devices.end()) known = devices.insert(known, {handle});
  if (known->generation != generation) load(kernel, device, *known);
  if (known->by_signature.empty()) return kernel;
  const std::uint64_t wanted = signature_of(kernel, arguments);
  for (const auto& [signature, winner] : known->by_signature) {
    if (signature == wanted) return winner;
  }
  return kernel;
}

bool can_be_remembered(const Constant& value) {
  const std::string text = value.str();
  try {
    return text.find_first_of("\t\n") == std::string::npos && literal(text) == value;
  } catch (const CompileError&) {
    return false;
  }
}

bool remember_winner(const KernelDefinition& kernel, const Device& device,
                     std::span<const CallArgument> arguments, const Choices& choices) {
  const std::string start = fmt::format("{}\t", signature_of(kernel, arguments));
  std::string entry = start + choices.tuning.str();
  for (const auto& [name, value] : choices.values)
    entry += fmt::format("\t{}={}", name, value.str());

  const std::string key = key_of(kernel, device);
  std::istringstream lines = read_entry(key);
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(start)) entry += "\n" + line;
  }
  const std::lock_guard lock(unsaved().mutex);
  const bool saved = disk().store(key, entry);
  unsaved().entries.erase(key);
  if (!saved) unsaved().entries.emplace(key, std::move(entry));
  ++generation;
  return saved;
}

}  // namespace clyth::runtime
