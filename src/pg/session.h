// Runs an action under other settings or as another role.  After an error the transaction's abort
// restores both, as it does for the server's own maintenance commands.
#pragma once

#include <initializer_list>

#include "pg/guard.h"

extern "C" {
#include "storage/latch.h"
#include "utils/guc.h"
#include "utils/wait_event.h"
}

namespace spind::pg {

struct Setting {
  const char* name;
  const char* value;
};

inline constexpr Setting kSafeSearchPath{"search_path", "pg_catalog, pg_temp"};

// Also undoes any setting that the action changes.
template <typename Action>
void with_settings(std::initializer_list<Setting> settings, Action action) {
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

// Returns early when the process is woken, and throws if that was to stop it.
inline void nap(long milliseconds) {
  guarded([&] {
    WaitLatch(MyLatch, WL_LATCH_SET | WL_TIMEOUT | WL_EXIT_ON_PM_DEATH, milliseconds,
              PG_WAIT_EXTENSION);
    ResetLatch(MyLatch);
    CHECK_FOR_INTERRUPTS();
  });
}

}  // namespace spind::pg
