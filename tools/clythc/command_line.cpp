// The only file that includes CLI11, which is slow to compile.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <string_view>

#include "clyth/precompile.hpp"
#include "ir/source.hpp"
#include "tools/clythc/report.hpp"
#include "tools/clythc/request.hpp"

namespace clyth::tools {
namespace {

constexpr const char* kFooter = R"(Examples:
  clythc saxpy.py -a 'y=float32[:]' -a 'x=float32[:]' -a a=float -o saxpy.cl
  clythc saxpy.py -a 'y=float32[:]' -a 'x=float32[:]' -a a=float --emit cpp -o saxpy.hpp
  clythc run saxpy.py -a y=y.npy -a x=x.npy -a a=2.0 --save y=result.npy

Exit status: 0, 1 for a fault in the program or its data, 2 for a wrong call.)";

constexpr const char* kRunFooter = R"(Examples:
  clythc run saxpy.py -a 'y=zeros(4, float32)' -a x=x.npy -a a=2.0
  clythc run saxpy.py -a y=y.npy -a x=x.npy -a a=2.0 --device cpu --save y=result.npy
  clythc run saxpy.py -a y=y.npy -a x=x.npy -a a=2.0 --explain)";

constexpr const char* kCheckFooter = R"(Examples:
  clythc check saxpy.py -a 'y=float32[:]' -a 'x=float32[:]' -a a=float
  clythc check saxpy.cl --diagnostics json)";

constexpr const char* kDevicesFooter = R"(Examples:
  clythc devices
  CLYTH_DEVICE=cpu clythc devices

With no working device, it says what is wrong with each driver and what to install.)";

Assignment parse_assignment(std::string_view option, std::string_view form,
                            const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == 0 || equals == std::string::npos || equals + 1 == text.size()) {
    throw UsageError(fmt::format("{} takes {}, not '{}'", option, form, text));
  }
  return {text.substr(0, equals), text.substr(equals + 1)};
}

Shape parse_sizes(std::string_view option, const std::string& text, std::int64_t least) {
  Shape sizes;
  const char* const end = text.data() + text.size();
  for (const char* at = text.data(); sizes.size() < 3;) {
    const auto [next, error] = std::from_chars(at, end, sizes.emplace_back());
    if (error != std::errc() || sizes.back() < least) break;
    if (next == end) return sizes;
    if (*next != ',') break;
    at = next + 1;
  }
  throw UsageError(fmt::format(
      "{} takes one to three whole numbers from {}, such as 64,8, not '{}'", option, least, text));
}

template <typename Name>
void refuse_repeats(std::string_view option, std::size_t count, Name name_at) {
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (name_at(i) == name_at(j)) {
        throw UsageError(fmt::format("{} names '{}' twice", option, name_at(i)));
      }
    }
  }
}

/// Declares the options of one command, each of which writes into the request.
class OptionTable {
 public:
  OptionTable(CLI::App& app, Request& request) : app_(app), request_(request) {}

  void kernel_options() {
    app_.add_option("FILE", request_.file,
                    "The Python file that holds the kernels, or - for standard input");
    path("--stdin-name", "PATH", request_.stdin_name,
         "The file that standard input stands for, in messages and imports");
    repeated("-k,--kernel", "KERNEL", "The kernel to take, when the file has several",
             [&kernels = request_.kernels](const std::string& name) { kernels.push_back(name); });
    assignments("-a,--arg", "NAME=EXPR", request_.arguments,
                "A parameter's type or value, as Python in the file's scope");
    choice(
        "--fp", request_.options.fp,
        {{"default", FloatMode::Default}, {"exact", FloatMode::Exact}, {"fast", FloatMode::Fast}},
        "Floating-point mode, in place of the kernel's own");
    choice("--real", request_.options.real,
           {{"float32", Scalar::Float32}, {"float64", Scalar::Float64}},
           "The type of Python's float, in place of the kernel's own");
  }

  /// These take effect at once, since they apply to the errors in other options too.
  void report_options() {
    Reporting& how = reporting();
    choice("--diagnostics", how.is_json, {{"text", false}, {"json", true}},
           "For people, or one JSON object on each line")
        ->trigger_on_parse();
    choice("--color", how.colour,
           {{"auto", Colour::Automatic}, {"always", Colour::Always}, {"never", Colour::Never}},
           "By default on a terminal, unless NO_COLOR is set")
        ->trigger_on_parse();
  }

