#include "codegen/print.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "codegen/lanes/prelude.hpp"
#include "codegen/prelude.hpp"
#include "codegen/print_expr.hpp"
#include "ir/images.hpp"
#include "ir/linkage.hpp"
#include "ir/walk.hpp"

namespace clyth::codegen {
namespace {

using namespace ir;

/// Without it, Intel's CPU runtime regroups sums and drops products with zero.
constexpr std::string_view kExactOnIntel =
    R"(#if defined(cl_intel_vec_len_hint) && __clang_major__ >= 12
#pragma clang fp exceptions(maytrap)
#endif
)";

constexpr std::size_t kWidth = 100;

/// Has each function that takes local memory inlined. Otherwise LLVM may put a kernel's local array
/// in place of the parameter, and PoCL then leaves that use as one global for all groups.
std::string inlined_if_local(std::string definitions) {
  constexpr std::string_view kAttribute = "__attribute__((always_inline))\n";
  for (std::size_t at = 0; definitions.find('\n', at) != std::string::npos;
       at = definitions.find('\n', at) + 1) {
    const std::string_view rest = std::string_view(definitions).substr(at);
    if (!rest.starts_with("static ")) continue;
    const std::string_view signature = rest.substr(0, rest.find(')'));
    if (signature.find("(local ") != std::string_view::npos ||
        signature.find(" local ") != std::string_view::npos) {
      definitions.insert(at, kAttribute);
      at += kAttribute.size();
    }
  }
  return definitions;
}

/// Breaks a long line after the commas and operators that are nested least.
void add_wrapped(std::string& text, std::string_view line, std::size_t indent, std::size_t column) {
  const std::size_t continued = indent + 4;
  for (int depth = 0; column + line.size() > kWidth;) {
    std::size_t best = 0;
    int best_depth = 0;
    int best_cost = 0;
    bool is_quoted = false;
    for (std::size_t i = 1; i < line.size() && (best == 0 || column + i <= kWidth); ++i) {
      const char last = line[i - 1];
      if (last == '"') is_quoted = !is_quoted;  // one inside a literal is written in octal
      if (is_quoted) continue;
      depth += last == '(' || last == '[' || last == '{'   ? 1
               : last == ')' || last == ']' || last == '}' ? -1
                                                           : 0;
      const bool is_operator =
          i > 2 && std::string_view("+-*/&|^?:=<>").find(last) != std::string_view::npos &&
          (line[i - 2] == ' ' || line[i - 2] == last);
      if (line[i] != ' ' || (last != ',' && last != ';' && !is_operator)) continue;
      const int cost =
          2 * depth +
          (last == '*' || last == '/' || last == '<' || last == '>' || last == '=' ? 1 : 0);
      if (best == 0 || cost <= best_cost || column + best < kWidth / 2) {
        best = i;
        best_depth = depth;
        best_cost = cost;
      }
    }
    if (best == 0) break;
    text.append(line.substr(0, best)).append("\n").append(continued, ' ');
    line.remove_prefix(best + 1);
    depth = best_depth;
    column = continued;
  }
  text.append(line) += '\n';
}

std::string comment_block(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines)
    text += line.empty() ? "//\n" : "// " + comment_text(line) + '\n';
  return text;
}

std::string zero_of(const Variable& variable) {
  if (variable.type->is_struct() ||
      (variable.role == Variable::Role::Storage && variable.type->dtype.record != nullptr)) {
    return "{0}";
  }
  return variable.type->scalar() == Scalar::Bool ? "false" : "0";
}

class FunctionPrinter {
 public:
  FunctionPrinter(const Function& function, Names& names, std::span<const std::string> functions,
                  std::span<const std::string> tables, const Structs& structs)
      : function_(function),
        names_(names),
        variables_(function.variables.size()),
        exprs_{function, variables_, functions, tables, structs} {
    const std::size_t scope = names_.open_scope();
    for (const VarId id : function.parameters) {
      parameters_ += (parameters_.empty() ? "" : ", ") + declare(id);
    }
    print(function.body);
    names_.close_scope(scope);
  }

