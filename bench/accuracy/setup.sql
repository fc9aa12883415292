-- Reads the listed foreign keys of schema :name from standard input, and defines the variants
-- and the scoring.  Keys are held by OID and column number, which renaming leaves alone.
CREATE EXTENSION spind;

CREATE TEMP TABLE input (dep_table text, dep_columns text, ref_table text, ref_columns text,
                         non_null_rows bigint, orphan_rows bigint);
\copy input FROM pstdin WITH (HEADER)

CREATE FUNCTION pg_temp.table_of(schema text, name text) RETURNS regclass
RETURN format('%I.%I', schema, name)::regclass;

CREATE FUNCTION pg_temp.attnums(rel regclass, names text[]) RETURNS smallint[]
RETURN ARRAY(SELECT attnum FROM pg_attribute
             WHERE attrelid = rel AND attname = ANY (names) ORDER BY array_position(names, attname));

-- The same text for the same column pairs, in any order.
CREATE FUNCTION pg_temp.identity(dep regclass, dep_attnums smallint[],
                                 ref regclass, ref_attnums smallint[]) RETURNS text
RETURN format('%s %s %s', dep::oid, ref::oid,
              ARRAY(SELECT (d, r)::text FROM unnest(dep_attnums, ref_attnums) u(d, r) ORDER BY d));

CREATE TEMP TABLE listed AS
SELECT dep, ref, dep_names, ref_names, non_null_rows, orphan_rows,
       pg_temp.identity(dep, pg_temp.attnums(dep, dep_names), ref, pg_temp.attnums(ref, ref_names)),
       format('%s(%s) -> %s(%s)', dep_table, dep_columns, ref_table, ref_columns) AS title
FROM input, pg_temp.table_of(:'name', dep_table) dep, pg_temp.table_of(:'name', ref_table) ref,
     string_to_array(dep_columns, ',') dep_names, string_to_array(ref_columns, ',') ref_names;

CREATE TEMP VIEW corpus_tables AS
SELECT c.oid::regclass AS rel
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE n.nspname = :'name' AND c.relkind IN ('r', 'p') AND NOT c.relispartition;

-- The numbers come from a hash, so that neither order nor equal names give anything away.
CREATE PROCEDURE pg_temp.hide_names() LANGUAGE plpgsql AS $$
DECLARE
    statement text;
BEGIN
    FOREACH statement IN ARRAY
        ARRAY(SELECT format('ALTER TABLE %s RENAME %I TO c%s', rel, attname,
                            row_number() OVER (ORDER BY md5(rel || '.' || attname)))
              FROM corpus_tables JOIN pg_attribute ON attrelid = rel
              WHERE attnum > 0 AND NOT attisdropped)
        || ARRAY(SELECT format('ALTER TABLE %s RENAME TO t%s', rel,
                               row_number() OVER (ORDER BY md5(rel::text)))
                 FROM corpus_tables)
    LOOP
        EXECUTE statement;
    END LOOP;
END $$;

CREATE PROCEDURE pg_temp.drop_keys() LANGUAGE plpgsql AS $$
DECLARE
    statement text;
BEGIN
    FOR statement IN
        SELECT CASE WHEN conname IS NULL THEN format('DROP INDEX %s', indexrelid::regclass)
                    ELSE format('ALTER TABLE %s DROP CONSTRAINT %I', rel, conname) END
        FROM corpus_tables JOIN pg_index ON indrelid = rel AND indisunique
             LEFT JOIN pg_constraint ON conindid = indexrelid
    LOOP
        EXECUTE statement;
    END LOOP;
END $$;

-- Gives a share of each listed key's rows a new value each, in one of its columns.  Columns that
-- are themselves referenced are spared, since their children would lose far more than the share.
CREATE PROCEDURE pg_temp.inject_orphans(share float8) LANGUAGE plpgsql AS $$
DECLARE
    target record;
    key listed;
