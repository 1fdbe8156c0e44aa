#include "frontend/check/locals.hpp"

#include <algorithm>
#include <utility>

namespace clyth::frontend {

const Locals::Page* Locals::page(std::size_t index) const {
  return index < pages_.size() ? pages_[index].get() : nullptr;
}

const Binding& Locals::operator[](std::size_t slot) const {
  static const Binding unbound;
  const Page* found = page(slot / kPageSize);
  return found != nullptr ? (*found)[slot % kPageSize] : unbound;
}

Binding& Locals::operator[](std::size_t slot) {
  if (slot / kPageSize >= pages_.size()) pages_.resize(slot / kPageSize + 1);
  std::shared_ptr<Page>& own = pages_[slot / kPageSize];
  if (own.use_count() != 1) own = own ? std::make_shared<Page>(*own) : std::make_shared<Page>();
  return (*own)[slot % kPageSize];
}

void Locals::truncate(std::size_t size) {
  pages_.resize(std::min(pages_.size(), (size + kPageSize - 1) / kPageSize));

  for (std::size_t slot = size; slot % kPageSize != 0; ++slot) {
    const Binding& binding = std::as_const(*this)[slot];
    if (binding.state != Binding::State::Unbound || !binding.value.is(Kind::None))
      (*this)[slot] = {};
  }
}

std::vector<int> Locals::in_use() const {
  std::vector<int> slots;
  for (std::size_t index = 0; index < pages_.size(); ++index) {
    for (std::size_t i = 0; pages_[index] && i < kPageSize; ++i) {
      if ((*pages_[index])[i].state != Binding::State::Unbound)
        slots.push_back(static_cast<int>(index * kPageSize + i));
    }
  }
  return slots;
}

int Locals::first_difference(const Locals& other) const {
  for (std::size_t index = 0; index < std::max(pages_.size(), other.pages_.size()); ++index) {
    if (page(index) == other.page(index)) continue;
    for (std::size_t slot = index * kPageSize; slot < (index + 1) * kPageSize; ++slot) {
      const Binding& a = (*this)[slot];
      const Binding& b = other[slot];
      if (a.state != b.state || !identical(a.value, b.value)) return static_cast<int>(slot);
    }
  }
  return -1;
}

}  // namespace clyth::frontend
