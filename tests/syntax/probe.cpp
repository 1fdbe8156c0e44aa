// Shows what the parser and the table of built-ins make of their input, for pytest to compare with
// CPython, NumPy and Clang. Inputs and outputs are separated by NUL bytes.
#include <fmt/core.h>

#include <iostream>
#include <string>

#include "frontend/syntax/parse.hpp"
#include "frontend/syntax/scopes.hpp"
#include "ir/builtins.hpp"
#include "ir/promotion.hpp"

namespace {

using namespace clyth;

// One line for each function: its line, its locals, and the names that it reads from outside.
void list_scopes(const ast::Node& node, std::string& out) {
  if (node.kind == ast::Kind::FunctionDef) {
    const ast::Scope scope = ast::analyze_scope(node);
    out += fmt::format("{};", node.span.location().line);
    for (const ast::Identifier name : scope.locals) out.append(" ").append(name);
    out += ';';
    for (const ast::Identifier name : scope.free) out.append(" ").append(name);
    out += '\n';
  }
  ast::for_each_child(node, [&](const ast::Node& child) { list_scopes(child, out); });
}

std::string parse(std::string_view mode, const std::string& bytes) {
  try {
    const auto tree = ast::parse_module(ast::decode_source("input.py", bytes));
    if (!tree->errors.empty()) throw CompileError(tree->errors);
    if (mode != "scopes") return ast::dump(*tree, mode == "spans");
    std::string out;
    for (const ast::Stmt* stmt : tree->body) list_scopes(*stmt, out);
    return out;
  } catch (const CompileError& error) {
    return error.what();
  }
}

std::string c_name(DType type) {
  return fmt::format("{}{}", opencl_name(type.scalar),
                     type.lanes > 1 ? std::to_string(type.lanes) : "");
}

// name result parameter...
void list_overloads() {
  for (const ir::Builtin& builtin : ir::builtins()) {
    for (const ir::Overload& overload : ir::overloads_of(builtin)) {
      fmt::print("{} {}", builtin.name, overload.result ? c_name(*overload.result) : "void");
      for (const DType parameter : overload.parameters) fmt::print(" {}", c_name(parameter));
      fmt::print("\n");
    }
  }
}

// section, name and signatures, between tabs
void list_builtins() {
  for (const ir::Builtin& builtin : ir::builtins()) {
    fmt::print("{}\t{}\t{}\n", builtin.section, builtin.name, builtin.signatures);
  }
}

// name type value
void list_constants() {
  for (const auto& [name, value] : ir::builtin_constants()) {
    fmt::print("{} {} {}\n", name, opencl_name(value.scalar), value.str());
  }
}

// left right result, where a weak type has "python_" before its name
void list_promotions() {
  std::vector<ir::ScalarType> types{
      {Scalar::Bool, true}, {Scalar::Int64, true}, {Scalar::Float64, true}};
  for (int i = 0; i <= static_cast<int>(Scalar::Float64); ++i)
    types.push_back({static_cast<Scalar>(i)});
  const auto name = [](ir::ScalarType type) {
    return fmt::format("{}{}", type.weak ? "python_" : "", name_of(type.scalar));
  };
  for (const ir::ScalarType a : types) {
    for (const ir::ScalarType b : types) {
      fmt::print("{} {} {}\n", name(a), name(b), name(ir::promote(a, b, Scalar::Float64)));
    }
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view mode = argc == 2 ? argv[1] : "";
  if (mode == "clang") {
    fmt::print("{}", CLYTH_CLANG);
  } else if (mode == "builtins") {
    list_builtins();
  } else if (mode == "overloads") {
    list_overloads();
  } else if (mode == "constants") {
    list_constants();
  } else if (mode == "promotions") {
    list_promotions();
  } else if (mode == "reserved" || mode == "dump" || mode == "spans" || mode == "scopes") {
    std::ios::sync_with_stdio(false);
    for (std::string input; std::getline(std::cin, input, '\0');) {
      if (mode == "reserved") {
        std::cout << (ir::is_reserved_name(input) ? "reserved" : "free") << '\0';
      } else {
        std::cout << parse(mode, input) << '\0';
      }
    }
  } else {
    std::cerr
        << "modes: dump spans scopes reserved builtins overloads constants promotions clang\n";
    return 2;
  }
  return 0;
}