BEGIN
    FOR target IN
        SELECT DISTINCT ON (dep, name) * FROM (
            SELECT DISTINCT ON (identity) dep, name, ref, ref_name, typcategory = 'N' AS is_number
            FROM listed l, unnest(dep_names, ref_names) u(name, ref_name),
                 pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
            WHERE attrelid = dep AND attname = name AND typcategory IN ('N', 'S')
              AND NOT EXISTS (SELECT FROM listed o WHERE o.ref = l.dep AND name = ANY (o.ref_names))
            ORDER BY identity, (SELECT count(*) FROM listed o
                                WHERE o.dep = l.dep AND name = ANY (o.dep_names)), attnum DESC
        ) chosen ORDER BY dep, name, ref::text
    LOOP
        EXECUTE format(
            'UPDATE %1$s t SET %2$I = %3$s
             FROM (SELECT tableoid, ctid, count(*) OVER () AS rows,
                          row_number() OVER (ORDER BY md5(%2$L || r::text)) AS n
                   FROM %1$s r WHERE %2$I IS NOT NULL) s
             WHERE (t.tableoid, t.ctid) = (s.tableoid, s.ctid) AND n <= round(rows * $1)',
            target.dep, target.name,
            CASE WHEN target.is_number
                 THEN format('(SELECT greatest(max(%I), (SELECT max(%I) FROM %s)) FROM %s) + n',
                             target.name, target.ref_name, target.ref, target.dep)
                 ELSE 'chr(131072 + n::int)' END)  -- one character fits every column
        USING share;
    END LOOP;
    FOR key IN SELECT * FROM listed LOOP
        EXECUTE format(
            'UPDATE listed SET orphan_rows = (
                 SELECT count(*) FROM %1$s d WHERE (%2$s) IS NOT NULL
                 AND NOT EXISTS (SELECT FROM %3$s r WHERE (%4$s) = (%2$s)))
             WHERE identity = $1',
            key.dep, (SELECT string_agg(format('d.%I', c), ', ') FROM unnest(key.dep_names) c),
            key.ref, (SELECT string_agg(format('r.%I', c), ', ') FROM unnest(key.ref_names) c))
        USING key.identity;
    END LOOP;
END $$;

-- Counts: suggested, right; keys to find, found; high, right; low.
CREATE FUNCTION pg_temp.score(schema text, variant text, mistakes boolean,
                              OUT text, OUT text, OUT bigint, OUT bigint, OUT bigint, OUT bigint,
                              OUT bigint, OUT bigint, OUT bigint)
RETURNS SETOF record LANGUAGE plpgsql AS $$
DECLARE
    mistake text;
BEGIN
    PERFORM count(*) FROM spind_discover(schema, 0.9);
    CREATE TEMP TABLE outcome AS
    SELECT s.confidence, coalesce(s.confidence <> 'low', false) AS is_suggested,
           l.identity IS NOT NULL AS is_listed,
           coalesce(l.orphan_rows <= 0.1 * l.non_null_rows, false) AS is_wanted,
           coalesce(l.title, s.title) AS title
    FROM (SELECT confidence,
                 pg_temp.identity(dep, pg_temp.attnums(dep, dep_columns),
                                  ref, pg_temp.attnums(ref, ref_columns)),
                 format('%s%s -> %s%s', dep_table, dep_columns, ref_table, ref_columns) AS title
          FROM spind_fk_suggestions, pg_temp.table_of(dep_schema, dep_table) dep,
               pg_temp.table_of(ref_schema, ref_table) ref
          WHERE condition IS NULL) s
         FULL JOIN listed l USING (identity);
    FOR mistake IN
        SELECT CASE WHEN is_suggested THEN 'wrong, ' || confidence ELSE 'missed' END || ': ' || title
        FROM outcome
        WHERE mistakes AND CASE WHEN is_suggested THEN NOT is_listed ELSE is_wanted END ORDER BY 1
    LOOP
        RAISE INFO '%, %: %', schema, variant, mistake;
    END LOOP;
    RETURN QUERY
    SELECT schema, variant,
           count(*) FILTER (WHERE is_suggested), count(*) FILTER (WHERE is_suggested AND is_listed),
           count(*) FILTER (WHERE is_wanted), count(*) FILTER (WHERE is_wanted AND is_suggested),
           count(*) FILTER (WHERE confidence = 'high'),
           count(*) FILTER (WHERE confidence = 'high' AND is_listed),
           count(*) FILTER (WHERE confidence = 'low')
    FROM outcome;
END $$;