  /// The definition, with `name` for the function's.
  [[nodiscard]] std::string text(std::string_view qualifier, std::string_view name) const {
    const Type& result = function_.results.empty() ? *void_type() : *function_.results[0];
    std::string text;
    add_wrapped(text,
                fmt::format("{} {} {}({}) {{", qualifier, exprs_.structs.type_name(result), name,
                            parameters_.empty() ? "void" : parameters_),
                0, 0);
    return text + body_ + "}\n";
  }

  [[nodiscard]] const std::string& name_of(VarId id) const { return variables_[id]; }

 private:
  std::string declare(VarId id) {
    const Variable& variable = function_.variables[id];
    variables_[id] = names_.claim(variable.name);
    if (variable.role != Variable::Role::Storage)
      return c_declared_type(variable, exprs_.structs) + " " + variables_[id];
    std::string text = fmt::format("{}{} {}", variable.type->space == Space::Local ? "local " : "",
                                   exprs_.structs.type_name(*variable.type), variables_[id]);
    // C has no empty arrays.
    for (const std::int64_t extent : variable.type->shape)
      text += fmt::format("[{}]", std::max<std::int64_t>(extent, 1));
    return text;
  }

  void line(std::string_view text) {
    body_.append(indent_, ' ');
    add_wrapped(body_, text, indent_, indent_);
  }

  void nest(const Body& body) {
    const std::size_t scope = names_.open_scope();
    indent_ += 2;
    print(body);
    indent_ -= 2;
    names_.close_scope(scope);
  }

  void print_if(const If& branch, std::string_view opening) {
    const std::string head = fmt::format("{} ({})", opening, exprs_.print(*branch.condition));
    if (opening == "if" && branch.orelse.empty() && branch.then.size() == 1) {
      const auto* result = branch.then[0].as<Return>();
      if (result != nullptr && result->values.empty()) return line(head + " return;");
      if (const auto* jump = branch.then[0].as<Jump>()) {
        return line(head + (jump->is_continue ? " continue;" : " break;"));
      }
    }
    line(head + " {");
    nest(branch.then);
    if (branch.orelse.size() == 1 && branch.orelse[0].as<If>() != nullptr) {
      return print_if(*branch.orelse[0].as<If>(), "} else if");
    }
    if (!branch.orelse.empty()) {
      line("} else {");
      nest(branch.orelse);
    }
    line("}");
  }

  void print_for(const For& loop) {
    const std::size_t scope = names_.open_scope();
    const std::string start = exprs_.print_converted(*loop.start);
    const std::string declaration = declare(loop.counter);
    const ExprPtr counter = function_.read(loop.counter);
    if (loop.unroll > 0) line(fmt::format("#pragma unroll {}", loop.unroll));
    const Op order = loop.form == For::Form::Up ? Op::Less : Op::Greater;
    line(fmt::format(
        "for ({} = {}; {}; {}) {{", declaration, start,
        exprs_.print_binary(loop.stops_at_equal ? Op::NotEqual : order, *counter, *loop.stop),
        exprs_.print_assignment(*counter, *binary(Op::Add, counter, loop.step))));
    nest(loop.body);
    line("}");
    names_.close_scope(scope);
  }

  void print_assign(const Assign& assign) {
    if (!assign.declares) {
      return line(exprs_.print_assignment(*function_.read(assign.target), *assign.value) + ";");
    }
    const std::string value = exprs_.print_initializer(*assign.value);
    line(fmt::format("{} = {};", declare(assign.target), value));
  }

