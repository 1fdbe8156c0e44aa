#include <utility>

#include "tools/clythc/commands.hpp"
#include "tools/clythc/kernels.hpp"
#include "tools/formats/depfile.hpp"
#include "tools/formats/files.hpp"

namespace clyth::tools {

int translate_command(const Request& request) {
  const Module module = load_module(request);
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
  if (!request.depfile.empty()) paths.push_back(request.depfile);
  require_outputs(paths, module.files());

  Outputs outputs;
  outputs.add(request.output, std::move(text));
  if (!request.manifest.empty()) outputs.add(request.manifest, std::move(manifest));
  if (!request.depfile.empty()) {
    std::vector<std::string> sources = module.files();
    if (request.file == "-") std::erase(sources, request.file_name());
    outputs.add(request.depfile, encode_depfile(request.output, sources));
  }
  outputs.commit();
  return kSuccess;
}

}  // namespace clyth::tools