  void signature_options() {
    flag("--checked", request_.options.checked, true,
         "Keep the run-time checks, with an error buffer as the last parameter");
    flag("--no-extents", request_.extents, false, "Leave the arrays' extents out of the signature");
    assignments("--rename", "KERNEL=NAME", request_.renames,
                "Give a kernel another name in OpenCL C");
  }

  void output_options() {
    path("-o,--output", "OUT.cl", request_.output, "Write here, not to standard output");
    path("--manifest", "OUT.json", request_.manifest, "Also describe the signatures in JSON");
    choice("--emit", request_.emit,
           {{"cl", Emit::OpenCl}, {"cpp", Emit::Cpp}, {"ast", Emit::Ast}, {"ir", Emit::Ir}},
           "OpenCL C, a C++ header with typed launchers, the syntax tree or the optimized IR");
    path("--depfile", "OUT.d", request_.depfile,
         "Also list the files that were read, for Make or Ninja");
    path("--namespace", "NAME", request_.name_space,
         "Of the C++ launchers. The default is kernels");
    unchecked_option();
  }

  void check_options() {
    flag("--no-fp64", request_.fp64, false, "Validate for a device without double precision");
  }

  void run_options() {
    sizes("--global", request_.geometry.global, 0, "The number of work-items");
    sizes("--local", request_.geometry.local, 1, "The size of a work-group");
    sizes("--offset", request_.geometry.offset, 0, "The first global id");
    assignments("--save", "NAME=PATH", request_.saves,
                "Write an array to a .npy or .png file, and print nothing");
    path("--device", "D", request_.device, "gpu, cpu, an index or part of a name");
    flag("--checked", request_.options.checked, true, "Check even a kernel with checked=False");
    unchecked_option();
    flag("--no-optimize", request_.options.optimize, false,
         "Use the variant that assumes nothing about the launch");
    flag("--explain", request_.explain, true,
         "In place of running, say which checks remain, what is 64-bit and how it is mapped")
        ->excludes("--save");
    single("--tuning", "KEY=VALUE,...", "Choices of style, lanes, spread, group and unroll",
           [&tuning = request_.options.tuning](const std::string& text) {
             try {
               tuning = Tuning::parse(text);
             } catch (const Error& error) {
               throw UsageError(fmt::format("--tuning: {}", error.what()));
             }
           });
    flag("--tune", request_.tune, true,
         "First search for the fastest choices, and for the best of each -a 'CONST=[...]'")
        ->excludes("--tuning", "--no-optimize");
  }

 private:
  using Handler = std::function<void(const std::string&)>;

  void unchecked_option() {
    flag("--unchecked", request_.options.checked, false, "Drop the run-time checks")
        ->excludes("--checked");
  }

  CLI::Option* single(const std::string& names, const std::string& form, const std::string& help,
                      const Handler& handler) {
    const auto each = [handler](const CLI::results_t& words) {
      std::for_each(words.begin(), words.end(), handler);
      return true;
    };
    return app_.add_option(names, CLI::callback_t(each), help)->type_name(form);
  }

  void repeated(const std::string& names, const std::string& form, const std::string& help,
                const Handler& handler) {
    single(names, form, help, handler)->take_all();
  }

  void assignments(const std::string& names, const std::string& form,
                   std::vector<Assignment>& target, const std::string& help) {
    repeated(names, form, help, [=, &target](const std::string& text) {
      target.push_back(parse_assignment(names.substr(0, names.find(',')), form, text));
    });
  }

  void path(const std::string& names, const std::string& form, std::string& target,
            const std::string& help) {
    single(names, form, help, [=, &target](const std::string& text) {
      if (text.empty()) throw UsageError(fmt::format("{} is empty", names));
      target = text;
    });
  }

  void sizes(const std::string& name, Shape& target, std::int64_t least, const std::string& help) {
    single(name, "N,M", help,
           [=, &target](const std::string& text) { target = parse_sizes(name, text, least); });
  }

  template <typename T>
  CLI::Option* choice(const std::string& name, T& target,
                      std::vector<std::pair<std::string, T>> choices, const std::string& help) {
    std::string form;
    for (const auto& entry : choices) form += (form.empty() ? "" : "|") + entry.first;
    return single(name, form, help, [=, &target](const std::string& text) {
      for (const auto& [word, value] : choices) {
        if (word != text) continue;
        target = value;
        return;
      }
      throw UsageError(fmt::format("{} takes {}, not '{}'", name, form, text));
    });
  }

  template <typename T>
  CLI::Option* flag(const std::string& name, T& target, bool value, const std::string& help) {
    return app_.add_flag_callback(
        name, [&target, value] { target = value; }, help);
  }

