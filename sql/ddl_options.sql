-- The application goes on working: when a new key is checked, what it does on a delete, and what
-- its plan says will start to fail.
SET client_min_messages = warning;
DROP EXTENSION spind;
CREATE EXTENSION spind;
CREATE SCHEMA app;
SET search_path = app, public;
\set SHOW_CONTEXT never
\pset format unaligned
\pset tuples_only on

CREATE FUNCTION key(id bigint, on_delete text DEFAULT NULL, deferred boolean DEFAULT NULL) RETURNS text
LANGUAGE sql AS $$
    SELECT substring(sql FROM 'FOREIGN KEY [^;]*') FROM spind_ddl(id, on_delete, deferred) WHERE sql ~ 'FOREIGN KEY'
$$;
CREATE FUNCTION sentences(id bigint) RETURNS SETOF text LANGUAGE sql AS
$$ SELECT regexp_split_to_table(note, '(?<=\.) ') FROM spind_ddl(id) WHERE sql ~ 'FOREIGN KEY' $$;
\set run '\\set ECHO none \\\\ SELECT sql FROM spind_ddl(:id) \\gexec \\set ECHO all'

-- With no declared key to follow, the order of writes within a transaction stays free.
CREATE TABLE hosts (id int PRIMARY KEY);
CREATE TABLE probes (host_id int);
SELECT spind_declare('probes', '{host_id}', 'hosts') AS id \gset
SELECT key(:id), key(:id, deferred => false), key(:id, ' Set-Null'), key(:id, 'CASCADE', true);
SELECT count(*) FROM spind_ddl(:id, with_index => false) WHERE sql ~ 'INDEX';
:run
BEGIN;
INSERT INTO probes VALUES (1);
INSERT INTO hosts VALUES (1);
COMMIT;

-- Otherwise most keys decide, but never that it cascades.
CREATE TABLE disks (host_id int REFERENCES hosts ON DELETE CASCADE);
CREATE TABLE ports (host_id int REFERENCES hosts ON DELETE CASCADE);
CREATE TABLE alarms (host_id int NOT NULL DEFAULT 0);
SELECT spind_declare('alarms', '{host_id}', 'hosts') AS id \gset
SELECT key(:id);
SELECT sentences(:id);

-- Options that cannot hold are refused, not passed over.
SELECT key(:id, 'explode');
SELECT key(:id, 'set null');
SELECT key(spind_declare('probes', '{host_id}', 'hosts'), 'cascade');

-- Of a composite key, the tenant is not set to null.
CREATE TABLE racks (tenant int, id int, PRIMARY KEY (tenant, id));
CREATE TABLE slots (tenant int NOT NULL, rack_id int);
SELECT key(spind_declare('slots', '{tenant,rack_id}', 'racks'), 'set null');

-- Every key of a cycle is deferred, whether the others are declared or only known.
CREATE TABLE pages (id int PRIMARY KEY, draft_id int NOT NULL, parent_id int);
CREATE TABLE drafts (id int PRIMARY KEY, page_id int NOT NULL);
SELECT spind_declare('pages', '{draft_id}', 'drafts') AS id \gset
SELECT key(:id);
SELECT key(spind_declare('drafts', '{page_id}', 'pages')), key(:id);
SELECT key(spind_declare('pages', '{parent_id}', 'pages'));

-- A column that is about to overflow.
CREATE TABLE messages (id bigint PRIMARY KEY);
CREATE TABLE receipts (message_id int);
INSERT INTO messages VALUES (1000);
SELECT spind_declare('receipts', '{message_id}', 'messages') AS id \gset
SELECT count(*) FROM sentences(:id) said WHERE said ~ 'overflow';
INSERT INTO messages VALUES (2147483000);
SELECT said FROM sentences(:id) said WHERE said ~ 'overflow|Widen';

-- A null would switch off a unique rule, so such a placeholder gets a parent.
CREATE TABLE tags (id serial PRIMARY KEY);
CREATE TABLE samples (tube int, tag_id int NOT NULL DEFAULT -1, UNIQUE (tube, tag_id));
INSERT INTO samples VALUES (1), (2);
SELECT spind_declare('samples', '{tag_id}', 'tags') AS id \gset
SELECT note FROM spind_ddl(:id) WHERE sql ~ 'INSERT INTO app.tags';
SELECT note FROM spind_fix_sql(:id, 'set_null') WHERE sql ~ 'UPDATE';
:run
INSERT INTO samples VALUES (3);
INSERT INTO samples VALUES (3);
INSERT INTO tags DEFAULT VALUES RETURNING id;

