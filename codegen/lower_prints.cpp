// A device's `printf` cannot give Python's text, and writes where a notebook does not look. So a
// launch appends each print's values to a buffer for the host to format. Only code that is
// translated for another host calls `printf`.
#include <fmt/core.h>

#include <algorithm>

#include "codegen/legalize.hpp"
#include "ir/analysis/effects.hpp"
#include "ir/format.hpp"
#include "ir/linkage.hpp"
#include "ir/passes/passes.hpp"
#include "ir/walk.hpp"

namespace clyth::codegen {
namespace {

using namespace ir;
using Part = Text::Part;

/// clyth::OutputHeader describes the buffer.
std::string append_function(std::string_view name, std::size_t values) {
  std::string parameters;
  std::string stores;
  for (std::size_t i = 0; i < values; ++i) {
    parameters += fmt::format(", long value{}", i);
    stores += fmt::format("  record[{}] = value{};\n", i + 1, i);
  }
  return fmt::format(R"(// Appends a record for the host to print, or counts it if there is no room.
static void {0}(global long* output, int site, int barriers{1}) {{
  global uint* header = (global uint*)output;
  uint at = atomic_add(header, {2}u), room = header[2];
  global long* record = output + 2 + min(at, room);
  if (at + {2} > room) {{
    if (at < room) record[0] = 0;
    atomic_min(header, room);
    atomic_inc(header + 1);
    return;
  }}
  record[0] = upsample(barriers, (uint)site);
{3}}}
)",
                     name, parameters, values + 1, stores);
}

/// Calls of `printf` for one print.
class PrintfWriter {
 public:
  /// A part of the text, and the first of its values.
  using Pending = std::vector<std::pair<Part, const ExprPtr*>>;

  PrintfWriter(Span span, Body& out) : span_(span), out_(&out) {}

  /// The first part comes last.
  static void push(Pending& pending, const Text& text, const ExprPtr* values) {
    values += text.value_count();
    for (auto part = text.parts.rbegin(); part != text.parts.rend(); ++part) {
      pending.emplace_back(*part, values -= part->value_count());
    }
  }

  void write(Pending pending) {
    while (!pending.empty()) {
      auto [part, values] = std::move(pending.back());
      pending.pop_back();
      if (part.kind == Part::Kind::Literal) {
        add_literal(part.text);
      } else if (part.kind == Part::Kind::Padded) {
        push(pending, part.inner[0], values);
      } else if (part.kind == Part::Kind::Array) {
        push(pending, part.spread(), values);
      } else if (part.kind == Part::Kind::Choice) {
        choose(part, values, pending);
      } else if (part.scalar == Scalar::Bool && part.text.empty()) {
        Part choice{Part::Kind::Choice};
        for (const std::int64_t truth : {0, 1}) {
          choice.inner.push_back({{{.text = Text{{part}}.render({&truth, 1})}}});
        }
        choose(choice, values, pending);
      } else {
        add_number(part, values);
      }
    }
    flush();
  }

 private:
  void flush() {
    if (format_.empty()) return;
    operands_.insert(operands_.begin(), verbatim('"' + std::exchange(format_, {}) + '"'));
    out_->push_back(
        {Invoke{{}, external("printf", void_type(), std::exchange(operands_, {}))}, span_});
  }

  /// `%s` takes only a literal. Other work-items may print between two calls, so while the copies
  /// are few, each branch prints all the text.
  void choose(const Part& choice, const ExprPtr* values, Pending& rest) {
    constexpr std::size_t kMostCopies = 8;
    const bool copies = copies_ * choice.inner.size() <= kMostCopies;
    if (!copies) flush();
    const ExprPtr chosen = *values++;
    Body* out = out_;
    for (std::size_t i = 0; i < choice.inner.size(); ++i) {
      PrintfWriter branch = *this;
      branch.copies_ *= choice.inner.size();
      branch.out_ = out;
      if (i + 1 < choice.inner.size()) {
        const ExprPtr test = chosen->type->is(Scalar::Bool)
                                 ? unary(Op::Not, chosen)
                                 : binary(Op::Equal, chosen, constant(chosen->type, i));
        If& stmt = *out->emplace_back(Stmt{If{test}, span_}).as<If>();
        branch.out_ = &stmt.then;
        out = &stmt.orelse;
      }
      Pending pending = copies ? rest : Pending();
      push(pending, choice.inner[i], values);
      values += choice.inner[i].value_count();
      branch.write(std::move(pending));
    }
    if (copies) rest.clear();
    format_.clear();
    operands_.clear();
  }

  void add_literal(std::string_view text) {
    for (const char c : text) {
      const auto byte = static_cast<unsigned char>(c);
      if (c == '\0') operands_.push_back(constant(number_type(Scalar::Int32), 0));
      // Two question marks could start a trigraph.
      const bool is_plain = byte >= ' ' && byte <= '~' && c != '"' && c != '\\' &&
                            !(c == '?' && format_.ends_with('?'));
      format_ += c == '\0'   ? "%c"
                 : c == '%'  ? "%%"
                 : c == '\n' ? "\\n"
                 : is_plain  ? std::string(1, c)
                             : fmt::format("\\{:03o}", byte);
    }
  }

