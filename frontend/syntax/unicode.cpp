#include "frontend/syntax/unicode.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <utility>

#include "ir/utf8.hpp"

namespace clyth::ast {
namespace {

struct Range {
  char32_t first, last;
};
struct CombiningClass {
  char32_t first, last;
  int value;
};
struct Decomposition {
  char32_t first, last;
  std::array<char32_t, 4> parts;  // Of `first`, padded with zeros. Along the run, parts[0] grows.
};
struct Composition {
  char32_t base, mark, composed;
};

// The rows are flat lists of numbers.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wmissing-braces"
#include "frontend/syntax/unicode_tables.inc"
#pragma GCC diagnostic pop

// Hangul syllables are laid out by their leading consonant, vowel and optional tail.
constexpr char32_t kFirstSyllable = 0xAC00;
constexpr char32_t kFirstLead = 0x1100;
constexpr char32_t kFirstVowel = 0x1161;
constexpr char32_t kNoTail = 0x11A7;
constexpr char32_t kLeads = 19;
constexpr char32_t kVowels = 21;
constexpr char32_t kTails = 28;

template <class Row, std::size_t N>
const Row* find_run(const std::array<Row, N>& table, char32_t c) {
  const auto row =
      std::partition_point(table.begin(), table.end(), [c](const Row& r) { return r.last < c; });
  return row != table.end() && row->first <= c ? &*row : nullptr;
}

int combining_class(char32_t c) {
  const CombiningClass* row = find_run(kCombiningClasses, c);
  return row == nullptr ? 0 : row->value;
}

std::u32string decompose(std::string_view name) {
  std::u32string out;
  while (!name.empty()) {
    const ir::Utf8Char c = ir::first_char(name);
    name.remove_prefix(c.size);
    if (const Decomposition* row = find_run(kDecompositions, c.code)) {
      out.push_back(row->parts[0] + (c.code - row->first));
      for (std::size_t i = 1; i < row->parts.size() && row->parts[i] != 0; ++i) {
        out.push_back(row->parts[i]);
      }
    } else {
      out.push_back(c.code);
    }
  }
  return out;
}

void order_marks(std::u32string& text) {
  const auto is_base = [](char32_t c) { return combining_class(c) == 0; };
  for (auto first = text.begin(); first != text.end();) {
    first = std::find_if_not(first, text.end(), is_base);
    const auto last = std::find_if(first, text.end(), is_base);
    std::stable_sort(first, last, [](char32_t a, char32_t b) {
      return combining_class(a) < combining_class(b);
    });
    first = last;
  }
}

std::optional<char32_t> compose(char32_t base, char32_t mark) {
  if (base - kFirstLead < kLeads && mark - kFirstVowel < kVowels) {
    return kFirstSyllable + ((base - kFirstLead) * kVowels + mark - kFirstVowel) * kTails;
  }
  const char32_t syllable = base - kFirstSyllable;
  if (syllable < kLeads * kVowels * kTails && syllable % kTails == 0 && mark > kNoTail &&
      mark < kNoTail + kTails) {
    return base + mark - kNoTail;
  }
  const auto* row = std::partition_point(
      kCompositions.begin(), kCompositions.end(),
      [&](const Composition& r) { return std::pair(r.base, r.mark) < std::pair(base, mark); });
  if (row == kCompositions.end() || row->base != base || row->mark != mark) return std::nullopt;
  return row->composed;
}

}  // namespace

bool can_start_name(char32_t c) { return find_run(kNameStarts, c) != nullptr; }
bool can_continue_name(char32_t c) { return find_run(kNameParts, c) != nullptr; }
bool is_printable(char32_t c) { return find_run(kPrintable, c) != nullptr; }

std::string normalize_name(std::string_view name) {
  std::u32string parts = decompose(name);
  order_marks(parts);

  std::u32string composed;
  std::size_t base = 0;
  for (const char32_t c : parts) {
    // A mark reaches its base only past marks of a lower class.
    const bool reaches =
        !composed.empty() &&
        (base + 1 == composed.size() || combining_class(composed.back()) < combining_class(c));
    if (const auto joined = reaches ? compose(composed[base], c) : std::nullopt) {
      composed[base] = *joined;
      continue;
    }
    if (combining_class(c) == 0) base = composed.size();
    composed.push_back(c);
  }

  std::string out;
  for (const char32_t c : composed) ir::append_utf8(out, c);
  return out;
}

std::optional<char32_t> character_named(std::string_view name) {
  std::string key = ";";
  for (const char c : name) key += c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  key += '=';
  const std::size_t at = kCharacterNames.find(key);
  if (at == std::string_view::npos) return std::nullopt;
  const std::string_view digits = kCharacterNames.substr(at + key.size());
  std::uint32_t code = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), code);
  return code;
}

}  // namespace clyth::ast