  void print(const Body& body) {
    for (const Stmt& stmt : body) {
      std::visit(
          Cases{
              [&](const Assign& s) { print_assign(s); },
              [&](const Store& s) { line(exprs_.print_assignment(*s.place, *s.value) + ";"); },
              [&](const Invoke& s) {
                line(
                    (s.targets.empty() ? "" : exprs_.print(*function_.read(s.targets[0])) + " = ") +
                    exprs_.print(*s.call) + ";");
              },
              [&](const If& s) { print_if(s, "if"); },
              [&](const While& s) {
                if (s.unroll > 0) line(fmt::format("#pragma unroll {}", s.unroll));
                line(fmt::format("while ({}) {{", exprs_.print(*s.condition)));
                nest(s.body);
                line("}");
              },
              [&](const For& s) { print_for(s); },
              [&](const Block& s) {
                line("do {");
                nest(s.body);
                line("} while (false);");
              },
              [&](const Jump& s) { line(s.is_continue ? "continue;" : "break;"); },
              [&](const Return& s) {
                line(s.values.empty()
                         ? "return;"
                         : fmt::format("return {};", exprs_.print_converted(*s.values[0])));
              },
              [&](const Declare& s) {
                line(declare(s.variable) +
                     (s.zeroed ? " = " + zero_of(function_.variables[s.variable]) : "") + ";");
              },
              [](const Check&) {},  // legalization leaves none
          },
          stmt.node);
    }
  }

  const Function& function_;
  Names& names_;
  std::vector<std::string> variables_;
  ExprPrinter exprs_;
  std::string parameters_;
  std::string body_;
  std::size_t indent_ = 2;
};

std::string table_text(const Table& table, std::string_view name) {
  std::string values;
  for (const Number& value : table.values) {
    const bool is_plain = is_integer(value.scalar) && integer_of(value) > lowest(Scalar::Int32) &&
                          integer_of(value) <= highest(Scalar::Int32);
    values += (values.empty() ? "" : ", ") + (is_plain ? value.str() : c_literal(value));
  }
  std::string text;
  add_wrapped(text,
              fmt::format("constant {} {}[{}] = {{{}}};", c_type(*table.type), name,
                          table.values.size(), values),
              0, 0);
  return text;
}

/// A method is named after the struct that it works on, as in `Vec_double_add`. Among those that
/// still have one name, the one with the most parameters, and so the fewest constants, keeps it.
std::vector<std::string> name_functions(const Program& program, const Structs& structs) {
  std::vector<int> order = callees_first(program);
  std::ranges::stable_sort(order, std::greater(),
                           [&](int index) { return program.functions[index].parameters.size(); });
  std::vector<std::string> hints(program.functions.size());
  std::map<std::string, int> counts;
  for (const int index : order) {
    const Function& function = program.functions[index];
    std::string& hint = hints[index] = function.name;
    const std::size_t dot = hint.find('.');
    if (dot == std::string::npos) continue;
    std::vector<const Type*> types;
    if (!function.parameters.empty() && !hint.ends_with(".init"))
      types.push_back(function.variables[function.parameters[0]].type);
    types.insert(types.end(), function.results.begin(), function.results.end());
    const auto own = std::ranges::find(types, hint.substr(0, dot), &Type::tag);
    if (own != types.end()) hint.replace(0, dot, structs.type_name(**own));
    if (const int count = ++counts[hint]; count > 1) hint += fmt::format(".{}", count);
  }
  return hints;
}

}  // namespace

std::string c_declared_type(const Variable& variable, const Structs& structs) {
  constexpr std::array kSpaces{"global ", "local ", "constant ", ""};
  const Type& type = *variable.type;
  if (type.is_image()) {
    ImageType image = image_of(type);
    image.pixel = Scalar::Float32;  // OpenCL's types say nothing of the pixels
    return fmt::format("{}_only {}_t", variable.read_only ? "read" : "write", image.name());
  }
  if (!type.is_array()) return structs.type_name(type) + (variable.by_reference ? "*" : "");
  return fmt::format("{}{}{}*{}", kSpaces[static_cast<int>(type.space)],
                     variable.read_only ? "const " : "", structs.type_name(type),
                     variable.unaliased ? " restrict" : "");
}

