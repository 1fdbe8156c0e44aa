// Each struct is described once, by a `transfer` that serves for writing and for reading. Most take
// their struct apart, so that a new field fails to compile until it is added here.
#include "driver/archive.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <type_traits>
#include <utility>

#include "ir/text.hpp"

namespace clyth::driver {
namespace {

class Stream {
 public:
  explicit Stream(Archive& archive) : archive_(&archive) {}
  Stream(std::span<const std::int64_t> words, std::span<const std::string_view> texts,
         Precompiled& kernel)
      : words_(words), texts_(texts), kernel_(&kernel) {}

  template <class... Values>
  void operator()(Values&... values) {
    (transfer(values), ...);
  }

 private:
  [[nodiscard]] bool is_reading() const { return archive_ == nullptr; }

  /// Writes this, or gives what was written.
  std::int64_t word(std::int64_t value) {
    if (!is_reading()) return archive_->words.emplace_back(value);
    value = words_.front();
    words_ = words_.subspan(1);
    return value;
  }

  std::string_view text(std::string_view value) {
    if (is_reading()) return texts_[word(0)];
    auto& texts = archive_->texts;
    if (word(std::ranges::find(texts, value) - texts.begin()) == std::ssize(texts))
      texts.emplace_back(value);
    return value;
  }

  bool is_present(bool value) { return word(value ? 1 : 0) != 0; }

  template <class T>
    requires((std::is_integral_v<T> || std::is_enum_v<T>) && sizeof(T) <= sizeof(std::int64_t))
  void transfer(T& value) {
    value = static_cast<T>(word(static_cast<std::int64_t>(value)));
  }

  void transfer(double& value) {
    value = std::bit_cast<double>(word(std::bit_cast<std::int64_t>(value)));
  }

  void transfer(ir::Int128& value) {
    const ir::Int128 high = word(static_cast<std::int64_t>(value >> 64));
    value = high << 64 | static_cast<std::uint64_t>(word(static_cast<std::int64_t>(value)));
  }

  void transfer(std::string& value) { value = std::string(text(value)); }

  template <class T, std::size_t N>
  void transfer(std::array<T, N>& values) {
    for (T& value : values) transfer(value);
  }

  template <class T>
  void transfer(std::vector<T>& values) {
    values.resize(word(std::ssize(values)));
    for (T& value : values) transfer(value);
  }

  template <class T>
  void transfer(std::optional<T>& value) {
    if (is_present(value.has_value())) transfer(value ? *value : value.emplace());
  }

  template <class T>
  void transfer(std::shared_ptr<const T>& value) {
    if (!is_present(value != nullptr)) return;
    T copy = value ? *value : T();
    transfer(copy);
    if (is_reading()) value = std::make_shared<const T>(std::move(copy));
  }

  void transfer(Location& value) {
    auto& [file, line, column, length, line_text] = value;
    (*this)(file, line, column, length, line_text);
  }

  /// Only the line that it starts on is kept.
  void transfer(ir::Span& span) {
    if (!is_present(span.file != nullptr)) return;
    Location place = span.location();
    std::size_t before = is_reading() ? 0 : span.begin - span.file->start_of(place.line);
    std::size_t length = std::min<std::size_t>(span.end - span.begin, place.text.size() - before);
    (*this)(place, before, length);
    if (!is_reading()) return;
    const auto& file = kernel_->lines.emplace_back(std::make_shared<const ir::SourceFile>(
        place.file, std::string(place.line - 1, '\n') + place.text + '\n'));
    const auto begin = static_cast<std::uint32_t>(file->start_of(place.line) + before);
    span = {file.get(), begin, static_cast<std::uint32_t>(begin + length)};
  }

  void transfer(Number& value) {
    auto& [scalar, weak, integer, real, imag] = value;
    (*this)(scalar, weak, integer, real, imag);
  }

  void transfer(Field& value) {
    auto& [name, dtype, shape, offset] = value;
    (*this)(name, dtype, shape, offset);
  }

  void transfer(DType& dtype) {
    if (!is_present(dtype.record != nullptr)) return (*this)(dtype.scalar, dtype.lanes);
    Record record = is_reading() ? Record() : *dtype.record;
    (*this)(record.name, record.fields, record.size);
    dtype = record_dtype(std::move(record));
  }

  /// A number, an array or an image.
  void transfer(const ir::Type*& type) {
    ir::Type copy = is_reading() ? ir::Type() : *type;
    (*this)(copy.kind, copy.dtype);
    if (!copy.is_number()) (*this)(copy.space, copy.shape);
    if (!is_reading()) return;
    type = copy.is_number() ? ir::number_type(copy.dtype)
                            : ir::array_type(copy.dtype, copy.space, copy.shape);
  }

  /// An expression for the host. One that was met before is given by its number.
  void transfer(ir::ExprPtr& expr) {
    const auto known = std::ranges::find(exprs_, expr) - exprs_.begin();
    if (const std::int64_t number = word(known); number < std::ssize(exprs_)) {
      expr = exprs_[number];
      return;
    }
    ir::Expr node = is_reading() ? ir::Expr() : *expr;
    (*this)(node.op, node.type, node.operands, node.index, node.query);
    if (node.is_constant()) transfer(node.value);
    if (node.op == ir::Op::Intrinsic) {
      const std::string_view name = text(is_reading() ? "" : node.builtin->name);
      if (is_reading()) node.builtin = &kernel_->builtins.emplace_back(ir::Builtin{name});
    }
    if (is_reading()) expr = std::make_shared<const ir::Expr>(std::move(node));
    exprs_.push_back(expr);
  }

