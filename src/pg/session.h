// Runs an action under other settings or as another role.  After an error the transaction's abort
// restores both, as it does for the server's own maintenance commands.
#pragma once

#include <chrono>
#include <initializer_list>
#include <utility>

#include "core/app/settings.h"
#include "pg/guard.h"

extern "C" {
#include "storage/latch.h"
#include "utils/guc.h"
#include "utils/resowner.h"
#include "utils/wait_event.h"
}

namespace spind::pg {

using app::kSafeSearchPath;
using app::Setting;

// Also undoes any setting that the action changes.
template <typename Action, typename Settings = std::initializer_list<Setting>>
void with_settings(const Settings& settings, Action action) {
  const int level = NewGUCNestLevel();
  guarded([&] {
    for (const Setting& setting : settings) {
      set_config_option(setting.name, setting.value, PGC_SUSET, PGC_S_SESSION, GUC_ACTION_SAVE,
                        true, 0, false);
    }
  });
  action();
  guarded([&] { AtEOXact_GUC(false, level); });
}

// Code that runs within cannot change role, or leave anything behind in the session.
template <typename Action>
void as_role(Oid role, Action action) {
  Oid saved_role = InvalidOid;
  int saved_context = 0;
  GetUserIdAndSecContext(&saved_role, &saved_context);
  SetUserIdAndSecContext(
      role, saved_context | SECURITY_LOCAL_USERID_CHANGE | SECURITY_RESTRICTED_OPERATION);
  action();
  SetUserIdAndSecContext(saved_role, saved_context);
}

// The locks and files that the action takes belong to this resource owner.
template <typename Action>
void owned_by(ResourceOwner owner, Action action) {
  ResourceOwner outer = std::exchange(CurrentResourceOwner, owner);
  action();
  CurrentResourceOwner = outer;
}

// Releases the locks that the action takes, which the transaction would otherwise keep.
template <typename Action>
void with_passing_locks(Action action) {
  ResourceOwner owner =
      guarded([] { return ResourceOwnerCreate(CurTransactionResourceOwner, "spind locks"); });
  owned_by(owner, action);
  guarded([&] {
    for (const ResourceReleasePhase phase :
         {RESOURCE_RELEASE_BEFORE_LOCKS, RESOURCE_RELEASE_LOCKS, RESOURCE_RELEASE_AFTER_LOCKS}) {
      ResourceOwnerRelease(owner, phase, false, false);
    }
    ResourceOwnerDelete(owner);
  });
}

// Returns early when the process is woken, and throws if that was to stop it.
inline void nap(long milliseconds) {
  guarded([&] {
    WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH, milliseconds,
              PG_WAIT_EXTENSION);
    ResetLatch(MyLatch);
    CHECK_FOR_INTERRUPTS();
  });
}

inline void nap_until(std::chrono::steady_clock::time_point end) {
  using Clock = std::chrono::steady_clock;
  for (auto now = Clock::now(); now < end; now = Clock::now()) {
    nap(std::chrono::ceil<std::chrono::milliseconds>(end - now).count());
  }
}

}  // namespace spind::pg
