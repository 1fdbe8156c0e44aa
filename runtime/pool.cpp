#include "runtime/pool.hpp"

#include <algorithm>
#include <bit>

#include "runtime/stream.hpp"

namespace clyth::runtime {
namespace {

constexpr std::size_t kMostBlocks = 256;
/// The pool keeps at most one part in this many of a device's memory.
constexpr std::size_t kShare = 4;
constexpr std::size_t kSizesPerDoubling = 8;
constexpr std::size_t kSmallestStep = 256;

}  // namespace

Pool& Pool::instance() {
  // Never destroyed: buffers with static storage may be dropped while the process exits.
  static auto* const pool = new Pool;
  return *pool;
}

std::size_t Pool::block_size(std::size_t size, const Device& device) {
  if (size >= device.info().max_allocation) return size;
  const std::size_t step = std::max(std::bit_floor(size) / kSizesPerDoubling, kSmallestStep);
  return std::min<std::size_t>((size + step - 1) / step * step, device.info().max_allocation);
}

Handle<cl_mem> Pool::take(const Stream& stream, std::size_t size) {
  const std::lock_guard lock(mutex_);
  const auto found = std::find_if(blocks_.rbegin(), blocks_.rend(), [&](const Block& block) {
    return block.stream == &stream && block.size == size;
  });
  if (found == blocks_.rend()) {
    shrink(stream.device(), size);
    return {};
  }
  Handle<cl_mem> memory = std::move(found->memory);
  blocks_.erase(std::next(found).base());
  bytes_ -= size;
  return memory;
}

void Pool::give(const Stream& stream, Handle<cl_mem> memory, std::size_t size) {
  const std::lock_guard lock(mutex_);
  blocks_.push_back({&stream, std::move(memory), size});
  bytes_ += size;
  shrink(stream.device(), 0);
}

std::size_t Pool::release(const Stream* only) {
  const std::lock_guard lock(mutex_);
  const std::size_t before = bytes_;
  std::erase_if(blocks_, [&](const Block& block) {
    const bool goes = only == nullptr || block.stream == only;
    if (goes) bytes_ -= block.size;
    return goes;
  });
  return before - bytes_;
}

std::size_t Pool::bytes() {
  const std::lock_guard lock(mutex_);
  return bytes_;
}

void Pool::shrink(const Device& device, std::size_t more) {
  const std::size_t limit = device.info().memory / kShare;
  while (!blocks_.empty() && (blocks_.size() > kMostBlocks || bytes_ + more > limit)) {
    bytes_ -= blocks_.front().size;
    blocks_.pop_front();
  }
}

}  // namespace clyth::runtime
