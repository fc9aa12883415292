// The functions of sql/api/metrics.sql.
#include "core/app/metrics.h"

#include "core/app/growth.h"
#include "pg/api/call.h"
#include "pg/session.h"

extern "C" {
#include "datatype/timestamp.h"
}

namespace spind::pg {
namespace {

constexpr model::Time kUnixEpoch = (UNIX_EPOCH_JDATE - POSTGRES_EPOCH_JDATE) * USECS_PER_DAY;

// pg_cron shows a job only to its role and to superusers.  An attempt that never began has no time.
std::vector<app::Attempts> attempts_of_jobs(ServerHost& host) {
  std::vector<app::Attempts> all;
  as_role(host.extension.owner, [&] {
    host.database.query(
        "SELECT label, r.oid, failures, (extract(epoch FROM coalesce(started_at, now())) * "
        "1e6)::int8 "
        "FROM spind_internal.jobs() JOIN pg_roles r ON rolname = role "
        "WHERE database = current_database()",
        {}, [&](app::Row row) {
          app::Attempts& job = all.emplace_back();
          row.fill(job.label, job.role, job.failures, job.last_at);
          job.last_at += kUnixEpoch;
        });
  });
  return all;
}

}  // namespace

SPIND_FUNCTION(spind_list_metrics) {
  call.add_rows(app::metrics(call.host.core, attempts_of_jobs(call.host), kUnixEpoch));
}

SPIND_FUNCTION(spind_list_baselines) {
  app::Reader reader(call.host.core);
  for (const auto& each : app::baselines(reader)) call.add_row(each.second);
}

}  // namespace spind::pg
