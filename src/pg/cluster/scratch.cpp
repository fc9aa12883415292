#include "pg/cluster/scratch.h"

#include <chrono>

#include "pg/session.h"

extern "C" {
#include "storage/lock.h"
#include "storage/spin.h"

// Its header, libpq/libpq.h, would need those of Kerberos and OpenSSL.
bool pq_check_connection();
}

namespace spind::pg {
namespace {

// SQL's advisory locks are of kinds 1 and 2.
constexpr uint16 kLockKind = 0x7370;
constexpr long kAttachNapMilliseconds = 2;
constexpr long kHoldNapMilliseconds = 100;

LOCKTAG lock_for(Ticket ticket, dsm_handle handle) {
  LOCKTAG tag;
  SET_LOCKTAG_ADVISORY(tag, MyDatabaseId, static_cast<uint32>(ticket), handle, kLockKind);
  return tag;
}

[[noreturn]] void fail_out_of_turn() {
  SPIND_ERROR(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
              errmsg("a step of the run came out of turn"));
}

}  // namespace

struct Scratch::Shared {
  Ticket ticket;
  Oid role;
  dsm_handle files;
  Latch* holder;
  // The rest is guarded by this.
  slock_t mutex{};
  std::uint64_t next_step = 0;
  bool is_in_step = false;
  bool is_released = false;
  engine::Extent state{};
  std::optional<std::uint64_t> posted_in{};
  engine::Extent outbox{};

  // The action must not fail.
  template <typename Action>
  auto locked(Action action) {
    SpinLockAcquire(&mutex);
    const auto result = action();
    SpinLockRelease(&mutex);
    return result;
  }
};

Scratch::Scratch(Ticket ticket, const TempFiles& files) : ticket_(ticket), is_holder_(true) {
  guarded([&] {
    segment_ = dsm_create(sizeof(Shared), 0);
    shared_ =
        new (dsm_segment_address(segment_)) Shared{ticket, GetUserId(), files.handle(), MyLatch};
    SpinLockInit(&shared_->mutex);
    const LOCKTAG tag = lock_for(ticket, dsm_segment_handle(segment_));
    LockAcquire(&tag, ExclusiveLock, false, false);
  });
}

Scratch::Scratch(Ticket ticket, long milliseconds) : ticket_(ticket), is_holder_(false) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point deadline = Clock::now() + std::chrono::milliseconds(milliseconds);
  while (!guarded([&] { return try_to_attach(); })) {
    if (Clock::now() >= deadline) {
      SPIND_ERROR(errcode(ERRCODE_OBJECT_NOT_IN_PREREQUISITE_STATE),
                  errmsg("the session that holds the run's files has ended, or could not start"));
    }
    nap(kAttachNapMilliseconds);
  }
}

// Can raise errors.
bool Scratch::try_to_attach() {
  LockData* held = GetLockStatusData();
  for (int i = 0; i < held->nelements && segment_ == nullptr; ++i) {
    const LOCKTAG& tag = held->locks[i].locktag;
    const LOCKTAG wanted = lock_for(ticket_, tag.locktag_field3);
    if (std::memcmp(&tag, &wanted, sizeof tag) != 0) continue;
    dsm_segment* segment = dsm_attach(tag.locktag_field3);
    if (segment == nullptr) continue;
    auto* shared = static_cast<Shared*>(dsm_segment_address(segment));
    if (dsm_segment_map_length(segment) >= sizeof(Shared) && shared->ticket == ticket_ &&
        shared->role == GetUserId()) {
      segment_ = segment;
      shared_ = shared;
    } else {
      dsm_detach(segment);
    }
  }
  pfree(held->locks);
  pfree(held);
  return segment_ != nullptr;
}

void Scratch::close() {
  guarded([&] {
    const LOCKTAG tag = lock_for(ticket_, dsm_segment_handle(segment_));
    if (is_holder_) LockRelease(&tag, ExclusiveLock, false);
    dsm_detach(segment_);
  });
}

dsm_handle Scratch::files() const { return shared_->files; }

engine::Extent Scratch::begin_step(std::uint64_t step) {
  const bool is_due = shared_->locked(
      [&] { return shared_->next_step == step && !std::exchange(shared_->is_in_step, true); });
  if (!is_due) fail_out_of_turn();
  return shared_->state;
}

void Scratch::end_step(const engine::Extent& state) {
  shared_->locked([&] {
    shared_->state = state;
    shared_->is_in_step = false;
    return ++shared_->next_step;
  });
}

void Scratch::post(std::uint64_t step, const engine::Extent& outbox) {
  shared_->locked([&] {
    shared_->posted_in = step;
    return shared_->outbox = outbox;
  });
}

engine::Extent Scratch::outbox_of(std::uint64_t step) const {
  const auto [posted_in, outbox] =
      shared_->locked([&] { return std::pair(shared_->posted_in, shared_->outbox); });
  if (posted_in != step) fail_out_of_turn();
  return outbox;
}

void Scratch::release() {
  shared_->locked([&] { return shared_->is_released = true; });
  SetLatch(shared_->holder);
}

void Scratch::wait_for_release() const {
  while (!shared_->locked([&] { return shared_->is_released; })) {
    if (MyProcPort == nullptr || !guarded(pq_check_connection)) {
      SPIND_ERROR(errcode(ERRCODE_CONNECTION_FAILURE), errmsg("the run's coordinator has gone"));
    }
    nap(kHoldNapMilliseconds);
  }
}

}  // namespace spind::pg