  /// The conversion of C's that comes nearest to a specification.
  void add_scalar(const FormatSpec& spec, ExprPtr value) {
    const auto is_any = [&](std::string_view types) { return types.find(spec.type) != types.npos; };
    format_ += fmt::format("%{}{}{}{}{}", spec.align == '<' ? "-" : "",
                           spec.sign == '+' || spec.sign == ' ' ? std::string(1, spec.sign) : "",
                           spec.alternate && is_any("oxXeEfFgG") ? "#" : "",
                           spec.zeros && spec.align != '<' && spec.type != 'c' ? "0" : "",
                           spec.width > 0 ? std::to_string(spec.width) : "");
    if (is_any("eEfFgG%") && !is_float(value->type->scalar())) {
      value = convert(value, Scalar::Float64);
    }
    const Scalar scalar = value->type->scalar();
    if (is_float(scalar)) {
      const int precision = spec.precision >= 0         ? spec.precision
                            : spec.type != 0            ? 6
                            : scalar == Scalar::Float32 ? 9
                                                        : 17;
      if (spec.type == '%') value = binary(Op::Mul, value, float_constant(value->type, 100));
      format_ +=
          fmt::format(".{}{}", precision,
                      spec.type == '%' ? "f%%" : std::string(1, is_any("eEfFG") ? spec.type : 'g'));
    } else if (spec.type == 'c') {
      format_ += 'c';
      value = convert(value, Scalar::Int32);
    } else {
      const bool has_sign = scalar != Scalar::UInt64 && !is_any("oxX");
      format_ += {'l', is_any("oxX") ? spec.type : has_sign ? 'd' : 'u'};
      value = convert(value, has_sign ? Scalar::Int64 : Scalar::UInt64);
    }
    operands_.push_back(std::move(value));
  }

  void add_number(const Part& part, const ExprPtr* values) {
    if (part.kind == Part::Kind::Printf) {
      format_ += part.text;
      return operands_.push_back(values[0]);
    }
    const bool is_named = part.kind == Part::Kind::Repr && !part.weak;
    const bool is_enclosed = is_named || is_complex(part.scalar);
    if (is_named) format_ += fmt::format("np.{}", name_of(part.scalar));
    if (is_enclosed) format_ += '(';
    FormatSpec spec(part.text);
    add_scalar(spec, values[0]);
    if (is_complex(part.scalar)) {
      spec.sign = '+';
      add_scalar(spec, values[1]);
      format_ += 'j';
    }
    if (is_enclosed) format_ += ')';
  }

  Span span_;
  Body* out_;
  std::size_t copies_ = 1;
  std::string format_;
  std::vector<ExprPtr> operands_;
};

const Expr* print_in(const Stmt& stmt) {
  const auto* invoke = stmt.as<Invoke>();
  return invoke != nullptr && is_print(*invoke->call) ? invoke->call.get() : nullptr;
}

}  // namespace

void lower_prints_to_printf(Program& program) {
  for (const int index : callees_first(program)) {
    expand(program.functions[index].body, [](Stmt&& stmt, Body& out) {
      const Expr* print = print_in(stmt);
      if (print == nullptr) return out.push_back(std::move(stmt));
      PrintfWriter::Pending pending;
      PrintfWriter::push(pending, *print->linkage->output, print->operands.data());
      PrintfWriter(stmt.span, out).write(std::move(pending));
    });
  }
}

std::vector<std::shared_ptr<const Text>> lower_prints_to_buffer(Program& program) {
  const std::vector<int> order = callees_first(program);
  const auto prints = [&](int index) {
    return any_stmt(program.functions[index].body,
                    [](const Stmt& s) { return print_in(s) != nullptr; });
  };
  std::vector<std::shared_ptr<const Text>> sites;
  if (std::ranges::none_of(order, prints)) return sites;

  Function& kernel = program.kernel();
  const Type* buffer = array_type({Scalar::Int64}, Space::Global, {});
  const ExprPtr output = leaf(Op::Outer, buffer, kernel.add_parameter("output", buffer));
  // Counting a work-item's barriers lets the host keep the order that they give.
  const Type* number = number_type(Scalar::Int32);
  ExprPtr barriers = constant(number, 0);
  if (EffectAnalysis(program).of_function(0).synchronizes) {
    const Type* cell = array_type({Scalar::Int32}, Space::Private, {});
    const VarId counter = kernel.add_variable("barriers", cell, Variable::Role::Storage);
    barriers = load(leaf(Op::Outer, cell, counter), {});
  }
  for (const int index : order) {
    expand(program.functions[index].body, [&](Stmt&& stmt, Body& out) {
      auto* invoke = stmt.as<Invoke>();
      const bool waits = invoke != nullptr && is_barrier(*invoke->call);
      if (const Expr* print = print_in(stmt)) {
        sites.emplace_back(print->linkage, &*print->linkage->output);
        std::vector<ExprPtr> operands{output, constant(number, std::ssize(sites)), barriers};
        for (const ExprPtr& value : print->operands) operands.push_back(as_word(value));
        const std::string name = fmt::format("py_print_{}", print->operands.size());
        invoke->call = linked(external(name, void_type(), std::move(operands)),
                              {.source = append_function(name, print->operands.size())});
      }
      if (waits) {
        out.push_back({Store{barriers, binary(Op::Add, barriers, constant(number, 1))}, stmt.span});
      }
      out.push_back(std::move(stmt));
    });
  }
  pass_outer_variables(program);
  return sites;
}

}  // namespace clyth::codegen
