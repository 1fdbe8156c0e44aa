// A file is refused at a line of its own, or its kernels pass the verifier after every pass.
#include <vector>

#include "clyth/compiler.hpp"
#include "target.hpp"

namespace clyth::fuzz {

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    const Module module = Module::from_string(text_of(data, size), "input.py");
    std::vector<TranslationUnit> units;
    for (const std::string& name : module.kernel_names()) units.push_back({module.kernel(name)});
    const Translation translation =
        translate(units, {.checked = size % 2 == 0, .manifest = true, .ir = true});
    for (const Diagnostic& warning : translation.warnings) require_sound(warning);
  } catch (const CompileError& error) {
    for (const Diagnostic& diagnostic : error.diagnostics()) require_sound(diagnostic);
    require(!error.diagnostics().front().location.file.empty(), error.what());
  } catch (const ArgumentError& error) {  // a default that its annotation cannot hold
    require_sound(error.diagnostic());
  }
  return 0;
}

}  // namespace clyth::fuzz
