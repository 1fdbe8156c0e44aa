// Where a kernel keeps what one launch leaves for the next.
#pragma once

#include <array>
#include <atomic>
#include <memory>

#include "clyth/compiler.hpp"

namespace clyth::driver {

/// A thread takes an item, has it to itself, and puts it back. So it holds no lock meanwhile, and
/// may block or launch the same kernel again.
class Shelf {
 public:
  struct Item {
    virtual ~Item() = default;
  };

  Shelf() = default;
  Shelf(const Shelf&) = delete;
  Shelf& operator=(const Shelf&) = delete;
  ~Shelf() {
    while (take()) {
    }
  }

  /// Null if there is none.
  std::unique_ptr<Item> take() {
    for (std::atomic<Item*>& place : places_) {
      if (Item* item = place.exchange(nullptr)) return std::unique_ptr<Item>(item);
    }
    return {};
  }

  /// Drops the item if there is no room.
  void put(std::unique_ptr<Item> item) {
    Item* const raw = item.release();
    for (std::atomic<Item*>& place : places_) {
      Item* vacant = nullptr;
      if (place.compare_exchange_strong(vacant, raw)) return;
    }
    item.reset(raw);
  }

 private:
  static constexpr std::size_t kPlaces = 8;
  std::array<std::atomic<Item*>, kPlaces> places_{};
};

Shelf& shelf_of(const KernelDefinition& kernel);

}  // namespace clyth::driver
