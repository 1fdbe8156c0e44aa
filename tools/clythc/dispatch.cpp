#include <cstdio>
#include <exception>
#include <new>

#include "clyth/handlers.hpp"
#include "tools/clythc/commands.hpp"
#include "tools/clythc/kernels.hpp"
#include "tools/clythc/report.hpp"
#include "tools/formats/files.hpp"

namespace clyth::tools {
namespace {

int perform(const Request& request) {
  switch (request.command) {
    case Command::Help: print(request.help); break;
    case Command::Translate: return translate_command(request);
    case Command::Run: return run_command(request);
    case Command::Check: return check_command(request);
    case Command::Devices: return devices_command();
  }
  return kSuccess;
}

int perform_and_report(int argc, const char* const* argv) {
  set_warning_handler([](const Diagnostic& warning) { report(warning); });
  try {
    return perform(parse_command_line(argc, argv));
  } catch (const UsageError& error) {
    report(Severity::Error, error.what(), error.hint);
    return kWrongCall;
  } catch (const FileError& error) {
    report(error.diagnostic);
  } catch (const CompileError& error) {
    for (const Diagnostic& diagnostic : error.diagnostics()) report(diagnostic);
  } catch (const ArgumentError& error) {
    report(error.diagnostic(), error.exception());
  } catch (const KernelError& error) {
    report(error.diagnostic(), error.exception());
  } catch (const Error& error) {
    report(Severity::Error, error.what());
  }
  return kFault;
}

}  // namespace

int dispatch(int argc, const char* const* argv) {
  try {
    return perform_and_report(argc, argv);
  } catch (const std::bad_alloc&) {
    std::fputs("clythc: error: out of memory\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "clythc: internal error: %s\n", error.what());
  } catch (...) {
    std::fputs("clythc: internal error: an unknown exception\n", stderr);
  }
  return kFault;
}

}  // namespace clyth::tools
