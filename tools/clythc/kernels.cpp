#include "tools/clythc/kernels.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <utility>

#include "clyth/precompile.hpp"
#include "ir/source.hpp"
#include "tools/clythc/report.hpp"
#include "tools/formats/files.hpp"

namespace clyth::tools {
namespace {

bool contains(const std::vector<std::string>& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

std::string alternatives(const std::string& name, const std::vector<std::string>& known) {
  std::string hint = ir::did_you_mean(name, known);
  if (hint.empty() && !known.empty()) hint = "choose from " + join(known);
  return hint;
}

std::vector<std::pair<std::string, Constant>> translation_arguments(const Module& module,
                                                                    const Request& request) {
  std::vector<std::pair<std::string, Constant>> arguments;
  for (const Assignment& argument : request.arguments) {
    if (!is_array_file(argument)) arguments.emplace_back(argument.name, evaluate(module, argument));
    if (is_array_file(argument) || arguments.back().second.as_zeros()) {
      throw UsageError(
          fmt::format("-a {}: only 'clythc run' takes the contents of an array", argument.name),
          fmt::format("to translate, give its type, such as -a '{}=float32[:]'", argument.name));
    }
  }
  return arguments;
}

}  // namespace

Module load_module(const Request& request) {
  if (request.file != "-") return Module::from_file(request.file);
  const std::string folder = std::filesystem::path(request.stdin_name).parent_path();
  return Module::from_string(read_file("-"), request.file_name(), folder.empty() ? "." : folder);
}

std::vector<KernelDefinition> select_kernels(const Module& module, const Request& request) {
  const std::vector<std::string> names = module.kernel_names();
  if (names.empty()) {
    throw FileError(request.file_name(), "the file has no kernel",
                    "mark a function with @clyth.kernel or @clyth.task");
  }
  std::vector<KernelDefinition> kernels;
  for (const std::string& name : request.kernels.empty() ? names : request.kernels) {
    if (!contains(names, name)) {
      throw UsageError(fmt::format("-k {0}: {1} has no kernel '{0}'", name, request.file_name()),
                       alternatives(name, names));
    }
    kernels.push_back(module.kernel(name, request.options));
  }
  return kernels;
}

void require_known(std::string_view option, const std::vector<Assignment>& given,
                   const std::vector<std::string>& known, std::string_view problem) {
  for (const Assignment& assignment : given) {
    if (contains(known, assignment.name)) continue;
    throw UsageError(fmt::format("{0} {1}: {2} '{1}'", option, assignment.name, problem),
                     alternatives(assignment.name, known));
  }
}

void require_parameters(const std::vector<KernelDefinition>& kernels, const Request& request) {
  std::vector<std::string> parameters;
  for (const KernelDefinition& kernel : kernels) {
    for (const std::string& name : kernel.parameters()) {
      if (!contains(parameters, name)) parameters.push_back(name);
    }
  }
  require_known("-a", request.arguments, parameters,
                kernels.size() == 1 ? fmt::format("'{}' has no parameter", kernels.front().name())
                                    : "no kernel has a parameter");
}

std::string join(const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names) text += (text.empty() ? "" : ", ") + name;
  return text;
}

bool is_array_file(const Assignment& argument) {
  return argument.value.ends_with(".npy") || argument.value == "-";
}

Constant evaluate(const Module& module, const Assignment& argument) {
  return module.evaluate(argument.value, fmt::format("<argument {}>", argument.name));
}

void require_outputs(const std::vector<std::string>& paths,
                     const std::vector<std::string>& sources) {
  for (auto path = paths.begin(); path != paths.end(); ++path) {
    for (const std::string& source : sources) {
      if (!same_file(*path, source)) continue;
      throw UsageError(fmt::format("writing {} would replace the source file {}", *path, source));
    }
    for (auto earlier = paths.begin(); earlier != path; ++earlier) {
      if (!same_file(*path, *earlier)) continue;
      throw UsageError(fmt::format("two outputs would go to the one file {}", *path));
    }
    Outputs::check(*path);
  }
}

Translation translate_request(const Module& module, const Request& request) {
  const std::vector<KernelDefinition> kernels = select_kernels(module, request);
  require_parameters(kernels, request);
  require_known("--rename", request.renames,
                request.kernels.empty() ? module.kernel_names() : request.kernels,
                "there is no kernel");

  const auto arguments = translation_arguments(module, request);
  std::vector<TranslationUnit> units;
  for (const KernelDefinition& kernel : kernels) {
    TranslationUnit unit{kernel};
    for (const auto& argument : arguments) {
      if (contains(kernel.parameters(), argument.first)) unit.arguments.push_back(argument);
    }
    for (const Assignment& rename : request.renames) {
      if (rename.name == kernel.name()) unit.rename = rename.value;
    }
    units.push_back(std::move(unit));
  }

  Translation translation =
      request.emit == Emit::Cpp
          ? precompile(units, request.name_space.empty() ? "kernels" : request.name_space)
          : translate(units, {.extents = request.extents,
                              .checked = request.options.checked.value_or(false),
                              .manifest = !request.manifest.empty(),
                              .ir = request.emit == Emit::Ir});
  for (const Diagnostic& warning : translation.warnings) report(warning);
  return translation;
}

void print(std::string_view text) { write_all(STDOUT_FILENO, text, "<stdout>"); }

}  // namespace clyth::tools
