-- Reads the listed foreign keys of schema :name from standard input, and defines the variants.
-- Keys are held by OID and column number, which renaming leaves alone.
CREATE EXTENSION spind;
CREATE SCHEMA accuracy;
SET search_path = accuracy, public;

-- A reference that is real but not listed has no counts.
CREATE TABLE input (dep_table text, dep_columns text, ref_table text, ref_columns text,
                    non_null_rows bigint, orphan_rows bigint);
\copy input FROM pstdin

CREATE FUNCTION attnums(rel regclass, names text) RETURNS smallint[]
RETURN ARRAY(SELECT attnum FROM string_to_table(names, ',') WITH ORDINALITY u(name, n)
             JOIN pg_attribute ON attrelid = rel AND attname = name ORDER BY n);

CREATE FUNCTION names(rel regclass, attnums smallint[]) RETURNS text[]
RETURN ARRAY(SELECT attname FROM unnest(attnums) WITH ORDINALITY u(number, n)
             JOIN pg_attribute ON attrelid = rel AND attnum = number ORDER BY n);

CREATE FUNCTION name_of(rel regclass) RETURNS text
RETURN (SELECT relname FROM pg_class WHERE oid = rel);

CREATE FUNCTION list(alias text, rel regclass, attnums smallint[]) RETURNS text
RETURN (SELECT string_agg(format('%s.%I', alias, c), ', ') FROM unnest(names(rel, attnums)) c);

CREATE TABLE listed AS
SELECT row_number() OVER () AS id, dep, attnums(dep, dep_columns) AS dep_attnums,
       ref, attnums(ref, ref_columns) AS ref_attnums, non_null_rows, orphan_rows
FROM input, to_regclass(format('%I.%I', :'name', dep_table)) dep,
     to_regclass(format('%I.%I', :'name', ref_table)) ref;

CREATE TABLE corpus_tables AS
SELECT c.oid::regclass AS rel
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE n.nspname = :'name' AND c.relkind IN ('r', 'p') AND NOT c.relispartition;

CREATE VIEW corpus_columns AS
SELECT rel, attname FROM corpus_tables JOIN pg_attribute ON attrelid = rel
WHERE attnum > 0 AND NOT attisdropped;

-- The columns that had values before the rows were removed.
CREATE TABLE filled (rel regclass, attname name);

CREATE PROCEDURE run_all(statements text[]) LANGUAGE plpgsql AS $$
DECLARE
    statement text;
BEGIN
    FOREACH statement IN ARRAY statements LOOP
        EXECUTE statement;
    END LOOP;
END $$;

CREATE PROCEDURE published() LANGUAGE plpgsql AS 'BEGIN END';

-- The numbers come from a hash, so that neither order nor equal names give anything away.
CREATE PROCEDURE scrambled() LANGUAGE plpgsql AS $$
DECLARE
    statements text[] :=
        ARRAY(SELECT format('ALTER TABLE %s RENAME %I TO c%s', rel, attname,
                            row_number() OVER (ORDER BY md5(rel || '.' || attname)))
              FROM corpus_columns)
        || ARRAY(SELECT format('ALTER TABLE %s RENAME TO t%s', rel,
                               row_number() OVER (ORDER BY md5(rel::text)))
                 FROM corpus_tables);
BEGIN
    CALL run_all(statements);
END $$;

CREATE PROCEDURE keyless() LANGUAGE plpgsql AS $$
DECLARE
    statements text[] := ARRAY(
        SELECT CASE WHEN conname IS NULL THEN format('DROP INDEX %s', indexrelid::regclass)
                    ELSE format('ALTER TABLE %s DROP CONSTRAINT %I', rel, conname) END
        FROM corpus_tables JOIN pg_index ON indrelid = rel AND indisunique
             LEFT JOIN pg_constraint ON conindid = indexrelid);
BEGIN
    CALL run_all(statements);
END $$;