  CLI::App& app_;
  Request& request_;
};

/// For a word that was not expected: the command or option that it resembles.
std::string spelling_hint(const CLI::App& root, const Request& request) {
  const auto commands = root.get_subcommands();
  const CLI::App& app = commands.empty() ? root : *commands.front();
  const std::vector<std::string> extras = root.remaining(true);
  std::vector<std::string> known;
  if (!extras.empty() && extras.front().starts_with('-')) {
    for (const CLI::Option* option : app.get_options()) {
      for (const std::string& name : option->get_lnames()) known.push_back("--" + name);
    }
    return ir::did_you_mean(extras.front(), known);
  }
  for (const CLI::App* command : app.get_subcommands(nullptr)) known.push_back(command->get_name());
  return ir::did_you_mean(request.file, known);
}

void require_consistent(const Request& request) {
  if (request.command != Command::Devices && request.file.empty()) {
    throw UsageError("no file was given", "clythc --help shows the commands");
  }
  if (request.command == Command::Run && request.kernels.size() > 1) {
    throw UsageError("run takes one kernel, and -k was given more than once");
  }
  if (request.emit == Emit::Ast && !request.manifest.empty()) {
    throw UsageError("--emit ast translates nothing, so there is no manifest to write");
  }
  if (request.emit == Emit::Cpp && (!request.manifest.empty() || !request.extents)) {
    throw UsageError("--manifest and --no-extents are for a host of your own, not for --emit cpp");
  }
  if (!request.name_space.empty() && request.emit != Emit::Cpp) {
    throw UsageError("--namespace is for --emit cpp");
  }
  if (!request.name_space.empty() && !is_cpp_namespace(request.name_space)) {
    throw UsageError(fmt::format("--namespace: '{}' is not a name in C++", request.name_space));
  }
  if (!request.depfile.empty() && request.output == "-") {
    throw UsageError("--depfile needs -o, to name what depends on the files");
  }
  if (!request.stdin_name.empty() && request.file != "-") {
    throw UsageError("--stdin-name is for standard input", "give - as the file");
  }
  if (std::ranges::count(request.arguments, "-", &Assignment::value) +
          (request.file == "-" ? 1 : 0) >
      1) {
    throw UsageError("standard input can be read only once");
  }
  refuse_repeats("-k", request.kernels.size(), [&](auto i) { return request.kernels[i]; });
  refuse_repeats("-a", request.arguments.size(), [&](auto i) { return request.arguments[i].name; });
  refuse_repeats("--rename", request.renames.size(),
                 [&](auto i) { return request.renames[i].name; });
}

}  // namespace

Request parse_command_line(int argc, const char* const* argv) {
  Request request;
  CLI::App app("Translates kernels written in Python to OpenCL C.", "clythc");
  app.require_subcommand(0, 1);
  app.set_version_flag("--version", fmt::format("clythc {}", version()));
  OptionTable translate(app, request);
  translate.kernel_options();
  translate.signature_options();
  translate.output_options();
  translate.report_options();

  const auto add_command = [&](const char* name, Command command, const char* help,
                               const char* footer) {
    CLI::App* subcommand = app.add_subcommand(name, help)->footer(footer);
    subcommand->callback([&request, command] { request.command = command; });
    return OptionTable(*subcommand, request);
  };
  OptionTable run =
      add_command("run", Command::Run, "Run a kernel on an OpenCL device", kRunFooter);
  run.kernel_options();
  run.run_options();
  run.report_options();
  OptionTable check = add_command("check", Command::Check,
                                  "Translate, then validate the result with Clang", kCheckFooter);
  check.kernel_options();
  check.signature_options();
  check.check_options();
  check.report_options();
  add_command("devices", Command::Devices, "List the OpenCL devices", kDevicesFooter)
      .report_options();
  app.footer(kFooter);

  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForVersion& version) {
    return {.command = Command::Help, .help = fmt::format("{}\n", version.what())};
  } catch (const CLI::CallForHelp&) {
    return {.command = Command::Help, .help = app.help()};
  } catch (const CLI::ParseError& error) {
    const std::string hint = spelling_hint(app, request);
    throw UsageError(error.what(), hint.empty() ? "clythc --help lists the options" : hint);
  }
  if (request.command != Command::Translate && !app.parse_order().empty()) {
    throw UsageError(fmt::format("the command '{}' has to come first",
                                 app.get_subcommands().front()->get_name()));
  }
  require_consistent(request);
  return request;
}

}  // namespace clyth::tools