  void transfer(ir::Polynomial::Term& term) { (*this)(term.symbols, term.factor); }

  void transfer(ir::Polynomial& polynomial) {
    ir::Int128 constant = polynomial.constant();
    std::vector<ir::Polynomial::Term> terms(polynomial.terms().begin(), polynomial.terms().end());
    (*this)(constant, terms);
    polynomial = constant;
    for (const auto& [symbols, factor] : terms) {
      ir::Polynomial product = factor;
      for (const ir::SymbolId id : symbols) {
        if (id != 0) product = product * ir::Polynomial::symbol(id);
      }
      polynomial = polynomial + product;
    }
  }

  void transfer(ir::LaunchConditions::Condition& value) {
    auto& [polynomial, range, held] = value;
    (*this)(polynomial, range.low, range.high, held);
  }

  void transfer(ir::Text& value) { transfer(value.parts); }

  void transfer(ir::Text::Part& value) {
    auto& [kind, literal, scalar, weak, inner, shape] = value;
    (*this)(kind, literal, scalar, weak, inner, shape);
  }

  void transfer(Note& value) { (*this)(value.message, value.location); }

  void transfer(FaultSite& value) {
    auto& [exception, message, value_types, location, calls, formats, shown] = value;
    (*this)(exception, message, value_types, location, calls, formats, shown);
  }

  void transfer(ExternFunction& value) {
    auto& [name, source, call] = value;
    (*this)(name, source, call);
  }

  void transfer(Variant& value) {
    auto& [name, source, options, sites, conditions, general, prints, externs] = value;
    (*this)(name, source, options, sites, conditions, general, prints, externs);
  }

  void transfer(LaunchKind& value) {
    auto& [dimensions, layout, small, no_offset, unaliased, aligned, is_cpu, exact, general,
           group_capacity, row] = value;
    (*this)(dimensions, layout, small, no_offset, unaliased, aligned, is_cpu, exact, general,
            group_capacity, row);
  }

  void transfer(ir::Mapping& value) {
    auto& [dimensions, order, chunked, no_offset, small, is_tiled] = value;
    (*this)(dimensions, order, chunked, no_offset, small, is_tiled);
  }

  void transfer(codegen::Coarsening& value) {
    auto& [lanes, axis, spacing] = value;
    (*this)(lanes, axis, spacing);
  }

  /// The Variant has its externs.
  void transfer(codegen::Requirements& value) {
    auto& [doubles, long_atomics, float_division, image_writes, externs, extended_atomics, local,
           constant, own] = value;
    (*this)(doubles, long_atomics, float_division, image_writes, extended_atomics, local, constant,
            own);
  }

  void transfer(ir::Variable& parameter) { (*this)(parameter.type, parameter.host); }

  /// A launch does not need its program.
  void transfer(Compiled& value) {
    auto& [kind, conditions, mapping, variant, parameters, requirements, coarsening, is_serialized,
           program] = value;
    (*this)(kind, conditions.symbols, conditions.conditions, mapping, variant, parameters,
            requirements, coarsening, is_serialized);
  }

  /// The rest of its tuning is in the variants' code.
  void transfer(KernelFacts& value) {
    auto& [name, location, is_task, fp, tuning] = value;
    (*this)(name, location, is_task, fp, tuning.style, tuning.group);
  }

  void transfer(ir::ArrayUse& value) { (*this)(value.read, value.written); }

  void transfer(Usage& value) {
    auto& [cooperative, work_items, uses, assumes_apart] = value;
    (*this)(cooperative, work_items.dimensions, work_items.extents, uses, assumes_apart);
  }

  void transfer(Formula::Raise& value) { (*this)(value.condition, value.exception); }

  void transfer(Formula& value) {
    auto& [values, raises, location] = value;
    (*this)(values, raises, location);
  }

  void transfer(Precompiled::Parameter& value) {
    auto& [name, location, type, index, fallback] = value;
    (*this)(name, location, type, index, fallback);
  }

  void transfer(Precompiled& kernel) {
    (*this)(kernel.facts, kernel.usage, kernel.parameters, kernel.sizes, kernel.variants);
  }

  Archive* archive_ = nullptr;
  std::span<const std::int64_t> words_;
  std::span<const std::string_view> texts_;
  Precompiled* kernel_ = nullptr;
  std::vector<ir::ExprPtr> exprs_{nullptr};
};

}  // namespace

Archive archive(Precompiled kernel) {
  Archive written{.texts = {std::string(version())}};
  Stream stream(written);
  stream(kernel);
  return written;
}

void unarchive(std::span<const std::int64_t> words, std::span<const std::string_view> texts,
               Precompiled& kernel) {
  if (texts.front() != version()) {
    throw Error(fmt::format(
        "clythc {} wrote this kernel's header, and the program has clyth {}: generate it again",
        texts.front(), version()));
  }
  Stream stream(words, texts, kernel);
  stream(kernel);
}

}  // namespace clyth::driver