CREATE PROCEDURE rowless() LANGUAGE plpgsql AS $$
DECLARE
    statements text[] :=
        ARRAY(SELECT format('INSERT INTO filled SELECT %1$L, %2$L FROM %1$s
                             WHERE %2$I IS NOT NULL LIMIT 1', rel, attname) FROM corpus_columns)
        || ARRAY(SELECT format('TRUNCATE %s', rel) FROM corpus_tables);
BEGIN
    CALL run_all(statements);
END $$;

CREATE PROCEDURE recount() LANGUAGE plpgsql AS $$
DECLARE
    key listed;
BEGIN
    FOR key IN SELECT * FROM listed WHERE non_null_rows >= 10 LOOP
        EXECUTE format(
            'UPDATE listed SET orphan_rows = (
                 SELECT count(*) FROM %1$s d WHERE (%2$s) IS NOT NULL
                 AND NOT EXISTS (SELECT FROM %3$s r WHERE (%4$s) = (%2$s)))
             WHERE id = $1',
            key.dep, list('d', key.dep, key.dep_attnums),
            key.ref, list('r', key.ref, key.ref_attnums))
        USING key.id;
    END LOOP;
END $$;

-- Gives 5% of each listed key's rows a new value each, in one of its columns.  Columns that are
-- themselves referenced are spared, since their children would lose far more than that.
CREATE PROCEDURE orphaned() LANGUAGE plpgsql AS $$
DECLARE
    target record;
BEGIN
    FOR target IN
        SELECT DISTINCT ON (dep, name) * FROM (
            SELECT DISTINCT ON (id) dep, attname AS name, ref, typcategory, typname,
                   (names(ref, ARRAY[ref_attnum]))[1] AS ref_name
            FROM listed l, unnest(dep_attnums, ref_attnums) u(dep_attnum, ref_attnum),
                 pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
            WHERE attrelid = dep AND attnum = dep_attnum AND non_null_rows >= 10
              AND (typcategory IN ('N', 'S') OR typname = 'uuid')
              AND NOT EXISTS (SELECT FROM listed o
                              WHERE o.ref = l.dep AND attnum = ANY (o.ref_attnums))
            ORDER BY id, (SELECT count(*) FROM listed o
                          WHERE o.dep = l.dep AND attnum = ANY (o.dep_attnums)), attnum DESC
        ) chosen ORDER BY dep, name, ref::text
    LOOP
        BEGIN
            EXECUTE format(
                'UPDATE %1$s t SET %2$I = %3$s
                 FROM (SELECT tableoid, ctid, count(*) OVER () AS rows,
                              row_number() OVER (ORDER BY md5(%2$L || r::text)) AS n
                       FROM %1$s r WHERE %2$I IS NOT NULL) s
                 WHERE (t.tableoid, t.ctid) = (s.tableoid, s.ctid) AND s.n <= round(s.rows * 0.05)',
                target.dep, target.name,
                CASE WHEN target.typcategory = 'N'
                     THEN format('(SELECT greatest(max(%I), (SELECT max(%I) FROM %s)) FROM %s) + s.n',
                                 target.name, target.ref_name, target.ref, target.dep)
                     WHEN target.typname = 'uuid' THEN 'md5(s.n::text)::uuid'
                     ELSE 'chr(131072 + s.n::int)' END);  -- one character fits every column
        EXCEPTION WHEN numeric_value_out_of_range OR datatype_mismatch THEN
            -- The type has no room for a new value, or the parent's is of another kind.
        END;
    END LOOP;
    CALL recount();
END $$;

-- A source could declare a key only where it is flawless, and the model must not learn that from it.
-- So a third of the parents lose 3% of their rows, and of the integer children a quarter get a
-- placeholder in 30% of their rows, a quarter another integer type, and an eighth become text.
CREATE PROCEDURE neglected() LANGUAGE plpgsql AS $$
DECLARE
    statement text;
    statements text[] := ARRAY(
        SELECT format('DELETE FROM %s r WHERE md5(r::text) < ''08''', ref)
        FROM listed GROUP BY ref HAVING min(id) % 3 = 0);
BEGIN
    CALL run_all(statements);
    CALL recount();
    FOR statement IN
        SELECT CASE WHEN id % 4 = 0
                    THEN format('UPDATE %s r SET %I = %s WHERE md5(r::text) < ''4d''',
                                dep, attname, CASE WHEN id % 16 = 0 THEN -1 ELSE 0 END)
                    ELSE format('ALTER TABLE %s ALTER %I TYPE %s', dep, attname,
                                CASE WHEN id % 4 = 2 THEN 'text'
                                     WHEN atttypid = 'int8'::regtype THEN 'int4' ELSE 'int8' END) END
        FROM listed l JOIN pg_attribute ON attrelid = dep AND ARRAY[attnum] = dep_attnums
        WHERE atttypid = ANY ('{int2,int4,int8}'::regtype[]) AND id % 8 IN (0, 1, 2, 4, 5)
          AND NOT EXISTS (SELECT FROM listed o WHERE o.ref = l.dep AND attnum = ANY (o.ref_attnums))
        ORDER BY id
    LOOP
        BEGIN
            EXECUTE statement;
        EXCEPTION WHEN unique_violation OR numeric_value_out_of_range OR invalid_table_definition
                    OR invalid_text_representation OR datatype_mismatch THEN
            -- The column cannot take that flaw.
        END;
    END LOOP;
END $$;

CREATE PROCEDURE neglected_rowless() LANGUAGE plpgsql AS $$
BEGIN
    CALL neglected();
    CALL rowless();
END $$;

-- What scoring.py reads.
CREATE VIEW outcome AS
SELECT json_build_object(
    'keys', ARRAY(
        SELECT json_build_array(name_of(dep), names(dep, dep_attnums),
                                name_of(ref), names(ref, ref_attnums), non_null_rows, orphan_rows)
        FROM listed ORDER BY id),
    'filled', ARRAY(SELECT json_build_array(name_of(rel), attname) FROM filled),
    'suggestions', ARRAY(
        SELECT json_build_array(dep_table, dep_columns, ref_table, ref_columns, score,
                                condition IS NOT NULL, coverage IS NOT NULL)
        FROM spind_fk_suggestions));
