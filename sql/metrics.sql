-- Who gets which figures.  test/scripts/alerts.sh has the alert, and test/t/schedule.pl failed jobs.
SET client_min_messages = error;
\pset format unaligned
\pset tuples_only on
DROP EXTENSION spind;
CREATE EXTENSION spind;
CREATE ROLE regress_spind_owner;
CREATE ROLE regress_spind_night;
CREATE ROLE regress_spind_clerk;
CREATE ROLE regress_spind_monitor IN ROLE pg_monitor;
CREATE SCHEMA watched AUTHORIZATION regress_spind_owner;
GRANT USAGE ON SCHEMA watched TO PUBLIC;
CREATE VIEW watched.figures WITH (security_invoker) AS
SELECT labels->>'label' AS label, labels->>'role' AS role,
       string_agg(concat_ws(' ', substr(name, 7), labels->>'kind',
                            CASE WHEN name ~ 'timestamp' AND abs(extract(epoch FROM now()) - value) < 3600
                                 THEN 'recent' ELSE value::text END), ', ' ORDER BY name, labels->>'kind')
FROM spind_metrics WHERE name !~ '_age_' GROUP BY 1, 2 ORDER BY 1, 2;
GRANT SELECT ON watched.figures TO PUBLIC;

SET ROLE regress_spind_owner;
CREATE TABLE watched.customers (id int PRIMARY KEY);
CREATE TABLE watched.products (id int PRIMARY KEY);
INSERT INTO watched.customers SELECT generate_series(1, 100);
INSERT INTO watched.products SELECT generate_series(1001, 1100);
CREATE TABLE watched.orders AS
SELECT i % 100 + 1 AS customer_id, i * 7 % 100 + 1001 AS product_id FROM generate_series(1, 200) i;
GRANT SELECT ON watched.customers, watched.products, watched.orders TO regress_spind_night;
GRANT SELECT ON watched.customers, watched.orders TO regress_spind_clerk;

-- Nothing has run.
TABLE watched.figures;

-- Two orphans of one relationship, and 60 of the other, which breaks.
SET ROLE regress_spind_night;
SELECT count(*) > 0 FROM spind_discover('watched');
SELECT count(spind_accept(id)) FROM spind_fk_suggestions;
SET ROLE regress_spind_owner;
DELETE FROM watched.customers WHERE id = 1;
DELETE FROM watched.products WHERE id <= 1030;
SET ROLE regress_spind_night;
SELECT count(*) FROM spind_check();
TABLE watched.figures;

-- The monitor gets the same, and nothing else.  The clerk gets one relationship.
SET ROLE regress_spind_monitor;
TABLE watched.figures;
SELECT DISTINCT jsonb_object_keys(labels) FROM spind_metrics ORDER BY 1;
SELECT (SELECT count(*) FROM spind_history), (SELECT count(*) FROM spind_internal.baselines()),
       (SELECT max(value) < 3600 FROM spind_metrics WHERE name ~ '_age_');
SET ROLE regress_spind_clerk;
TABLE watched.figures;

-- It can forgive growth for itself, but not for the runner.  The owner can for both.
CREATE TEMPORARY VIEW growth AS
SELECT labels->>'role', value FROM spind_metrics WHERE name = 'spind_orphan_growth_rows' ORDER BY 1;
GRANT SELECT ON growth TO PUBLIC;
BEGIN;
SELECT count(spind_accept(id)) FROM spind_fk_suggestions;
SELECT count(orphan_rows) FROM spind_check();
SET ROLE regress_spind_night;
TABLE growth;
SELECT count(*) FROM spind_check();
SET ROLE regress_spind_monitor;
TABLE growth;
SET ROLE regress_spind_night;
SELECT count(spind_retract(id)) FROM spind_fk_suggestions;
SET ROLE regress_spind_owner;
SELECT count(spind_accept(id)) FROM spind_fk_suggestions;
SET ROLE regress_spind_monitor;
TABLE growth;
ROLLBACK;
DROP VIEW growth;

-- A role that may see nothing sees no success.
RESET ROLE;
REVOKE SELECT ON watched.orders FROM regress_spind_clerk;
SET ROLE regress_spind_clerk;
TABLE watched.figures;

-- What the runner may no longer read is uncounted, and it does not get the old numbers.
RESET ROLE;
REVOKE SELECT ON watched.products FROM regress_spind_night;
SET ROLE regress_spind_night;
SELECT count(orphan_rows) FROM spind_check();
TABLE watched.figures;
SET ROLE regress_spind_monitor;
TABLE watched.figures;

-- A constraint ends the figures at once.
SET ROLE regress_spind_owner;
INSERT INTO watched.products SELECT generate_series(1001, 1030);
ALTER TABLE watched.orders ADD FOREIGN KEY (product_id) REFERENCES watched.products;
SET ROLE regress_spind_monitor;
TABLE watched.figures;

-- Labels beyond the hundredth share a series.
RESET ROLE;
CREATE SCHEMA bare;
SET spind.max_workers = 0;
SELECT count(*) FROM generate_series(1, 103) n, spind_discover('bare', label => 'z' || n);
SELECT count(*), count(*) FILTER (WHERE labels->>'label' = '') FROM spind_metrics WHERE name = 'spind_orphan_rows';

DROP SCHEMA watched, bare CASCADE;
DROP EXTENSION spind;
CREATE EXTENSION spind;
DROP ROLE regress_spind_owner, regress_spind_night, regress_spind_clerk, regress_spind_monitor;
