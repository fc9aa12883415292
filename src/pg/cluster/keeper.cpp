#include "pg/cluster/keeper.h"

#include <csignal>

#include "pg/guard.h"

extern "C" {
#include "access/xact.h"
#include "pgstat.h"
#include "tcop/tcopprot.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

PGDLLEXPORT void spind_keeper_main(Datum argument);
}

namespace spind::pg {
namespace {

// The packed commands follow it in its segment.
struct Orders {
  Oid database;
  Oid role;
  std::size_t size;
};

// Can raise errors.
BackgroundWorkerHandle* start_worker(dsm_segment* segment) {
  BackgroundWorker worker{};
  worker.bgw_flags = BGWORKER_SHMEM_ACCESS | BGWORKER_BACKEND_DATABASE_CONNECTION;
  worker.bgw_start_time = BgWorkerStart_ConsistentState;
  worker.bgw_restart_time = BGW_NEVER_RESTART;
  strlcpy(worker.bgw_library_name, "$libdir/spind", sizeof worker.bgw_library_name);
  strlcpy(worker.bgw_function_name, "spind_keeper_main", sizeof worker.bgw_function_name);
  strlcpy(worker.bgw_type, "spind keeper", sizeof worker.bgw_type);
  snprintf(worker.bgw_name, sizeof worker.bgw_name, "spind keeper for PID %d", MyProcPid);
  worker.bgw_main_arg = UInt32GetDatum(dsm_segment_handle(segment));
  worker.bgw_notify_pid = MyProcPid;

  // The handle must outlast the segment, also in an abort.
  MemoryContext outer = MemoryContextSwitchTo(TopTransactionContext);
  BackgroundWorkerHandle* handle = nullptr;
  const bool is_registered = RegisterDynamicBackgroundWorker(&worker, &handle);
  MemoryContextSwitchTo(outer);
  if (!is_registered) {
    ereport(ERROR, errcode(ERRCODE_CONFIGURATION_LIMIT_EXCEEDED),
            errmsg("could not start a background worker"),
            errdetail("A run over distributed tables needs one on the coordinator."),
            errhint("Try again, or raise \"max_worker_processes\"."));
  }
  const auto terminate = [](dsm_segment*, Datum held) {
    TerminateBackgroundWorker(reinterpret_cast<BackgroundWorkerHandle*>(DatumGetPointer(held)));
  };
  on_dsm_detach(segment, terminate, PointerGetDatum(handle));
  return handle;
}

}  // namespace

Keeper::Keeper(const std::vector<Command>& commands) {
  const engine::Bytes bytes = engine::packed(commands);
  guarded([&] {
    segment_ = dsm_create(sizeof(Orders) + bytes.size(), 0);
    auto* orders =
        new (dsm_segment_address(segment_)) Orders{MyDatabaseId, GetUserId(), bytes.size()};
    std::memcpy(static_cast<void*>(orders + 1), bytes.data(), bytes.size());
    worker_ = start_worker(segment_);
  });
}

void Keeper::join() {
  guarded([&] {
    WaitForBackgroundWorkerShutdown(worker_);
    dsm_detach(segment_);
    pfree(worker_);
  });
}

}  // namespace spind::pg

void spind_keeper_main(Datum argument) {
  using namespace spind::pg;  // NOLINT(google-build-using-namespace)
  pqsignal(SIGTERM, die);
  BackgroundWorkerUnblockSignals();
  dsm_segment* segment = dsm_attach(DatumGetUInt32(argument));
  if (segment == nullptr) return;  // the run has failed already
  const auto* orders = static_cast<const Orders*>(dsm_segment_address(segment));
  BackgroundWorkerInitializeConnectionByOid(orders->database, orders->role, 0);
  pgstat_report_activity(STATE_RUNNING, "spind keeper");
  StartTransactionCommand();
  PushActiveSnapshot(GetTransactionSnapshot());
  entry_point([&] {
    run_commands(spind::engine::unpacked<std::vector<Command>>(
        {reinterpret_cast<const std::byte*>(orders + 1), orders->size}));
  });
  PopActiveSnapshot();
  CommitTransactionCommand();
}
