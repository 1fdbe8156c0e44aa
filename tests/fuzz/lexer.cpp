// Whatever the bytes, they are refused or give well-formed tokens.
#include "frontend/syntax/lexer.hpp"

#include "frontend/syntax/parse.hpp"
#include "target.hpp"

namespace clyth::fuzz {
namespace {

void lex(const ir::SourceFile& file, ast::Indentation indentation) {
  const ast::Tokens tokens = ast::Lexer(file, indentation).run();
  require(!tokens.list.empty() && tokens.list.back().kind == ast::Tok::End, "End comes last");
  int depth = 0;
  for (const ast::Token& token : tokens.list) {
    require(token.begin <= token.end && token.end <= file.text().size(), "tokens lie in the file");
    if (token.kind == ast::Tok::Indent) ++depth;
    if (token.kind == ast::Tok::Dedent) require(--depth >= 0, "each Dedent has its Indent");
  }
  require(depth == 0, "each Indent has its Dedent");
  for (const Diagnostic& error : tokens.errors) require_sound(error);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    const auto file = ast::decode_source("input.py", text_of(data, size));
    lex(*file, ast::Indentation::Significant);
    lex(*file, ast::Indentation::Ignored);
  } catch (const CompileError& error) {
    require_sound(error.diagnostics().front());
  }
  return 0;
}

}  // namespace clyth::fuzz
