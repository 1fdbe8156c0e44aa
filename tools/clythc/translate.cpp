#include <utility>

#include "tools/clythc/commands.hpp"
#include "tools/clythc/kernels.hpp"
#include "tools/formats/files.hpp"

namespace clyth::tools {

int translate_command(const Request& request) {
  const Module module = Module::from_file(request.file);
  std::string text;
  std::string manifest;
  if (request.emit == Emit::Ast) {
    text = module.dump_ast();
  } else {
    Translation translation = translate_request(module, request);
    text = std::move(request.emit == Emit::Ir ? translation.ir : translation.source);
    manifest = std::move(translation.manifest);
  }
  if (!text.ends_with('\n')) text += '\n';

  // Only now is it known which sibling modules were read.
  std::vector<std::string> paths = {request.output};
  if (!request.manifest.empty()) paths.push_back(request.manifest);
  require_outputs(paths, module.files());

  Outputs outputs;
  outputs.add(request.output, std::move(text));
  if (!request.manifest.empty()) outputs.add(request.manifest, std::move(manifest));
  outputs.commit();
  return kSuccess;
}

}  // namespace clyth::tools
