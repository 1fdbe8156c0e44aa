#include "runtime/faults.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "runtime/calls.hpp"
#include "runtime/pool.hpp"

namespace clyth::runtime {
namespace {

/// Lives as long as the calling thread. Unlike a thread id, it is never reused.
const std::shared_ptr<const void>& this_thread() {
  thread_local const std::shared_ptr<const void> token = std::make_shared<char>();
  return token;
}

bool same_thread(const Check& a, const Check& b) { return a.thread.lock() == b.thread.lock(); }

bool faulted(const Check& check) {
  return check.is_read && (check.fault.site != 0 || check.status < 0);
}
bool settled(const Check& check) {
  return (check.is_read && !faulted(check)) || (check.is_announced && check.thread.expired());
}

}  // namespace

bool Check::is_callers() const {
  const auto owner = thread.lock();
  return owner == nullptr || owner == this_thread();
}

bool Check::is_own() const { return thread.lock() == this_thread(); }

std::shared_ptr<Check> FaultLedger::open(std::shared_ptr<const Variant> variant, bool has_record) {
  auto opened = std::make_shared<Check>();
  opened->thread = this_thread();
  opened->serial = next_serial();
  if (!has_record) return opened;
  const std::size_t size = fault_bytes(variant->sites);
  opened->variant = std::move(variant);
  opened->more.resize((size - sizeof(FaultRecord)) / sizeof(std::int64_t));
  if (opened->more.empty()) {
    const std::lock_guard lock(mutex_);
    if (!pool_.empty()) {
      opened->record = std::move(pool_.back());
      pool_.pop_back();
      return opened;
    }
  }
  std::vector<std::byte> zeros(size);
  cl_int status = CL_SUCCESS;
  with_room([&] {
    opened->record = Handle<cl_mem>::adopt(clCreateBuffer(
        context_, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, size, zeros.data(), &status));
    return status;
  });
  check(status, "allocate a kernel's error record");
  return opened;
}

void FaultLedger::add(std::shared_ptr<Check> check) {
  const std::lock_guard lock(mutex_);
  pending_.push_back(std::move(check));
  size_ = pending_.size();
}

template <class Predicate>
void FaultLedger::forget(Predicate predicate) {
  std::erase_if(pending_, [&](const auto& check) { return settled(*check) || predicate(*check); });
  size_ = pending_.size();
}

void FaultLedger::raise(const Filter& covers, const std::shared_ptr<Check>& last, bool announces) {
  Checks checks = wait_for(covers);
  if (last && std::ranges::find(checks, last) == checks.end()) checks.push_back(last);

  const std::lock_guard lock(mutex_);
  read_records(checks);
  // Another thread may have announced one meanwhile.
  const auto found = std::ranges::find_if(
      checks, [&](const auto& c) { return faulted(*c) && (c == last || covers(*c)); });
  if (found == checks.end()) return forget([](const Check&) { return false; });

  Check& first = **found;
  const FaultRecord fault = first.fault;
  const cl_int status = first.status;
  const bool is_kept = announces && !first.is_callers();
  first.is_announced = is_kept;
  if (!is_kept) std::tie(first.fault, first.status) = std::pair(FaultRecord{}, CL_COMPLETE);
  forget([&](Check& c) {
    if (!faulted(c) || !same_thread(c, first) || !covers(c)) return false;
    c.is_announced = is_kept;
    return !is_kept;
  });
  if (status < 0) throw_status(status, "complete a kernel's launch");
  throw make_kernel_error(*first.variant, fault, first.dimensions, first.more);
}

void FaultLedger::compact(const Filter& covers) {
  const Checks checks = wait_for(covers);
  const std::lock_guard lock(mutex_);
  read_records(checks);
  std::vector<const Check*> kept;
  forget([&](const Check& c) {
    if (!faulted(c) || !covers(c)) return false;
    const auto hides = [&](const Check* k) {
      return same_thread(*k, c) && k->is_announced == c.is_announced;
    };
    if (std::ranges::any_of(kept, hides)) return true;
    kept.push_back(&c);
    return false;
  });
}

void FaultLedger::bequeath(const Stream* stream) {
  // Released after the lock, since an heir's destructor comes back here.
  std::vector<std::shared_ptr<Stream>> heirs;
  const std::lock_guard lock(mutex_);
  for (const auto& check : pending_) {
    if (check->stream != stream || !heirs.emplace_back(check->heir.lock())) continue;
    check->stream = heirs.back().get();
    check->position = 0;
  }
}

void FaultLedger::abandon(const Stream* stream) {
  const std::lock_guard lock(mutex_);
  forget([&](const Check& check) { return check.stream == stream; });
}

FaultLedger::Checks FaultLedger::wait_for(const Filter& covers) {
  Checks checks;
  {
    const std::lock_guard lock(mutex_);
    for (const auto& check : pending_) {
      if (covers(*check)) checks.push_back(check);
    }
  }
  for (const auto& check : checks) {
    cl_event event = check->event.get();
    clWaitForEvents(1, &event);
  }
  return checks;
}

void FaultLedger::read_records(const Checks& checks) {
  for (const auto& c : checks) {
    if (c->is_read) continue;
    // Neither clFinish nor a blocking read has to report an earlier command's failure.
    c->status = query<cl_int>(clGetEventInfo, c->event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS);
    if (c->status < 0) c->record = {};
    c->is_read = !c->record;
  }
  if (std::ranges::all_of(checks, [](const auto& c) { return c->is_read; })) return;

  cl_int status = CL_SUCCESS;
  if (!reader_) {
    reader_ = Handle<cl_command_queue>::adopt(clCreateCommandQueue(context_, device_, 0, &status));
    check(status, "create a command queue");
  }
  for (const auto& c : checks) {
    if (!c->record || status != CL_SUCCESS) continue;
    status = clEnqueueReadBuffer(reader_.get(), c->record.get(), CL_FALSE, 0, sizeof c->fault,
                                 &c->fault, 0, nullptr, nullptr);
    if (c->more.empty() || status != CL_SUCCESS) continue;
    status =
        clEnqueueReadBuffer(reader_.get(), c->record.get(), CL_FALSE, sizeof c->fault,
                            std::span(c->more).size_bytes(), c->more.data(), 0, nullptr, nullptr);
  }
  // Even after a failure, the reads that did start must end before their memory can go.
  const cl_int finished = clFinish(reader_.get());
  check(status != CL_SUCCESS ? status : finished, "read a kernel's error record");

  for (const auto& c : checks) {
    Handle<cl_mem> record = std::move(c->record);
    c->is_read = true;
    if (record && c->fault.site == 0 && c->more.empty()) pool_.push_back(std::move(record));
  }
}

}  // namespace clyth::runtime
