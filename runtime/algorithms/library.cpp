#include "runtime/algorithms/library.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <list>
#include <map>
#include <mutex>

#include "driver/answers.hpp"
#include "driver/ownership.hpp"
#include "runtime/errors.hpp"

namespace clyth::algorithms {
namespace {

constexpr std::size_t kMostDefinitions = 256;

struct File {
  std::string_view name;
  const char* text;
};
constexpr std::array kFiles{
#include "algorithm_kernels.inc"
};

struct Entry {
  std::string name;
  std::vector<Constant> constants;
  KernelDefinition definition;
};

struct Library {
  std::mutex mutex;
  std::map<std::string, Module, std::less<>> modules;
  std::map<std::string, Constant> values;
  std::list<Entry> entries;  ///< The last used is first.

  /// Never destroyed: a constant may belong to an interpreter that has ended by then.
  static Library& instance() {
    static auto* const library = new Library;
    return *library;
  }

  const Module& module(std::string_view name) {
    if (const auto found = modules.find(name); found != modules.end()) return found->second;
    const auto* file = std::ranges::find(kFiles, name, &File::name);
    if (file == kFiles.end()) throw Error(fmt::format("there are no kernels named {}", name));
    return modules.emplace(name, Module::from_string(file->text, fmt::format("<clyth {}>", name)))
        .first->second;
  }
};

void collect_constants(const std::vector<Argument>& arguments, std::vector<Constant>& found) {
  for (const Argument& argument : arguments) {
    if (const auto* constant = std::get_if<Constant>(&argument.value)) found.push_back(*constant);
    collect_constants(argument.items, found);
  }
}

KernelDefinition definition_for(std::string_view file, std::string_view kernel,
                                const std::vector<Argument>& arguments) {
  std::string name = fmt::format("{}.{}", file, kernel);
  std::vector<Constant> constants;
  collect_constants(arguments, constants);

  Library& library = Library::instance();
  std::list<Entry>& entries = library.entries;
  std::list<Entry> evicted;  // dropped after the lock, since that can run the host's code
  const std::lock_guard lock(library.mutex);
  const auto found = std::ranges::find_if(entries, [&](const Entry& entry) {
    return entry.name == name && entry.constants == constants;
  });
  if (found != entries.end()) {
    entries.splice(entries.begin(), entries, found);
  } else {
    entries.push_front(
        {std::move(name), std::move(constants), library.module(file).kernel(kernel)});
    if (entries.size() > kMostDefinitions) evicted.splice(evicted.end(), entries, --entries.end());
  }
  return entries.front().definition;
}

}  // namespace

Source source_of(const Array& array) {
  return {array.buffer().queue(), value("elements", "element"), {array}, array.shape()};
}

Constant value(std::string_view file, std::string_view expression) {
  Library& library = Library::instance();
  std::string key = fmt::format("{}.{}", file, expression);
  const std::lock_guard lock(library.mutex);
  if (const auto found = library.values.find(key); found != library.values.end())
    return found->second;
  return library.values.emplace(std::move(key), library.module(file).evaluate(expression))
      .first->second;
}

Event launch(const Queue& queue, std::string_view file, std::string_view kernel,
             const Geometry& geometry, const std::vector<Argument>& arguments) {
  return Kernel(queue, definition_for(file, kernel, arguments)).with(geometry).start(arguments);
}

Constant ask(std::string_view file, std::string_view kernel,
             const std::vector<Argument>& arguments) {
  // The answer may name a class that only these keep alive.
  const auto constants = std::make_shared<std::vector<Constant>>();
  collect_constants(arguments, *constants);
  return owning(answer_of(definition_for(file, kernel, arguments), describe(arguments)), constants);
}

Array allocate(const Queue& queue, DType dtype, Shape shape) {
  auto bytes = static_cast<std::int64_t>(dtype.size());
  for (const std::int64_t extent : shape) {
    if (extent < 0 || __builtin_mul_overflow(bytes, extent, &bytes))
      runtime::refuse("ValueError", "the result's shape is negative or too large");
  }
  return {Buffer::pooled(queue, static_cast<std::size_t>(bytes)), dtype, std::move(shape)};
}

Event for_each(const Source& source) {
  return launch(source.queue, "elements", "for_each", {.global = source.shape},
                {source.argument(), weak(source.shape.size())});
}

}  // namespace clyth::algorithms
