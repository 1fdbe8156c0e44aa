// A file's top-level names, worked out on demand without running the file.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "frontend/changes.hpp"
#include "frontend/value.hpp"

namespace clyth::frontend {

class Project;

class FileModule final : public Namespace {
 public:
  /// Throws CompileError if the text is not Python. Relative imports start from `folder`.
  FileModule(Project& project, std::string name, std::string folder,
             std::shared_ptr<const ir::SourceFile> source);

  /// The value that a name has once the whole file has run or, for the functions that a top-level
  /// statement calls, when that statement runs.
  std::optional<Value> find(std::string_view name) override;
  std::vector<std::string> names() override;
  [[nodiscard]] std::string name() const override { return name_; }
  std::string explain_missing(std::string_view name) override;

  /// The names that hold kernels, in source order.
  std::vector<std::string> kernel_names();
  [[nodiscard]] const ast::Tree& tree() const { return *tree_; }
  /// This module, for its own values to refer to. The Project owns it.
  std::shared_ptr<Namespace> borrowed() { return {std::shared_ptr<void>(), this}; }

 private:
  /// A top-level statement, or one inside top-level `if`, `try` and other blocks, that binds a
  /// name.
  struct Definition {
    const ast::Stmt* stmt = nullptr;
    const ast::Node* binder = nullptr;
    /// Each enclosing block, and whether the statement is in its main body.
    std::vector<std::pair<const ast::Stmt*, bool>> blocks;
    std::optional<Value> value;
    bool busy = false;
  };

  void index(ast::Body body, std::vector<std::pair<const ast::Stmt*, bool>>& blocks);
  std::optional<Value> find_before(std::string_view name, std::uint32_t position);
  bool is_taken(const ast::If& branch);
  bool runs(const Definition& definition, std::string_view name);
  Value value_of(Definition& definition, std::string_view name);
  Value compute(const ast::Stmt& stmt, std::string_view name);
  Value compute_definition(const ast::Stmt& stmt);
  Value evaluate_at(const ast::Expr& expr, const ast::Stmt& stmt);
  Value import_module(std::string_view dotted, int level, Span span);
  Value import_name(const ast::ImportFrom& stmt, const ast::Alias& alias);
  void check_unchanged(std::string_view name, const Value& value);
  bool makes_kernel(const ast::Expr& decorator, const ast::Stmt& stmt);
  bool is_made_by_factory(const ast::Stmt& stmt, std::string_view name);

  Project& project_;
  std::string name_;
  std::string folder_;
  std::shared_ptr<const ast::Tree> tree_;
  ChangeFinder changes_;
  std::unordered_map<std::string_view, std::vector<Definition>> definitions_;
  std::vector<std::string_view> order_;
  std::vector<Definition> star_imports_;
  std::unordered_map<const ast::If*, bool> taken_;
  /// The start of the top-level statement that is being evaluated, or else the end of the file.
  std::uint32_t position_;
};

/// A file and the sibling modules that it imports.
class Project {
 public:
  /// Throws CompileError if the file cannot be read or is not Python.
  FileModule& open_file(const std::string& path);
  FileModule& open_text(std::string text, std::string name, std::string folder);
  /// The module or package at a path without its ".py", or null.
  FileModule* open_sibling(const std::string& stem, std::string name);

  /// Where absolute imports start. Empty when there is no such place.
  [[nodiscard]] const std::string& root() const { return root_; }
  [[nodiscard]] std::vector<std::string> files();
  [[nodiscard]] std::span<const std::unique_ptr<FileModule>> modules() const { return modules_; }

  /// Guards the modules, which fill their caches when they are read.
  std::recursive_mutex mutex;

 private:
  FileModule& load(const std::string& path, std::string name);

  std::string root_;
  std::vector<std::unique_ptr<FileModule>> modules_;
  std::map<std::string, FileModule*> by_path_;
};

}  // namespace clyth::frontend
