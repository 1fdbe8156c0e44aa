// The notation of signatures: its expansion into overloads, and the choice among them.
//
// Each signature uses at most one *family*, such as `gentype`, and stands for one overload per
// member. Its other types are fixed, such as `int`, or derived from that member.
#include <algorithm>
#include <array>
#include <cassert>
#include <initializer_list>
#include <mutex>

#include "ir/builtins.hpp"
#include "ir/promotion.hpp"

namespace clyth::ir {
namespace {

using enum Scalar;

/// A set of scalar types, or of numbers of lanes.
using Mask = std::uint32_t;

template <class... Members>
constexpr Mask mask(Members... members) {
  return ((Mask{1} << static_cast<unsigned>(members)) | ...);
}

// By size, with the signed type before the unsigned.
constexpr std::array kScalars{Int8,   UInt8, Int16,  UInt16,  Int32,
                              UInt32, Int64, UInt64, Float32, Float64};
constexpr std::array kLanes{1, 2, 3, 4, 8, 16};

constexpr Mask kSigned = mask(Int8, Int16, Int32, Int64);
constexpr Mask kIntegers = kSigned | mask(UInt8, UInt16, UInt32, UInt64);
constexpr Mask kFloats = mask(Float32, Float64);
constexpr Mask kAtomicIntegers = mask(Int32, UInt32, Int64, UInt64);
constexpr Mask kAnyLanes = mask(1, 2, 3, 4, 8, 16);
constexpr Mask kShuffleLanes = mask(2, 4, 8, 16);

struct Family {
  std::string_view name;
  Mask scalars;
  Mask lanes;

