// Device memory that has been dropped, kept for the next allocation of about the same size.
//
// A block goes back only to the queue that it came from. That queue orders all its uses, so the
// next owner's commands wait for the last one's, and the host never has to.
#pragma once

#include <cstddef>
#include <deque>
#include <mutex>

#include "clyth/device.hpp"

namespace clyth::runtime {

class Stream;

/// One for the process, since queues and contexts compete for the same memory. Thread-safe.
class Pool {
 public:
  static Pool& instance();
  /// The size of the block that serves a request: at most an eighth more.
  static std::size_t block_size(std::size_t size, const Device& device);

  /// Null if there is no such block, and then the pool has shrunk to make room for a new one.
  Handle<cl_mem> take(const Stream& stream, std::size_t size);
  void give(const Stream& stream, Handle<cl_mem> memory, std::size_t size);
  /// Frees the blocks of one stream, or of all, and returns their bytes.
  std::size_t release(const Stream* only = nullptr);
  std::size_t bytes();

 private:
  struct Block {
    const Stream* stream;
    Handle<cl_mem> memory;
    std::size_t size;
  };

  /// Frees the oldest blocks until `more` bytes would be within the pool's share of the device.
  void shrink(const Device& device, std::size_t more);

  std::mutex mutex_;
  std::deque<Block> blocks_;  ///< Oldest first.
  std::size_t bytes_ = 0;
};

/// Makes an OpenCL call, and if it fails for lack of memory, again with the pool emptied. Any
/// command can fail so, because a driver may put off allocating a buffer until it is first used.
template <class Call>
cl_int with_room(Call call) {
  const cl_int status = call();
  const bool full = status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY ||
                    status == CL_OUT_OF_RESOURCES;
  return full && Pool::instance().release() > 0 ? call() : status;
}

}  // namespace clyth::runtime
