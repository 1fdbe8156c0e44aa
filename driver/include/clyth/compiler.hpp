// The compiler: Python source in, OpenCL C out. It needs neither Python nor OpenCL.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "clyth/constant.hpp"
#include "clyth/diagnostic.hpp"
#include "clyth/plan.hpp"
#include "clyth/tuning.hpp"

namespace clyth {

/// "0.1.0"
std::string_view version();

enum class FloatMode : std::uint8_t { Default, Exact, Fast };

/// Options that replace those of the kernel's decorator, where they are set.
struct Options {
  std::optional<bool> checked;
  std::optional<FloatMode> fp;
  std::optional<Scalar> real;
  /// False makes every launch use the general variant, which tests compare the others with.
  bool optimize = true;
  /// Skips `breakpoint()`, and each `print` that does not compile, for a host that runs the kernel
  /// as Python.
  bool debug = false;
  /// For launches. Ahead-of-time translation ignores it.
  Tuning tuning;
};

/// What a search varies.
struct Choices {
  Tuning tuning;
  std::vector<std::pair<std::string, Constant>> values;  ///< `const` parameters, "local_work_size"

  /// "TILE=16 lanes=4,group=128", or "the defaults".
  [[nodiscard]] std::string str() const;
};

/// What a kernel's decorators say, for a host that has run them itself.
struct Declaration {
  bool task = false;
  Options options;
  std::vector<std::string> constants;                    ///< `@const`
  std::vector<std::pair<std::string, Constant>> bounds;  ///< `@bind`
};

/// A kernel, before its arguments are known. Copies share one cache of specializations, and may
/// be used from several threads.
class KernelDefinition {
 public:
  /// Makes a kernel of a plain function. Throws CompileError.
  KernelDefinition(const Constant& function, const Declaration& declaration);

  [[nodiscard]] const std::string& name() const;
  [[nodiscard]] const std::vector<std::string>& parameters() const;
  [[nodiscard]] const Location& location() const;

  /// Binds the arguments, applies the launch rules and picks a variant, compiling what the cache
  /// lacks. Throws ArgumentError or CompileError.
  [[nodiscard]] Plan plan(std::span<const CallArgument> arguments, const Geometry& geometry,
                          const Target& target) const;
  /// Text for people, on the plan for this call: by source line, which checks remain and why and
  /// what is 64-bit, and then how the launch is mapped. Throws as `plan` does.
  [[nodiscard]] std::string explain(std::span<const CallArgument> arguments,
                                    const Geometry& geometry, const Target& target) const;

  struct State;
  explicit KernelDefinition(std::shared_ptr<State> state) : state_(std::move(state)) {}
  [[nodiscard]] State& state() const { return *state_; }

 private:
  std::shared_ptr<State> state_;
};

/// A Python file. It is parsed, never run: names are evaluated when a kernel needs them.
class Module {
 public:
  /// Both throw CompileError. Sibling modules are looked for beside the file, or in `folder`.
  static Module from_file(const std::string& path);
  static Module from_string(std::string source, std::string name = "<string>",
                            std::string folder = {});

  /// The functions with `@kernel` or `@task`, in source order.
  [[nodiscard]] std::vector<std::string> kernel_names() const;
  /// Throws CompileError, with a spelling hint, when there is no such kernel.
  [[nodiscard]] KernelDefinition kernel(std::string_view name, const Options& options = {}) const;
  /// Evaluates Python in the module's scope, with clyth's names and `zeros` behind it:
  /// "float32[:]", "add", "lambda a, b: a + b". `origin` stands for the file in diagnostics.
  [[nodiscard]] Constant evaluate(std::string_view expression,
                                  std::string origin = "<expression>") const;
  /// The syntax tree, as Python's `ast.dump` shows it.
  [[nodiscard]] std::string dump_ast() const;
  /// This file, and the sibling modules that have been read so far.
  [[nodiscard]] std::vector<std::string> files() const;

 private:
  struct State;
  explicit Module(std::shared_ptr<State> state) : state_(std::move(state)) {}
  std::shared_ptr<State> state_;
};

/// One kernel to translate ahead of time.
struct TranslationUnit {
  KernelDefinition kernel;
  /// By parameter name. A type makes a run-time parameter and a value a compile-time one. A
  /// parameter that is not here takes its annotation, its `bind` or its default.
  std::vector<std::pair<std::string, Constant>> arguments;
  /// The name in OpenCL C, when it is not to be the Python function's.
  std::string rename;
};

struct TranslationOptions {
  bool extents = true;   ///< Pass every array's extents after the declared parameters.
  bool checked = false;  ///< Keep the checks, with an error buffer as the last parameter.
  bool manifest = false;
  bool ir = false;
};

struct Translation {
  std::string source;    ///< Self-contained OpenCL C 1.2.
  std::string manifest;  ///< JSON, when asked for.
  std::string ir;        ///< The optimized IR as text, when asked for.
  std::vector<Diagnostic> warnings;
  bool has_externs = false;  ///< Whether some of `source` is the user's own OpenCL C.
};

/// Translates kernels into one OpenCL C file that any host can launch. Throws CompileError.
Translation translate(std::span<const TranslationUnit> units,
                      const TranslationOptions& options = {});

}  // namespace clyth