SourceFileWriter::SourceFileWriter(const std::vector<std::string>& kernel_names) {
  for (const std::string& name : kernel_names) names_.claim(name);
}

std::string SourceFileWriter::define(std::string_view hint,
                                     Callback<std::string(std::string_view)> text_for) {
  const auto [entry, added] = defined_.try_emplace({text_for(hint), contracts_});
  if (added) {
    entry->second = names_.claim(hint);
    definitions_ += '\n' + text_for(entry->second);
  }
  return entry->second;
}

void SourceFileWriter::link(const Linkage& linkage) {
  if (linkage.source.empty() || !linked_.insert(linkage.source).second) return;
  definitions_ += '\n';
  if (!linkage.is_users) {
    definitions_ += linkage.source;
    return;
  }
  names_.avoid_those_of(linkage.source);
  // C would only warn, and then read an array as another type.
  definitions_ += "#pragma clang diagnostic error \"-Wincompatible-pointer-types\"\n";
  definitions_ += linkage.source + "\n\n";
}

void SourceFileWriter::add(const Program& program, const Kernel& kernel, Commenter comment) {
  for (std::string& name : extensions_of(kernel.requirements)) extensions_.insert(std::move(name));
  if (std::exchange(contracts_, kernel.may_contract) != kernel.may_contract) {
    definitions_ += fmt::format("\n#pragma OPENCL FP_CONTRACT {}\n", contracts_ ? "ON" : "OFF");
    if (!contracts_) definitions_ += kExactOnIntel;
  }

  // First, so that nothing of the kernel's takes a name that these define.
  for (const int index : callees_first(program)) {
    walk_exprs(program.functions[index].body, [&](const Expr& expr) {
      if (expr.linkage) link(*expr.linkage);
    });
  }
  for (const Function& function : program.functions) {
    for (const Variable& variable : function.variables)
      structs_.add(variable.type->dtype, variable.name, names_);
  }
  structs_.add_classes(program, names_);

  const std::vector<std::string> hints = name_functions(program, structs_);
  std::vector<std::string> functions(program.functions.size());
  std::vector<std::string> tables(program.tables.size());
  std::vector<std::string> parameters;
  for (const int index : callees_first(program)) {
    const Function& function = program.functions[index];
    walk_exprs(function.body, [&](const Expr& expr) {
      if (expr.op == Op::External && !expr.linkage && expr.text.starts_with(kPreludePrefix))
        prelude_.insert(expr.text);
      if (expr.op != Op::Table || !tables[expr.index].empty()) return;
      const Table& table = program.tables[expr.index];
      tables[expr.index] =
          define(table.name, [&](std::string_view name) { return table_text(table, name); });
    });
    const FunctionPrinter printer(function, names_, functions, tables, structs_);
    if (index != 0) {
      functions[index] = define(hints[index], [&](std::string_view name) {
        return inlined_if_local(printer.text("static", name));
      });
      continue;
    }
    for (const VarId id : function.parameters) parameters.push_back(printer.name_of(id));
    definitions_ += '\n' + comment_block(comment(parameters)) + printer.text("kernel", kernel.name);
  }
}

std::string SourceFileWriter::finish(const std::vector<std::string>& comment) const {
  std::string text = comment_block(comment);
  if (!text.empty() && !extensions_.empty()) text += '\n';
  for (const std::string& name : extensions_)
    text += fmt::format("#pragma OPENCL EXTENSION {} : enable\n", name);
  for (const std::string& name : prelude_) {
    text += '\n' + inlined_if_local(name.starts_with(lanes::kPrefix) ? lanes::definition_of(name)
                                                                     : prelude_function(name));
  }
  text += structs_.definitions(extensions_.contains("cl_khr_fp64")) + definitions_;
  return text.starts_with('\n') ? text.substr(1) : text;
}

}  // namespace clyth::codegen
