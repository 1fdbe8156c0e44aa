#include "tools/formats/depfile.hpp"

#include "tools/formats/files.hpp"

namespace clyth::tools {
namespace {

std::string escaped(const std::string& path) {
  std::string text;
  std::size_t backslashes = 0;
  for (const char c : path) {
    if (c == '\n' || c == '\r') throw FileError(path, "a depfile cannot name this file");
    if (c == ' ' || c == '\t') text.append(backslashes + 1, '\\');
    if (c == '#') text += '\\';
    if (c == '$') text += '$';
    backslashes = c == '\\' ? backslashes + 1 : 0;
    text += c;
  }
  return text;
}

}  // namespace

std::string encode_depfile(const std::string& target, const std::vector<std::string>& sources) {
  std::string text = escaped(target) + ':';
  for (const std::string& source : sources) text += " \\\n  " + escaped(source);
  text += '\n';
  // With these, Make does not stop at a source that has been deleted.
  for (const std::string& source : sources) text += '\n' + escaped(source) + ":\n";
  return text;
}

}  // namespace clyth::tools
