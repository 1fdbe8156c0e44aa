// Each function has a plain form, and one for Clang that PoCL compiles far better: its `any` is a
// chain of branches, its `vload16` of bytes sixteen loads, and OpenCL C has no masked access.
#include "codegen/lanes/prelude.hpp"

#include <fmt/core.h>

#include <array>

namespace clyth::codegen::lanes {
namespace {

constexpr std::string_view kAny = R"(static bool {0}({1} mask) {{
#if __clang_major__ >= 14 && defined(__SSE2__)
  return __builtin_reduce_or(mask < 0);
#else
  return any(mask);
#endif
}}
)";

constexpr std::string_view kPeriodic =
    R"(// In PoCL 3.1, one large argument makes the results of the small ones wrong.
static float{2} {0}(float{2} x) {{
  union {{ float{2} all; float each[{2}]; }} lanes = {{x}};
  if (all(fabs(x) < 0x1p23f)) return {1}(x);
#pragma unroll 1
  for (int k = 0; k < {2}; k++) lanes.each[k] = {1}(lanes.each[k]);
  return lanes.all;
}}
)";

constexpr std::string_view kUnaligned = R"(#ifdef __clang__
  typedef {0} __attribute__((aligned(1))) unaligned;
  {1};
#else
  {2};
#endif
)";

// A processor's own prefetching stops at the end of each page.
constexpr std::string_view kPrefetch = R"(#if defined(__clang__) && defined(__SSE2__)
  __builtin_prefetch((const void*)((size_t)(p + at) + 2048));
#endif
)";

constexpr std::string_view kLaneLoop = R"(#if defined(__clang__) && defined(__AVX2__)
#pragma clang loop vectorize_width({}) unroll(disable)
#endif
)";

}  // namespace

std::string definition_of(std::string_view name) {
  std::array<std::string_view, 5> words;
  std::size_t start = kPrefix.size();
  for (std::string_view& word : words) {
    if (start < name.size()) word = name.substr(start, name.find('_', start) - start);
    start += word.size() + 1;
  }
  if (words[0] == "any") return fmt::format(kAny, name, words[1]);
  if (words[0] == "periodic") return fmt::format(kPeriodic, name, words[1], words[2]);

  const std::string_view access = words[0];
  const std::string_view space = words[1];
  const std::string_view index = words[2];
  const std::string_view scalar = words[3];
  const std::string_view lanes = words[4];
  const bool stores = access.starts_with("store");
  const bool is_apart = access.ends_with("apart");
  const bool has_mask = is_apart || access.ends_with("masked");
  const std::string vector = fmt::format("{}{}", scalar, lanes);
  const std::string qualifiers = fmt::format("{}{}", space, stores ? "" : " const");
  std::string text =
      fmt::format("static {} {}({} {}* p, {} at{}{}) {{\n", stores ? "void" : vector, name,
                  qualifiers, scalar, index, has_mask ? fmt::format(", int{} mask", lanes) : "",
                  stores ? fmt::format(", {} value", vector) : "");
  const auto through = [&](std::string_view type) {
    return fmt::format("{}*({} {}*)(p + at){}", stores ? "" : "return ", qualifiers, type,
                       stores ? " = value" : "");
  };
  if (access.ends_with("aligned")) return fmt::format("{}  {};\n}}\n", text, through(vector));
  if (access.ends_with("stream")) text += kPrefetch;
  if (!has_mask) {
    const std::string plain = stores ? fmt::format("vstore{}(value, 0, p + at)", lanes)
                                     : fmt::format("return vload{}(0, p + at)", lanes);
    return text + fmt::format(kUnaligned, vector, through("unaligned"), plain) + "}\n";
  }

  const auto spread = [&](std::string_view type, std::string_view array, std::string_view from) {
    text += fmt::format("  union {{ {0}{1} all; {0} each[{1}]; }} {2} = {{{3}}};\n", type, lanes,
                        array, from);
  };
  spread("int", "running", "mask");
  spread(scalar, "values", stores ? "value" : fmt::format("({})(0)", vector));
  if (is_apart) spread(index.substr(0, index.size() - lanes.size()), "indices", "at");
  // Two lanes may store to one element, so that loop cannot be a vector's.
  if (!(is_apart && stores)) text += fmt::format(kLaneLoop, lanes);
  const std::string_view element = is_apart ? "p[indices.each[k]]" : "p[(long)at + k]";
  text += fmt::format("  for (int k = 0; k < {}; k++) {{\n    ", lanes);
  return text + (stores
                     ? fmt::format("if (running.each[k]) {} = values.each[k];\n  }}\n}}\n", element)
                     : fmt::format("values.each[k] = running.each[k] ? {} : 0;\n  }}\n"
                                   "  return values.all;\n}}\n",
                                   element));
}

}  // namespace clyth::codegen::lanes
