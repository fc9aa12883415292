-- What still needs attention: the closing notice, spind_explain(id), and the export's "lost".
SET client_min_messages = warning;
DROP EXTENSION spind;
CREATE EXTENSION spind;
CREATE SCHEMA attention;
SET search_path = attention, public;
\set SHOW_CONTEXT never
\pset format unaligned
\pset tuples_only on

CREATE TABLE customers (id int PRIMARY KEY);
CREATE TABLE tickets (id int PRIMARY KEY);
INSERT INTO customers SELECT generate_series(1001, 1100);
INSERT INTO tickets SELECT generate_series(901, 1200);
CREATE TABLE orders AS SELECT id AS customer_id FROM customers, generate_series(1, 2);
CREATE TABLE visits AS TABLE orders;
CREATE TABLE calls AS TABLE orders;
CREATE TABLE notes AS SELECT 1001 AS about UNION ALL SELECT 7;
RESET client_min_messages;
SELECT count(*) > 0 FROM spind_discover();
SELECT id AS orders FROM spind_fk_suggestions WHERE dep_table = 'orders' \gset
SELECT id AS visits FROM spind_fk_suggestions WHERE dep_table = 'visits' \gset

-- An id is explained as its columns are.
SELECT id = :orders, verdict, parent, orphan_rows FROM spind_explain(:orders);
SELECT ARRAY(SELECT e FROM spind_explain(:orders) e) = ARRAY(SELECT e FROM spind_explain('orders', '{customer_id}') e);
-- One that no run ranked is counted now.
SELECT spind_declare('notes', '{about}', 'customers') AS notes \gset
SELECT verdict, parent, score, orphan_rows, reasons FROM spind_explain(:notes);
SELECT spind_retract(:notes);
SELECT * FROM spind_explain(99);
SELECT * FROM spind_explain(NULL::bigint);

-- The notice leaves out what is rejected or enforced.
SELECT spind_reject(:visits);
SELECT verdict, reasons[1] ~ 'rejected' FROM spind_explain(:visits) WHERE id = :visits;
SELECT count(*) > 0 FROM spind_discover();
ALTER TABLE calls ADD FOREIGN KEY (customer_id) REFERENCES customers;
SELECT count(*) > 0 FROM spind_discover();
SELECT dep_table FROM spind_fk_suggestions;

-- A relationship keeps its suggestion, however many orphans it gains.
CREATE VIEW exported AS
SELECT * FROM json_to_recordset(spind_export('json')::json -> 'relationships')
     AS listed (dep_table text, ref_table text, orphan_rows bigint)
ORDER BY 1;
TABLE exported;
INSERT INTO orders SELECT generate_series(5001, 5100);
INSERT INTO visits SELECT generate_series(5001, 5100);
SELECT count(*) > 0 FROM spind_discover();
SELECT count(*) FROM spind_fk_suggestions;
TABLE exported;
-- It stays until it is settled.
SELECT spind_reject(:orders);
TABLE exported;
SELECT spind_accept(:orders);
TABLE exported;

SET client_min_messages = warning;
DROP SCHEMA attention CASCADE;
DELETE FROM spind_runs;
