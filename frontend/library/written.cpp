// The part of the library that is written in the kernel language. A file is parsed on first use.
#include <fmt/core.h>

#include <algorithm>

#include "frontend/library/library.hpp"
#include "frontend/library/native.hpp"
#include "frontend/module.hpp"

namespace clyth::frontend {
namespace {

constexpr std::string_view kIterables =
#include "written/iterables.inc"
    ;
constexpr std::string_view kArrays =
#include "written/arrays.inc"
    ;

constexpr std::string_view kComposed =
#include "written/composed.inc"
    ;
constexpr std::string_view kLinalg =
#include "written/linalg.inc"
    ;

/// It is never destroyed, as values in other static objects may refer to it.
FileModule& load(std::string_view name, std::string_view text) {
  return (new Project)
      ->open_text(std::string(text), fmt::format("{}{}>", kLibraryPrefix, name),
                  "");  // NOLINT(*-owning-memory)
}

}  // namespace

Value written_function(std::string_view dotted_name) {
  const std::size_t dot = dotted_name.rfind('.');
  if (dot == std::string_view::npos) return {};
  std::string module(dotted_name.substr(0, dot));
  std::ranges::replace(module, '.', '_');
  const std::string name = fmt::format("{}__{}", module, dotted_name.substr(dot + 1));
  if (module == "numpy_linalg") {
    static FileModule& linalg = load("linalg.py", kLinalg);
    return linalg.find(name).value_or(Value());
  }
  if (has_word("numpy ndarray", module)) {
    static FileModule& arrays = load("arrays.py", kArrays);
    if (std::optional<Value> found = arrays.find(name)) return std::move(*found);
    static FileModule& composed = load("composed.py", kComposed);
    return composed.find(name).value_or(Value());
  }
  if (!has_word("bisect builtins functools itertools itertools_chain list math operator", module))
    return {};
  static FileModule& iterables = load("iterables.py", kIterables);
  return iterables.find(name).value_or(Value());
}

}  // namespace clyth::frontend
