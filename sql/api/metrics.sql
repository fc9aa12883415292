-- What an alert needs.  src/core/app/metrics.h says who gets which figures.

CREATE OR REPLACE FUNCTION spind_internal.list_metrics()
RETURNS TABLE (name text, help text, keys text[], texts text[], value bigint)
LANGUAGE c STABLE ROWS 20 AS 'MODULE_PATHNAME', 'spind_list_metrics';
COMMENT ON FUNCTION spind_internal.list_metrics IS 'what spind_metrics shows';

CREATE OR REPLACE VIEW @extschema@.spind_metrics WITH (security_invoker) AS
SELECT name, pg_catalog.jsonb_object(keys, texts) AS labels, value, help FROM spind_internal.list_metrics();
COMMENT ON VIEW @extschema@.spind_metrics IS 'counts and ages for each label and role; pg_monitor sees those of all roles';

CREATE OR REPLACE FUNCTION spind_internal.baselines() RETURNS TABLE (id bigint, baseline bigint, is_first boolean)
LANGUAGE c STABLE AS 'MODULE_PATHNAME', 'spind_list_baselines';
COMMENT ON FUNCTION spind_internal.baselines IS 'the orphans of each relationship that are no growth';