  [[nodiscard]] bool has(Scalar scalar) const { return (scalars & mask(scalar)) != 0; }
};

constexpr auto kFamilies = std::to_array<Family>({
    {"gentype", kIntegers | kFloats, kAnyLanes},
    {"gentyper", kFloats, kAnyLanes},
    {"gentypef", mask(Float32), kAnyLanes},
    {"gentypei", kIntegers, kAnyLanes},
    {"gentype32", mask(Int32, UInt32), kAnyLanes},
    {"gentypem", kIntegers | kFloats, kShuffleLanes},
    {"masktype", kSigned, kAnyLanes},
    {"narrowtype", kIntegers & ~mask(Int64, UInt64), kAnyLanes},
    {"nancode", mask(UInt32, UInt64), kAnyLanes},
    {"geomtype", kFloats, mask(1, 2, 3, 4)},
    {"geomtypef", mask(Float32), mask(1, 2, 3, 4)},
    {"crosstype", kFloats, mask(3, 4)},
    {"atomtype", kAtomicIntegers | kFloats, mask(1)},
    {"atomtypei", kAtomicIntegers, mask(1)},
});
/// Stands in where a signature has only fixed types.
constexpr Family kNoFamily{"", mask(Int64), mask(1)};

enum class Term : std::uint8_t {
  Member,          // the family's name
  Element,         // sgentype: one lane of the member
  Signed,          // igentype: signed integers of the member's size and lanes
  Unsigned,        // ugentype
  Floating,        // fgentype
  Wider,           // wgentype: integers of twice the size
  Test,            // bgentype: bool for a scalar, igentype for a vector
  IntLanes,        // intn: as many ints as the member has lanes
  Shuffled,        // gentypen: the member's element, in a number of lanes of its own
  ShuffleIndices,  // ugentypen
  Void,
  Boolean,
  Int,
  Uint,
  Long,
};
// In the order of Term, from Element.
constexpr std::array<std::string_view, 14> kTermNames{
    "sgentype", "igentype",  "ugentype", "fgentype", "wgentype", "bgentype", "intn",
    "gentypen", "ugentypen", "void",     "bool",     "int",      "uint",     "long"};

struct Signature {
  const Family* family = &kNoFamily;
  Term result = Term::Void;
  std::vector<Term> parameters;
};

/// The values of a signature's variables.
struct Instance {
  DType member;
  int shuffle_lanes = 1;
};

Term parse_term(std::string_view word, Signature& signature) {
  for (const Family& family : kFamilies) {
    if (family.name != word) continue;
    signature.family = &family;
    return Term::Member;
  }
  const auto* found = std::find(kTermNames.begin(), kTermNames.end(), word);
  assert(found != kTermNames.end());
  return static_cast<Term>(found - kTermNames.begin() + 1);
}

std::vector<Signature> parse_signatures(std::string_view text) {
  std::vector<Signature> signatures;
  for (std::size_t at = 0; at < text.size(); at = text.find_first_not_of("(), ;", at)) {
    const std::size_t end = text.find_first_of("(),", at);
    const std::string_view word = text.substr(at, end - at);
    if (text[end] == '(') {
      Signature& signature = signatures.emplace_back();
      signature.result = parse_term(word, signature);
    } else {
      signatures.back().parameters.push_back(parse_term(word, signatures.back()));
    }
    at = end;
  }
  return signatures;
}

DType type_of(Term term, Instance instance) {
  const Scalar scalar = instance.member.scalar;
  const int lanes = instance.member.lanes;
  const int size = size_of(scalar);
  switch (term) {
    case Term::Member: return instance.member;
    case Term::Element: return {scalar};
    case Term::Signed: return {integer_type(size, true), lanes};
    case Term::Unsigned: return {integer_type(size, false), lanes};
    case Term::Floating: return {size == 8 ? Float64 : Float32, lanes};
    case Term::Wider: return {integer_type(2 * size, is_signed(scalar)), lanes};
    case Term::Test: return {lanes == 1 ? Bool : integer_type(size, true), lanes};
    case Term::IntLanes: return {Int32, lanes};
    case Term::Shuffled: return {scalar, instance.shuffle_lanes};
    case Term::ShuffleIndices: return {integer_type(size, false), instance.shuffle_lanes};
    case Term::Int: return {Int32};
    case Term::Uint: return {UInt32};
    case Term::Long: return {Int64};
    case Term::Void:
    case Term::Boolean: break;
  }
  return {Bool};
}

Overload instantiate(const Signature& signature, Instance instance) {
  Overload overload;
  if (signature.result != Term::Void) overload.result = type_of(signature.result, instance);
  for (const Term term : signature.parameters)
    overload.parameters.push_back(type_of(term, instance));
  return overload;
}

const Overload* find(const std::vector<Overload>& overloads, const std::vector<DType>& parameters) {
  for (const Overload& overload : overloads) {
    if (overload.parameters == parameters) return &overload;
  }
  return nullptr;
}

void expand(const Signature& signature, std::vector<Overload>& overloads) {
  const Mask shuffle_lanes = signature.result == Term::Shuffled ? kShuffleLanes : mask(1);
  for (const Scalar scalar : kScalars) {
    if (!signature.family->has(scalar)) continue;
    for (const int lanes : kLanes) {
      for (const int other : kLanes) {
        if ((signature.family->lanes & mask(lanes)) == 0 || (shuffle_lanes & mask(other)) == 0)
          continue;
        Overload overload = instantiate(signature, {{scalar, lanes}, other});
        // For scalars, two signatures may say the same.
        if (lanes > 1 || find(overloads, overload.parameters) == nullptr) {
          overloads.push_back(std::move(overload));
        }
      }
    }
  }
}

struct Expansion {
  std::once_flag once;
  std::vector<Signature> signatures;
  std::vector<Overload> overloads;
};

const Expansion& expansion_of(const Builtin& builtin) {
  static std::vector<Expansion> expansions(builtins().size());
  Expansion& expansion = expansions[&builtin - builtins().data()];
  std::call_once(expansion.once, [&] {
    expansion.signatures = parse_signatures(builtin.signatures);
    for (const Signature& signature : expansion.signatures) expand(signature, expansion.overloads);
  });
  return expansion;
}

/// Fits the arguments of one call to one signature.
class Matcher {
 public:
  Matcher(const Builtin& builtin, const Signature& signature,
          std::span<const ArgumentType> arguments, Scalar real)
      : signature_(signature),
        family_(*signature.family),
        arguments_(arguments),
        real_(real),
        atomic_(builtin.effect == BuiltinEffect::Atomic) {}

  struct Match {
    Instance instance;
    int cost;
  };

