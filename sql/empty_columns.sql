-- include_empty only adds results, even where those exceed the budget.
SET client_min_messages = warning;
CREATE SCHEMA vacant;
SET search_path = vacant, public;
CREATE TABLE customers (id int PRIMARY KEY);
INSERT INTO customers SELECT generate_series(1, 100);
CREATE TABLE orders AS SELECT id AS customer_id, id % 7 + 1 AS size FROM customers, generate_series(1, 2);
CREATE TABLE drafts (customer_id int, a int, b int, c int);

CREATE VIEW found AS
SELECT to_jsonb(s) - 'run_id' AS what FROM spind_fk_suggestions s WHERE label = 'vacant'
UNION ALL SELECT to_jsonb(i) - 'run_id' FROM spind_inds i WHERE label = 'vacant' AND total > 0;
SELECT count(*) FROM spind_discover('vacant');
CREATE TEMP TABLE without AS TABLE found;
PREPARE compare AS SELECT count(*), count(found.*) AS now, count(without.*) AS before
FROM found FULL JOIN without USING (what);

SELECT count(*) FROM spind_discover('vacant', include_empty => true);
EXECUTE compare;

-- The columns with values fit this budget, so only the empty ones are cut.
SET spind.result_budget = 10;
RESET client_min_messages;
SELECT dep_columns, ref_table FROM spind_discover('vacant', include_empty => true) WHERE total = 0;
SET client_min_messages = warning;
EXECUTE compare;
SELECT complete_arity FROM spind_runs WHERE label = 'vacant' AND is_current;

-- Nor do they count where those do not fit.
SET spind.result_budget = 1;
SELECT count(*) FROM spind_discover('vacant');
TRUNCATE without;
INSERT INTO without TABLE found;
SELECT dep_columns, ref_table FROM spind_discover('vacant', include_empty => true) WHERE total = 0;
EXECUTE compare;

SET spind.candidate_limit = 10;
SELECT count(*) FROM spind_discover('vacant', search => 'all', include_empty => true);

DROP SCHEMA vacant CASCADE;
DELETE FROM spind_runs;
