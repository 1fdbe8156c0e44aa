// Whatever the bytes, they give errors or a whole tree, which can be printed and analyzed.
#include "frontend/syntax/parse.hpp"
#include "frontend/syntax/scopes.hpp"
#include "target.hpp"

namespace clyth::fuzz {
namespace {

void visit(const ast::Node& node, const ast::Tree& tree, int depth) {
  require(depth <= ast::kMaxTreeDepth, "the depth is bounded");
  require(node.span.begin <= node.span.end && node.span.end <= tree.source->text().size(),
          "nodes lie in the file");
  if (tree.errors.empty()) {
    require(node.kind != ast::Kind::BadExpr && node.kind != ast::Kind::BadStmt,
            "every mistake is reported");
    if (node.kind == ast::Kind::FunctionDef || node.kind == ast::Kind::Lambda)
      ast::analyze_scope(node);
  }
  ast::for_each_child(node, [&](const ast::Node& child) { visit(child, tree, depth + 1); });
}

void inspect(const ast::Tree& tree) {
  for (const ast::Stmt* stmt : tree.body) visit(*stmt, tree, 1);
  for (const Diagnostic& error : tree.errors) require_sound(error);
  if (tree.errors.empty()) ast::dump(tree, true);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    const auto file = ast::decode_source("input.py", text_of(data, size));
    inspect(*ast::parse_module(file));
    inspect(*ast::parse_expression(file));
  } catch (const CompileError& error) {
    require_sound(error.diagnostics().front());
  }
  return 0;
}

}  // namespace clyth::fuzz