  [[nodiscard]] std::optional<Match> match() const {
    Instance instance{{Int64}};
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
      const bool own_lanes = signature_.parameters[i] == Term::ShuffleIndices;
      int& lanes = own_lanes ? instance.shuffle_lanes : instance.member.lanes;
      lanes = std::max(lanes, arguments_[i].dtype.lanes);
    }
    for (const Scalar scalar : candidates()) {
      instance.member.scalar = scalar;
      if (!family_.has(scalar)) continue;
      if (const auto cost = cost_of(instance)) return Match{instance, *cost};
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] bool shares_element(std::size_t i) const {
    return signature_.parameters[i] == Term::Member || signature_.parameters[i] == Term::Element;
  }

  // Promotion is not associative. NumPy's answer comes from taking floats first and weak ones last.
  [[nodiscard]] std::optional<ScalarType> promoted() const {
    std::optional<ScalarType> result;
    for (const int round : {0, 1, 2}) {
      for (std::size_t i = 0; i < arguments_.size(); ++i) {
        const ScalarType type{arguments_[i].dtype.scalar, arguments_[i].weak};
        const int turn = type.weak ? 2 : static_cast<int>(!is_float(type.scalar));
        if (turn != round || !shares_element(i)) continue;
        result = result ? promote(*result, type, real_) : type;
      }
    }
    return result;
  }

  [[nodiscard]] bool has_sized(Scalar scalar) const {
    return std::any_of(arguments_.begin(), arguments_.end(), [&](const ArgumentType& argument) {
      return !argument.weak && argument.dtype.scalar == scalar;
    });
  }

  // The element types to try, the best first.
  [[nodiscard]] std::vector<Scalar> candidates() const {
    if (atomic_) return {arguments_[0].dtype.scalar};
    const auto type = promoted();
    if (!type) return {Int64};
    // The top bit of True is clear, so `any(True)` would be false.
    if (type->scalar == Bool && family_.name == "masktype") return {};
    if (family_.scalars == mask(Float32) && !has_sized(Float64)) return {Float32};

    const bool wants_float = is_float(type->scalar) || (family_.scalars & kIntegers) == 0;
    if (type->weak) {
      // The later ones serve `mul24(i, j)`, and `select(0.0, 1.0, mask)` with a mask of ints.
      if (wants_float) return {real_, Float32, Float64};
      return {Int64, UInt64, Int32, UInt32, Int16, Int8};
    }
    if (wants_float) return {promote(*type, {Float32}, real_).scalar};
    if (family_.has(type->scalar)) return {type->scalar};
    std::vector<Scalar> wider;
    for (const Scalar scalar : kScalars) {
      if (is_integer(scalar) && promote(*type, {scalar}, real_).scalar == scalar)
        wider.push_back(scalar);
    }
    return wider;
  }

  // Spreading a scalar costs more than any number of conversions.
  [[nodiscard]] std::optional<int> cost_of(Instance instance) const {
    constexpr int kSpreadCost = 8;
    int cost = 0;
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
      const Term term = signature_.parameters[i];
      const DType from = arguments_[i].dtype;
      const DType to = type_of(term, instance);
      if (from == to) continue;
      if (from.lanes > 1 || (is_float(from.scalar) && !is_float(to.scalar))) return std::nullopt;
      // A vector selects by its top bits, so a scalar condition must not be spread.
      if (to.lanes > 1 && (term == Term::Signed || term == Term::Unsigned)) return std::nullopt;
      cost += to.lanes > 1 ? kSpreadCost : 1;
    }
    return cost;
  }

  const Signature& signature_;
  const Family& family_;
  std::span<const ArgumentType> arguments_;
  Scalar real_;
  bool atomic_;
};

}  // namespace

const std::vector<Overload>& overloads_of(const Builtin& builtin) {
  return expansion_of(builtin).overloads;
}

const Overload* match_overload(const Builtin& builtin, std::span<const ArgumentType> arguments,
                               Scalar real) {
  const Expansion& expansion = expansion_of(builtin);
  const Overload* best = nullptr;
  int best_cost = 0;
  for (const Signature& signature : expansion.signatures) {
    if (signature.parameters.size() != arguments.size()) continue;
    const auto match = Matcher(builtin, signature, arguments, real).match();
    if (!match || (best != nullptr && match->cost >= best_cost)) continue;
    // There is none for a number of lanes that the family lacks.
    if (const Overload* overload =
            find(expansion.overloads, instantiate(signature, match->instance).parameters)) {
      best = overload;
      best_cost = match->cost;
    }
  }
  return best;
}

}  // namespace clyth::ir
