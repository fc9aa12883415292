-- The types that the cases use, and what the server itself says about a case.
CREATE EXTENSION citext;
CREATE EXTENSION btree_gist;

CREATE ROLE reader LOGIN;
ALTER DEFAULT PRIVILEGES GRANT USAGE ON SCHEMAS TO reader;
ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO reader;

-- Not every server has ICU.
SELECT $$CREATE COLLATION any_case (provider = icu, locale = 'und-u-ks-level2', deterministic = false)$$
FROM pg_collation WHERE collname = 'und-x-icu' \gexec
CREATE TYPE letter AS ENUM ('a', 'A', 'b', 'c', 'ab', 'Absent', '7', '0');
CREATE TYPE other_letter AS ENUM ('b', 'a', 'c', 'd', 'AB');
CREATE TYPE pair AS (n numeric, t text);
CREATE TYPE same_pair AS (m numeric, s text);
CREATE DOMAIN quantity AS bigint;
CREATE DOMAIN small_quantity AS quantity CHECK (VALUE < 100);
CREATE DOMAIN price AS numeric(6, 1);
CREATE DOMAIN code AS varchar(4);
CREATE DOMAIN padded_code AS char(4);
CREATE DOMAIN required_text AS text NOT NULL;
CREATE DOMAIN email AS citext;
CREATE DOMAIN grade AS letter;
CREATE DOMAIN token AS uuid;
CREATE DOMAIN moment AS timestamptz;
CREATE DOMAIN amounts AS numeric[];
CREATE DOMAIN span AS numrange;
CREATE DOMAIN couple AS pair;

-- What becomes of a statement, which is then rolled back.
CREATE FUNCTION outcome_of(statements text) RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE statements;
    RAISE USING ERRCODE = 'T0000';
EXCEPTION
    WHEN SQLSTATE 'T0000' THEN RETURN 'valid';
    WHEN foreign_key_violation OR numeric_value_out_of_range THEN RETURN 'violated';
    WHEN OTHERS THEN RETURN 'refused';
END $$;

-- How many rows a validation rejects, each tried alone; null if the columns can have no key.  A
-- parent with no unique index on `columns` is copied into a table that has one.
CREATE FUNCTION rejected_rows(child regclass, parent regclass, columns text, key_format text)
RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    scan text := (SELECT CASE relkind WHEN 'r' THEN 'ONLY %s' ELSE '%s' END FROM pg_class WHERE oid = child);
    one record;
    rejected bigint := 0;
BEGIN
    EXECUTE format('CREATE UNLOGGED TABLE one_row AS TABLE %s WITH NO DATA', child);
    IF outcome_of('ALTER TABLE one_row ADD ' || format(key_format, parent)) = 'refused' THEN
        EXECUTE format('CREATE UNLOGGED TABLE parents AS TABLE %1$s WITH NO DATA;
                        CREATE UNIQUE INDEX ON parents (%2$s);
                        INSERT INTO parents TABLE %1$s ON CONFLICT DO NOTHING', parent, columns);
        parent := 'parents';
    END IF;
    EXECUTE format('ALTER TABLE one_row ADD CONSTRAINT tried %s; ALTER TABLE one_row DROP CONSTRAINT tried',
                   format(key_format, parent));
    -- VALIDATE CONSTRAINT would not do: PostgreSQL 18 there lets a period pass that only overlaps.
    FOR one IN EXECUTE format('SELECT (whole.*)::text AS fields, count(*) FROM %s AS whole GROUP BY 1',
                              format(scan, child)) LOOP
        CASE outcome_of(format('INSERT INTO one_row SELECT (%L::one_row).*;
                                ALTER TABLE one_row ADD %s', one.fields, format(key_format, parent)))
            WHEN 'violated' THEN rejected := rejected + one.count;
            WHEN 'valid' THEN NULL;
        END CASE;
    END LOOP;
    RAISE USING ERRCODE = 'T0000';
EXCEPTION
    WHEN SQLSTATE 'T0000' THEN RETURN rejected;
    WHEN datatype_mismatch OR collation_mismatch OR undefined_function OR invalid_foreign_key THEN RETURN NULL;
END $$;

CREATE VIEW sample_relations AS
SELECT c.oid, relname, relkind FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
WHERE c.oid >= 16384 AND nspname NOT IN ('public', 'spind_internal', 'pg_toast');

-- Every row and all that is declared, a line for each.
CREATE FUNCTION state() RETURNS SETOF text LANGUAGE plpgsql AS $$
DECLARE
    name regclass;
BEGIN
    FOR name IN SELECT oid FROM sample_relations WHERE relkind = 'r' LOOP
        RETURN QUERY EXECUTE format('SELECT concat(%L, whole.*) COLLATE "default" FROM ONLY %s AS whole',
                                    format('row of %s: ', name), name);
    END LOOP;
    RETURN QUERY
    SELECT concat_ws(' ', kind, r.oid::regclass, fact) COLLATE "default" FROM sample_relations r, LATERAL (
        SELECT 'relation', obj_description(r.oid, 'pg_class')
        UNION ALL
        SELECT 'column', concat_ws(' ', attname, format_type(atttypid, atttypmod), attcollation::regcollation,
                                   attnotnull, attidentity, attgenerated, pg_get_expr(adbin, adrelid))
        FROM pg_attribute LEFT JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
        WHERE attrelid = r.oid AND attnum > 0 AND NOT attisdropped AND relkind IN ('r', 'p')
        UNION ALL
        SELECT CASE WHEN indisvalid THEN 'index' ELSE 'invalid index' END, pg_get_indexdef(r.oid)
        FROM pg_index WHERE indexrelid = r.oid
        UNION ALL
        SELECT 'constraint', concat_ws(' ', conname, pg_get_constraintdef(oid), obj_description(oid, 'pg_constraint'))
        FROM pg_constraint WHERE conrelid = r.oid AND contype <> 'n' AND (contype <> 'f' OR conparentid = 0)
    ) AS facts (kind, fact);
END $$;

-- The user's tables, indexes and sequences, with each table that they are part of.
CREATE FUNCTION lockable(OUT id oid, OUT name text, OUT kind text, OUT whole text)
RETURNS SETOF record LANGUAGE plpgsql AS $$
BEGIN
    RETURN QUERY
    SELECT r.oid, r.oid::regclass::text, CASE lower(relkind) WHEN 'i' THEN 'index' WHEN 's' THEN 'sequence' ELSE 'table' END,
           (SELECT quote_ident(relname) FROM pg_class WHERE oid = above) COLLATE "default"
    FROM sample_relations r LEFT JOIN pg_index ON indexrelid = r.oid, coalesce(indrelid, r.oid) AS own,
    LATERAL (SELECT own UNION SELECT pg_partition_ancestors(own)) AS tables (above)
    WHERE relname NOT LIKE 'spind\_saved\_%';
END $$;

CREATE UNLOGGED TABLE seen_locks (relation oid, mode text);
CREATE PROCEDURE note_locks() LANGUAGE sql
AS 'INSERT INTO seen_locks SELECT relation, mode FROM pg_locks WHERE pid = pg_backend_pid()';
