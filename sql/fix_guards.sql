-- A repair does what was shown, and no more.
SET client_min_messages = warning;
DROP EXTENSION spind;
CREATE EXTENSION spind;
CREATE SCHEMA guards;
SET search_path = guards, public;
\set SHOW_CONTEXT never
\pset format unaligned
\pset tuples_only on

CREATE TABLE script (step int, sql text);
CREATE PROCEDURE print(id bigint, strategy text) LANGUAGE sql AS
$$ TRUNCATE script; INSERT INTO script SELECT step, sql FROM spind_fix_sql(id, strategy) $$;
\set run '\\set ECHO none \\\\ SELECT sql FROM script ORDER BY step \\gexec \\set ECHO all'

-- Twenty of the invoices have no client.
CREATE TABLE clients AS SELECT generate_series(1, 100) AS id;
CREATE TABLE invoices AS
SELECT i + 5000 AS id, CASE WHEN i <= 20 THEN 900 + i ELSE i % 100 + 1 END AS client_id FROM generate_series(1, 500) i;
ALTER TABLE clients ADD PRIMARY KEY (id);
ALTER TABLE invoices ADD PRIMARY KEY (id), ALTER client_id SET NOT NULL;
SELECT count(*) > 0 FROM spind_discover('guards');
SELECT id FROM spind_fk_suggestions WHERE dep_table = 'invoices' \gset
CREATE VIEW state AS
SELECT (SELECT count(client_id) FROM invoices), status, orphan_rows FROM spind_fk_suggestions WHERE dep_table = 'invoices';

-- The parent is being reloaded, after the script was printed or before.
CALL print(:id, 'set_null');
TRUNCATE clients;
:run
SELECT attnotnull FROM pg_attribute WHERE attrelid = 'invoices'::regclass AND attname = 'client_id';
CALL print(:id, 'delete');
TABLE state;
INSERT INTO clients SELECT generate_series(1, 100);

-- A script does not write to the saved rows of another.
CALL print(:id, 'delete');
UPDATE script SET sql = replace(sql, '_1_2_', '_1_1_');
:run

-- A policy must not hide the parents.
CREATE ROLE regress_spind_owner;
GRANT ALL ON SCHEMA guards TO regress_spind_owner;
GRANT SELECT ON clients, script TO regress_spind_owner;
ALTER TABLE invoices OWNER TO regress_spind_owner;
CALL print(:id, 'delete');
ALTER TABLE clients ENABLE ROW LEVEL SECURITY;
SET ROLE regress_spind_owner;
:run
RESET ROLE;
ALTER TABLE invoices OWNER TO CURRENT_USER;
DROP OWNED BY regress_spind_owner;
DROP ROLE regress_spind_owner;

-- A trigger may write down what happens, but not delete or change other rows.
CREATE TABLE notes AS SELECT 5001 AS about;
CREATE TABLE diary (entry text);
CREATE FUNCTION tidy() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO diary VALUES (old.id);
    DELETE FROM notes WHERE about = old.id;
    RETURN old;
END $$;
CREATE CONSTRAINT TRIGGER tidy AFTER DELETE ON invoices INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION tidy();
SELECT note FROM spind_fix_sql(:id, 'delete') WHERE step = 3;
CALL print(:id, 'delete');
:run
SELECT count(*) FROM notes;
TABLE state;
TRUNCATE notes;

-- Rows that refer to the orphans: by a likely, an accepted or a declared key, or in the same table.
CREATE TABLE lines AS SELECT id AS invoice_id FROM invoices, generate_series(1, 2);
SELECT count(*) FROM spind_fix_sql(:id, 'delete');
SELECT count(*) > 0 FROM spind_discover('guards');
SELECT count(*) FROM spind_fix_sql(:id, 'delete');
DELETE FROM lines WHERE invoice_id <= 5020;
CREATE TABLE stamps AS SELECT ARRAY[5002] AS papers;
SELECT spind_declare('stamps', '{papers[]}', 'invoices') > 0;
SELECT count(*) FROM spind_fix_sql(:id, 'delete');
TRUNCATE stamps;
ALTER TABLE invoices ADD replaces int REFERENCES invoices ON DELETE CASCADE;
UPDATE invoices SET replaces = 5003 WHERE id = 5400;
SELECT count(*) FROM spind_fix_sql(:id, 'delete');
UPDATE invoices SET replaces = NULL;

-- The script looks again when it runs.
CALL print(:id, 'delete');
INSERT INTO lines VALUES (5001);
:run
DELETE FROM lines WHERE invoice_id = 5001;

-- Once it has run, the status and the export are current, and the history is as it was.
:run
TABLE state;
SELECT count(*) FROM diary;
SELECT spind_export('sql') ~ '\n +ALTER TABLE guards.invoices VALIDATE';
SELECT orphan_rows FROM spind_history WHERE id = :id;

-- It can be run again, but all its runs together change no more than was shown.
:run
UPDATE invoices SET client_id = 999 WHERE id BETWEEN 5021 AND 5025;
DELETE FROM lines WHERE invoice_id <= 5025;
:run
SELECT count(*) FROM invoices;

