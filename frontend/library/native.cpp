#include "frontend/library/native.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace clyth::frontend {

const std::vector<Operand>& NativeCall::positional(std::size_t least, std::size_t most) const {
  if (!arguments.keywords.empty()) {
    fail(arguments.keywords[0].operand.span,
         fmt::format("{}() takes no argument '{}' in kernels", name, arguments.keywords[0].name));
  }
  const std::size_t given = arguments.positional.size();
  if (given < least || given > most) {
    const std::size_t wanted = given < least ? least : most;
    fail(span, fmt::format("{}() takes {}{} argument{}, and this gives {}", name,
                           least == most   ? ""
                           : given < least ? "at least "
                                           : "at most ",
                           wanted, wanted == 1 ? "" : "s", given));
  }
  return arguments.positional;
}

std::vector<const Operand*> NativeCall::bind(std::initializer_list<std::string_view> parameters,
                                             std::size_t required) const {
  if (arguments.positional.size() > parameters.size()) {
    fail(span, fmt::format("{}() takes at most {} arguments", name, parameters.size()));
  }
  std::vector<const Operand*> bound(parameters.size());
  for (std::size_t i = 0; i < arguments.positional.size(); ++i) bound[i] = &arguments.positional[i];
  for (const auto& [keyword, operand] : arguments.keywords) {
    const auto* found = std::ranges::find(parameters, keyword);
    if (found == parameters.end()) {
      const std::vector<std::string> known(parameters.begin(), parameters.end());
      fail(operand.span, fmt::format("{}() got an unexpected keyword argument '{}'", name, keyword),
           ir::did_you_mean(keyword, known));
    }
    if (std::exchange(bound[found - parameters.begin()], &operand) != nullptr) {
      fail(operand.span, fmt::format("{}() got multiple values for argument '{}'", name, keyword));
    }
  }
  for (std::size_t i = 0; i < required; ++i) {
    if (bound[i] != nullptr) continue;
    fail(span, fmt::format("{}() is missing its argument '{}'", name, parameters.begin()[i]));
  }
  return bound;
}

void for_each_word(std::string_view words, ir::Callback<void(std::string_view)> visit) {
  while (!words.empty()) {
    const std::size_t end = std::min(words.find(' '), words.size());
    visit(words.substr(0, end));
    words.remove_prefix(std::min(end + 1, words.size()));
  }
}

bool has_word(std::string_view words, std::string_view word) {
  for (auto at = words.find(word); at != std::string_view::npos; at = words.find(word, at + 1)) {
    const std::size_t end = at + word.size();
    if ((at == 0 || words[at - 1] == ' ') && (end == words.size() || words[end] == ' '))
      return true;
  }
  return false;
}

std::optional<DType> parse_opencl_type(std::string_view name) {
  for (int i = static_cast<int>(Scalar::Int8); i <= static_cast<int>(Scalar::Float64); ++i) {
    const auto scalar = static_cast<Scalar>(i);
    if (!name.starts_with(opencl_name(scalar))) continue;
    const std::string_view lanes = name.substr(opencl_name(scalar).size());
    if (lanes.empty()) return DType{scalar};
    if (has_word("2 3 4 8 16", lanes)) return DType{scalar, std::stoi(std::string(lanes))};
  }
  return std::nullopt;
}

}  // namespace clyth::frontend