-- While something writes placeholders, the constraint that would break it is not added.
CREATE TABLE jobs (host_id int);
INSERT INTO jobs VALUES (0);
SELECT spind_declare('jobs', '{host_id}', 'hosts') AS id \gset
CREATE TABLE script AS SELECT step, sql FROM spind_ddl(:id);
INSERT INTO jobs VALUES (0), (0);
\set ECHO none
SELECT sql FROM script ORDER BY step \gexec
\set ECHO all
INSERT INTO jobs VALUES (0);
SELECT host_id, count(*) FROM jobs GROUP BY 1;

-- History and audit tables.
CREATE SCHEMA past;
SET search_path = past, app, public;
CREATE TABLE contracts AS SELECT i AS id, 'holder ' || i AS holder FROM generate_series(1, 300) i;
ALTER TABLE contracts ADD PRIMARY KEY (id);
CREATE TABLE contract_history AS SELECT id AS contract_id, holder FROM contracts, generate_series(1, 2);
CREATE TABLE audit_log AS SELECT contract_id FROM contract_history;
CREATE TABLE payment_log AS TABLE audit_log;
CREATE TABLE login_log AS TABLE audit_log UNION ALL VALUES (999);
CREATE TABLE payments AS TABLE login_log;
CREATE TABLE tombstones AS TABLE audit_log;
CREATE FUNCTION bury() RETURNS trigger LANGUAGE plpgsql AS
$$ BEGIN INSERT INTO past.Tombstones VALUES (old.id); RETURN old; END $$;
CREATE TRIGGER bury AFTER DELETE ON contracts FOR EACH ROW EXECUTE FUNCTION bury();
SELECT count(*) > 0 FROM spind_discover('past');
SELECT dep_table, status, CASE status WHEN 'monitor_only' THEN reasons[cardinality(reasons)] END
FROM spind_fk_suggestions WHERE dep_columns = '{contract_id}' AND dep_schema = 'past' ORDER BY 1;
SELECT id FROM spind_fk_suggestions WHERE dep_table = 'login_log' \gset
SELECT note FROM spind_ddl(:id);
\set VERBOSITY sqlstate
SELECT count(*) FROM spind_fix_sql(:id, 'delete');
SELECT key(:id, 'no action');

-- The export runs only what is high or accepted.
CREATE SCHEMA guess;
CREATE TABLE guess.colours AS SELECT md5(i::text) AS code FROM generate_series(1, 12) i;
ALTER TABLE guess.colours ADD PRIMARY KEY (code);
CREATE TABLE guess.coats AS SELECT code AS colour_code FROM guess.colours, generate_series(1, 9);
CREATE TABLE guess.sizes AS SELECT i * 37 + i * i % 11 + 1000 AS id FROM generate_series(1, 40) i;
ALTER TABLE guess.sizes ADD PRIMARY KEY (id);
CREATE TABLE guess.hats AS SELECT id AS fit FROM guess.sizes, generate_series(1, 3) WHERE id % 4 = 0;
SELECT count(*) > 0 FROM spind_discover('guess');
CREATE VIEW exported AS
SELECT regexp_replace(line, '\d+: ', '') FROM regexp_split_to_table(spind_export('sql', 'guess'), '\n') line
WHERE line ~ 'confidence|Not run|VALIDATE';
TABLE exported;
SELECT spind_accept(id) FROM spind_fk_suggestions WHERE dep_table = 'hats';
TABLE exported;

-- Without REFERENCES the owner cannot add the key.
CREATE ROLE regress_spind_owner;
GRANT USAGE ON SCHEMA guess TO regress_spind_owner;
GRANT SELECT ON ALL TABLES IN SCHEMA guess TO regress_spind_owner;
ALTER TABLE guess.coats OWNER TO regress_spind_owner;
CREATE VIEW public.coats_status WITH (security_invoker) AS
SELECT status, CASE status WHEN 'blocked' THEN reasons[cardinality(reasons)] END
FROM spind_fk_suggestions WHERE dep_table = 'coats';
GRANT SELECT ON coats_status TO regress_spind_owner;
TABLE coats_status;
SET ROLE regress_spind_owner;
TABLE coats_status;
RESET ROLE;
GRANT REFERENCES (code) ON guess.colours TO regress_spind_owner;
SET ROLE regress_spind_owner;
TABLE coats_status;
RESET ROLE;
GRANT CREATE ON SCHEMA guess TO regress_spind_owner;
SET ROLE regress_spind_owner;
TABLE coats_status;
RESET ROLE;

DROP VIEW coats_status;
DROP SCHEMA app, past, guess CASCADE;
DROP ROLE regress_spind_owner;
