#include "pg/store/table_store.h"

#include "pg/session.h"

extern "C" {
#include "access/xact.h"
#include "access/xlog.h"
#include "catalog/pg_extension.h"
#include "commands/sequence.h"
#include "common/hashfn.h"
#include "storage/lmgr.h"
#include "utils/fmgrprotos.h"
#include "utils/snapmgr.h"
}

namespace spind::pg {

void renew_snapshot() {
  guarded([] {
    PopActiveSnapshot();
    PushCopiedSnapshot(GetTransactionSnapshot());
  });
}

void TableStore::close() {
  for (StoredTable* table :
       {&runs_.table(), &scopes_.table(), &results_.table(), &skipped_.table(), &evidence_.table(),
        &unresolved_.table(), &ids_.table(), &decisions_.table(), &counts_.table()}) {
    table->close();
  }
  see_own_writes();
}

std::int64_t TableStore::next_value(const char* sequence) {
  const Oid relid = extension_.relation(sequence);
  return guarded([&] { return nextval_internal(relid, false); });
}

std::int64_t TableStore::last_value(const char* sequence) {
  const Oid relid = extension_.relation(sequence);
  std::int64_t last = 0;
  as_role(extension_.owner, [&] {
    guarded([&] {
      LOCAL_FCINFO(call, 1);
      InitFunctionCallInfoData(*call, nullptr, 1, InvalidOid, nullptr, nullptr);
      call->args[0] = {ObjectIdGetDatum(relid), false};
      const Datum value = pg_sequence_last_value(call);
      last = call->isnull ? 0 : DatumGetInt64(value);
    });
  });
  return last;
}

void TableStore::move_past(const char* sequence, std::int64_t value) {
  // No real dump comes near this, and a damaged one must not use the sequence up.
  if (value > PG_INT64_MAX / 2) {
    SPIND_ERROR(errcode(ERRCODE_NUMERIC_VALUE_OUT_OF_RANGE),
                errmsg("a number in a dump of spind is out of range"));
  }
  if (value <= last_value(sequence)) return;
  const Oid relid = extension_.relation(sequence);
  as_role(extension_.owner, [&] {
    guarded(
        [&] { DirectFunctionCall2(setval_oid, ObjectIdGetDatum(relid), Int64GetDatum(value)); });
  });
}

std::string TableStore::why_read_only() const {
  if (guarded(RecoveryInProgress)) return "the server is a standby";
  return XactReadOnly ? "the transaction is read-only" : "";
}

uint32 TableStore::lock_for(const std::string& label, Oid role) {
  return hash_combine(hash_bytes(reinterpret_cast<const unsigned char*>(label.data()),
                                 static_cast<int>(label.size())),
                      role);
}

bool TableStore::is_held_by_another(uint32 lock) const {
  LOCKTAG tag;
  SET_LOCKTAG_OBJECT(tag, MyDatabaseId, extension_.relation("runs"), lock, 0);
  return guarded([&] {
    if (LockAcquire(&tag, ShareLock, false, true) == LOCKACQUIRE_NOT_AVAIL) return true;
    LockRelease(&tag, ShareLock, false);
    return false;
  });
}

// Unlike an advisory lock, this cannot be taken by a user who wants to stall somebody's runs.
void TableStore::lock_label(const std::string& label, Oid role) {
  guarded([&] { LockDatabaseObject(ExtensionRelationId, extension_.id, 0, AccessShareLock); });
  const Oid runs = extension_.relation("runs");
  guarded([&] { LockDatabaseObject(runs, lock_for(label, role), 0, ExclusiveLock); });
  renew_snapshot();
  if (!IsolationUsesXactSnapshot()) return;

  // A transaction that keeps one snapshot cannot replace rows that were stored after it began.
  const auto current_run = [&] {
    model::RunId current = 0;
    for (const model::Run& run : runs_.find({"label", label})) {
      if (run.is_current && run.role == role) current = run.run_id;
    }
    return current;
  };
  guarded([] { PushCopiedSnapshot(GetLatestSnapshot()); });
  const model::RunId latest = current_run();
  guarded(PopActiveSnapshot);
  if (latest == current_run()) return;
  SPIND_ERROR(errcode(ERRCODE_T_R_SERIALIZATION_FAILURE),
              errmsg("could not serialize access due to a concurrent run with the same label"),
              errhint("Retry the transaction, or use another label."));
}

}  // namespace spind::pg