-- New parents must not be orphans themselves.
CREATE TABLE regions (id int PRIMARY KEY);
ALTER TABLE clients ADD region_id int;
ALTER TABLE clients ALTER region_id SET DEFAULT 7;
SELECT spind_declare('clients', '{region_id}', 'regions') > 0;
SELECT orphan_rows FROM spind_recount(:id);
CALL print(:id, 'insert_parent');
:run
INSERT INTO regions VALUES (7);
:run
TABLE state;

-- A correction must not take away the parent that another key has.
CREATE TABLE logins (name text PRIMARY KEY);
CREATE TABLE badges (name text PRIMARY KEY);
CREATE TABLE people (name text);
INSERT INTO logins VALUES ('ada');
INSERT INTO badges VALUES ('Ada');
INSERT INTO people VALUES ('Ada');
SELECT spind_declare('people', '{name}', 'badges') > 0;
SELECT count(*) FROM spind_fix_sql(spind_declare('people', '{name}', 'logins'), 'correct');

-- Nor may it make two rows the same in a unique index.
CREATE TABLE grants (person int, login text, UNIQUE (person, login));
INSERT INTO grants VALUES (1, 'ada'), (1, 'Ada'), (2, 'Ada'), (3, 'ADA'), (3, 'Ada');
SELECT spind_declare('grants', '{login}', 'logins') AS id \gset
SELECT note FROM spind_fix_sql(:id, 'correct') WHERE step = 3;
CALL print(:id, 'correct');
:run
SELECT * FROM grants ORDER BY 1, 2;

-- A trigger may stamp a row, but must not alter another value, or hold the change back.
CREATE TABLE shops (id int PRIMARY KEY);
CREATE TABLE visits (id int PRIMARY KEY, shop_id int, clerk_id int, shop_name text, updated_at date);
INSERT INTO shops VALUES (1);
INSERT INTO visits VALUES (1, 1, 1, 'first'), (2, 7, 7, 'gone');
SELECT spind_declare('visits', '{shop_id}', 'shops') AS id \gset
CREATE FUNCTION meddle() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    CASE current_setting('meddle.by')
        WHEN 'forgetting' THEN new.shop_name := NULL;
        WHEN 'redirecting' THEN new.shop_id := 1;
        WHEN 'renumbering' THEN new.id := 99;
        WHEN 'emptying' THEN TRUNCATE diary; RETURN old;
        WHEN 'stamping' THEN new.updated_at := '2030-01-01';
        ELSE RETURN NULL;
    END CASE;
    RETURN new;
END $$;
CREATE TRIGGER meddle BEFORE UPDATE OR DELETE ON visits FOR EACH ROW EXECUTE FUNCTION meddle();
CREATE TRIGGER meddle BEFORE INSERT ON shops FOR EACH ROW EXECUTE FUNCTION meddle();
\set VERBOSITY terse
CALL print(:id, 'insert_parent');
SET meddle.by = 'renumbering';
:run
CALL print(:id, 'delete');
SET meddle.by = 'emptying';
:run
SET meddle.by = 'refusing';
:run
CALL print(:id, 'set_null');
:run
SET meddle.by = 'forgetting';
:run
SET meddle.by = 'redirecting';
:run
SET meddle.by = 'stamping';
:run
SELECT id, shop_id, shop_name, updated_at IS NOT NULL FROM visits ORDER BY id;
DROP FUNCTION meddle CASCADE;

-- A placeholder stays the default if its rows cannot be changed.
CREATE TABLE tills (shop_id int DEFAULT 0 CHECK (shop_id IS NOT NULL));
INSERT INTO tills DEFAULT VALUES;
TRUNCATE script;
INSERT INTO script SELECT step, sql FROM spind_ddl(spind_declare('tills', '{shop_id}', 'shops'), with_index => false)
WHERE sql !~ 'VALIDATE';
:run
INSERT INTO tills DEFAULT VALUES RETURNING shop_id;
\set VERBOSITY default

-- The other suggestions of a table are counted again too.
CREATE TABLE stores AS SELECT generate_series(1, 50) AS id;
CREATE TABLE goods AS SELECT generate_series(101, 150) AS id;
ALTER TABLE stores ADD PRIMARY KEY (id);
ALTER TABLE goods ADD PRIMARY KEY (id);
CREATE TABLE sales AS SELECT i AS store_id, i + 100 AS good_id FROM generate_series(1, 51) i, generate_series(1, 2);
SELECT count(*) > 0 FROM spind_discover(tables => '{stores, goods, sales}');
CREATE VIEW both_keys AS SELECT ref_table, orphan_rows, status FROM spind_fk_suggestions WHERE dep_table = 'sales' ORDER BY 1;
SELECT id FROM spind_fk_suggestions WHERE ref_table = 'stores' \gset
CALL print(:id, 'delete');
:run
TABLE both_keys;
\set ECHO none \\ SELECT sql FROM spind_undo_sql(:id) \gexec \set ECHO all
TABLE both_keys;

DROP SCHEMA guards CASCADE;
