#include "pg/run/progress.h"

#include <array>

#include "core/app/scan/phase_clock.h"
#include "pg/compat.h"

extern "C" {
#include "catalog/pg_authid.h"
#include "funcapi.h"
#include "pgstat.h"
#include "utils/builtins.h"
#include "utils/timestamp.h"

PG_FUNCTION_INFO_V1(spind_live_runs);
}

namespace spind::pg {
namespace {

enum Slot : std::uint8_t {
  kTag = PGSTAT_NUM_PROGRESS_PARAM - 6,
  kStartedAt,
  kPhase,
  kArity,
  kDone,
  kTotal,
};
constexpr std::array<int, 6> kSlots{kTag, kStartedAt, kPhase, kArity, kDone, kTotal};

// A terminated backend leaves its slots to the next one, so the tag is tied to the backend's start.
int64 tag_of(TimestampTz backend_start) { return ~backend_start; }

bool may_see_details(const PgBackendStatus& backend) {
  return has_privs_of_role(GetUserId(), ROLE_PG_READ_ALL_STATS) ||
         has_privs_of_role(GetUserId(), backend.st_userid);
}

void list_run(const PgBackendStatus& backend, ReturnSetInfo& result) {
  const int64* slots = backend.st_progress_param;
  std::array<Datum, 6> values{Int32GetDatum(backend.st_procpid),
                              TimestampTzGetDatum(slots[kStartedAt]),
                              CStringGetTextDatum(app::kPhaseNames[slots[kPhase]]),
                              Int32GetDatum(static_cast<int32>(slots[kArity])),
                              Int64GetDatum(slots[kDone]),
                              Int64GetDatum(slots[kTotal])};
  const bool is_hidden = !may_see_details(backend);
  const bool is_uncounted = is_hidden || slots[kTotal] == 0;
  std::array<bool, 6> nulls{false,        is_hidden,   is_hidden, is_hidden || slots[kArity] == 0,
                            is_uncounted, is_uncounted};
  tuplestore_putvalues(result.setResult, result.setDesc, values.data(), nulls.data());
}

bool is_in_run(const PgBackendStatus& backend) {
  return backend.st_progress_param[kTag] == tag_of(backend.st_proc_start_timestamp) &&
         static_cast<std::size_t>(backend.st_progress_param[kPhase]) < app::kPhaseNames.size();
}

}  // namespace

Progress::Progress() : started_at_(GetCurrentTimestamp()) { count(0, 0); }

// This only stores a number, so it is safe in the middle of an error.
Progress::~Progress() { pgstat_progress_update_param(kTag, 0); }

void Progress::enter(engine::Phase phase, unsigned arity) {
  phase_ = phase;
  arity_ = arity;
  count(0, 0);
}

void Progress::count(std::uint64_t tasks_done, std::uint64_t tasks) const {
  const std::array<int64, kSlots.size()> values{
      tag_of(MyStartTimestamp),       started_at_,
      static_cast<int64>(phase_),     arity_,
      static_cast<int64>(tasks_done), static_cast<int64>(tasks)};
  pgstat_progress_update_multi_param(kSlots.size(), kSlots.data(), values.data());
}

}  // namespace spind::pg

Datum spind_live_runs(PG_FUNCTION_ARGS) {
  InitMaterializedSRF(fcinfo, 0);
  const int backends = pgstat_fetch_stat_numbackends();
  for (int index = 1; index <= backends; ++index) {
    const PgBackendStatus& backend = spind::pg::backend_status(index);
    if (spind::pg::is_in_run(backend)) {
      spind::pg::list_run(backend, *reinterpret_cast<ReturnSetInfo*>(fcinfo->resultinfo));
    }
  }
  return 0;
}
