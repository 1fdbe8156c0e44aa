// Bounds on the compiler's own work, far above real use. Past them a program is refused quickly.
#pragma once

#include <cstddef>

namespace clyth::frontend {

/// Items in a compile-time tuple or list.
inline constexpr std::size_t kMostItems = 1 << 16;
/// Items in one value, those of its inner tuples and lists included.
inline constexpr std::size_t kMostNestedItems = 1 << 20;
/// Items in all the values that compiling one kernel has made and still holds.
inline constexpr std::size_t kMostHeldItems = 1 << 22;
/// The elements of compile-time arrays that count as one such item.
inline constexpr std::size_t kElementsPerItem = 8;
/// Axes of an array, as in NumPy.
inline constexpr int kMostAxes = 64;
/// Tuples, lists and closures inside one another.
inline constexpr int kMostValueDepth = 256;
/// Classes that one class derives from, directly or not.
inline constexpr std::size_t kMostAncestors = 128;
/// Iterations of one unrolled loop.
inline constexpr std::size_t kMostUnrolled = 1 << 12;
/// Times that a loop's body is checked while the types of its variables settle.
inline constexpr int kMostLooks = 32;
/// Expressions and statements evaluated for one kernel, or for one module-level name.
inline constexpr std::size_t kMostSteps = 1 << 22;
/// Statements generated for one kernel.
inline constexpr std::size_t kMostStatements = 1 << 18;
/// Specialized functions in one kernel.
inline constexpr std::size_t kMostSpecializations = 1 << 11;
/// Calls inside one another.
inline constexpr int kMostCalls = 128;
/// Expressions, statements and calls inside one another. It bounds the compiler's stack.
inline constexpr int kMostNesting = 1200;
/// Bytes in one private or local array.
inline constexpr std::size_t kMostArrayBytes = 1 << 24;

}  // namespace clyth::frontend
