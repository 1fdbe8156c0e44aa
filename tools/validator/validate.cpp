// The only file that includes Clang. Beyond Clang's own checks it refuses two things that Clang
// accepts and OpenCL C forbids: recursion and `long long`.
#include "tools/validator/validate.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Tooling/Tooling.h>

#include <map>
#include <memory>
#include <vector>

namespace clyth::tools {
namespace {

void refuse(clang::DiagnosticsEngine& engine, clang::SourceLocation where, const char* what) {
  const unsigned id =
      engine.getCustomDiagID(clang::DiagnosticsEngine::Error, "OpenCL C does not allow %0");
  engine.Report(where, id) << what;
}

class RecursionCheck : public clang::ASTConsumer {
 public:
  void HandleTranslationUnit(clang::ASTContext& context) override {
    for (const clang::Decl* declaration : context.getTranslationUnitDecl()->decls()) {
      if (const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration)) {
        follow(*function, function->getLocation());
      }
    }
  }

 private:
  void follow(const clang::FunctionDecl& function, clang::SourceLocation call) {
    const auto [entry, is_new] = on_stack_.try_emplace(function.getCanonicalDecl(), true);
    if (is_new) {
      follow_calls(function.getBody());
      entry->second = false;
    } else if (entry->second) {
      refuse(function.getASTContext().getDiagnostics(), call, "recursion");
    }
  }

  void follow_calls(const clang::Stmt* node) {
    if (node == nullptr) return;
    const auto* call = llvm::dyn_cast<clang::CallExpr>(node);
    if (call != nullptr && call->getDirectCallee() != nullptr) {
      follow(*call->getDirectCallee(), call->getBeginLoc());
    }
    for (const clang::Stmt* child : node->children()) follow_calls(child);
  }

  std::map<const clang::FunctionDecl*, bool> on_stack_;
};

/// Looks at tokens, after macro expansion, since a type can stand in too many places of the tree.
class LongLongCheck {
 public:
  explicit LongLongCheck(clang::Preprocessor& preprocessor) : preprocessor_(&preprocessor) {}

  void operator()(const clang::Token& token) {
    bool found = false;
    if (token.is(clang::tok::kw_long)) {
      found = ++longs_ == 2;
    } else if (!token.isOneOf(clang::tok::kw_unsigned, clang::tok::kw_signed, clang::tok::kw_int,
                              clang::tok::kw_const, clang::tok::kw_volatile)) {
      longs_ = 0;
      found = token.is(clang::tok::numeric_constant) &&
              llvm::StringRef(preprocessor_->getSpelling(token)).contains_insensitive("ll");
    }
    if (found && !preprocessor_->getSourceManager().isInSystemHeader(token.getLocation())) {
      refuse(preprocessor_->getDiagnostics(), token.getLocation(), "'long long'");
    }
  }

 private:
  clang::Preprocessor* preprocessor_;
  int longs_ = 0;
};

class Validation : public clang::ASTFrontendAction {
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef /*file*/) override {
    compiler.getPreprocessor().setTokenWatcher(LongLongCheck(compiler.getPreprocessor()));
    return std::make_unique<RecursionCheck>();
  }
};

}  // namespace

bool validate(const std::string& name, const std::string& source, bool fp64) {
  std::vector<std::string> arguments = {
      "-xcl", "-cl-std=CL1.2", "--target=spir64", "-resource-dir", CLYTH_CLANG_RESOURCES, "-Wall",
      "-Werror",
      // These describe harmless things that the author wrote, which a translation keeps.
      "-Wno-unused", "-Wno-self-assign", "-Wno-tautological-compare",
      // This one cannot see that a flag guards the read of a variable that may be unbound.
      "-Wno-sometimes-uninitialized"};
  if (!fp64) arguments.insert(arguments.end(), {"-Xclang", "-cl-ext=-cl_khr_fp64"});
  // Clang would take such a name for an option.
  const std::string file = name.starts_with('-') || name.starts_with('@') ? "./" + name : name;
  return clang::tooling::runToolOnCodeWithArgs(std::make_unique<Validation>(), source, arguments,
                                               file, "clythc-validate");
}

}  // namespace clyth::tools
