#include "client/services/cron.h"

namespace spind::client {
namespace {

// The steps that a superuser has yet to take before this role can schedule in other databases.
constexpr char kMissingSteps[] = R"(
    SELECT CASE WHEN e.oid IS NULL THEN 'CREATE EXTENSION pg_cron;' END,
           CASE WHEN (has_schema_privilege(to_regnamespace('cron'), 'USAGE') OR rolsuper) IS NOT TRUE
                THEN format('GRANT USAGE ON SCHEMA cron TO %I;', rolname) END,
           CASE WHEN NOT rolsuper AND NOT EXISTS (
                    SELECT FROM pg_proc WHERE pronamespace = to_regnamespace('cron')
                       AND proname = 'schedule_in_database' AND has_function_privilege(oid, 'EXECUTE'))
                THEN format('GRANT EXECUTE ON FUNCTION cron.schedule_in_database TO %I;', rolname) END
    FROM pg_roles LEFT JOIN pg_extension e ON extname = 'pg_cron' WHERE rolname = current_user)";

void require_steps(Connection& home, bool to_schedule) {
  const Result missing = home.query(kMissingSteps);
  const std::string steps =
      join({missing.text(0, 0), missing.text(0, 1), to_schedule ? missing.text(0, 2) : ""}, " ");
  if (steps.empty()) return;
  throw Failure{
      missing.is_null(0, 0) ? "permission denied to use pg_cron"
                            : R"(extension "pg_cron" has not been created)",
      subst(R"(As a superuser, run this in database "%s": %s)", home.database_name(), steps)};
}

}  // namespace

Cron::Cron(Connection& connection, std::string schema)
    : connection_(connection), schema_(std::move(schema)) {
  const Result home = connection.query(
      "SELECT nullif(database, current_database()) FROM spind_internal.cron_settings()");
  if (home.is_null(0, 0)) return;
  try {
    home_.emplace(&connection, home.value().c_str());
  } catch (const Failure& failure) {
    throw Failure{
        subst(R"(could not connect to database "%s", where pg_cron keeps its jobs)", home.value()),
        "", failure.message};
  }
}

void Cron::schedule(const std::string& arguments, const Parameters& parameters) {
  if (!home_) {
    connection_.query(subst("SELECT %s.spind_schedule(%s)", schema_, arguments), parameters);
    return;
  }
  const Result job = connection_.query(
      subst("SELECT *, current_database() FROM spind_internal.job_for(%s)", arguments), parameters);
  require_steps(*home_, true);
  home_->query("SELECT cron.schedule_in_database($1::text, $2::text, $3::text, $4::text)",
               {job.text(0, 0), job.text(0, 1), job.text(0, 2), job.text(0, 3)});
}

void Cron::unschedule(const std::string& label) {
  if (!home_) {
    connection_.query(subst("SELECT %s.spind_unschedule($1::text)", schema_), {label});
    return;
  }
  const Result name = connection_.query("SELECT spind_internal.job_name($1::text)", {label});
  require_steps(*home_, false);
  const Result removed = home_->query(
      "SELECT cron.unschedule(jobid) FROM cron.job WHERE jobname = $1 AND username = current_user",
      {name.value()});
  if (removed.rows() > 0) return;
  throw Failure{subst(R"(you have no run scheduled under label "%s")", label),
                R"("spind schedule" lists the scheduled runs.)"};
}

Result Cron::schedules() {
  Parameter jobs;
  if (home_) {
    require_steps(*home_, false);
    const std::string query = connection_.query("SELECT spind_internal.jobs_query()").value();
    jobs = home_->query(subst("SELECT coalesce(jsonb_agg(job), '[]') FROM (%s) AS job", query))
               .value();
  }
  return connection_.query(
      "SELECT * FROM spind_internal.list_schedules($1::jsonb) WHERE database = current_database()",
      {jobs}, nullptr, {{"DateStyle", "ISO"}, {"TimeZone", "UTC"}});
}

}  // namespace spind::client
