
-- What the catalog says now.  Nothing here reads or locks a user's table, so the suggestions can
-- be listed while a migration holds its locks.  What is called once per suggestion is PL/pgSQL,
-- which keeps its plans.

CREATE FUNCTION spind_quoted_name(rel oid) RETURNS text
LANGUAGE sql STABLE STRICT SET search_path = pg_catalog, pg_temp
RETURN (SELECT format('%s.%I', relnamespace::regnamespace, relname) FROM pg_class WHERE oid = rel);
COMMENT ON FUNCTION spind_quoted_name(oid) IS 'internal: a relation''s name, qualified and quoted';

CREATE FUNCTION spind_quoted_list(names text[]) RETURNS text
LANGUAGE sql IMMUTABLE STRICT SET search_path = pg_catalog, pg_temp
RETURN (SELECT string_agg(quote_ident(name), ', ' ORDER BY place)
        FROM unnest(names) WITH ORDINALITY AS listed (name, place));
COMMENT ON FUNCTION spind_quoted_list(text[]) IS 'internal: names as a list in SQL';

CREATE FUNCTION spind_column_names(rel oid, attnums smallint[]) RETURNS text[]
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN (SELECT array_agg(a.attname::text ORDER BY array_position(attnums, a.attnum))
            FROM pg_attribute a
            WHERE a.attrelid = rel AND a.attnum = ANY (attnums) AND NOT a.attisdropped
            HAVING count(*) = cardinality(attnums));
END $$;
COMMENT ON FUNCTION spind_column_names(oid, smallint[]) IS
    'internal: the current names of columns; NULL when one of them has been dropped';

CREATE FUNCTION spind_column_numbers(rel oid, names text[]) RETURNS smallint[]
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp
SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN (SELECT array_agg(a.attnum ORDER BY array_position(names, a.attname::text))
            FROM pg_attribute a
            WHERE a.attrelid = rel AND a.attname::text = ANY (names)
              AND a.attnum > 0 AND NOT a.attisdropped
            HAVING count(*) = cardinality(names));
END $$;
COMMENT ON FUNCTION spind_column_numbers(oid, text[]) IS
    'internal: the numbers of columns; NULL when one of them is missing or repeated';

-- The order in which a relationship lists its pairs is that of the dependent table.
CREATE FUNCTION spind_in_table_order(attnums smallint[], dep_attnums smallint[]) RETURNS smallint[]
LANGUAGE plpgsql IMMUTABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF cardinality(attnums) = 1 THEN
        RETURN attnums;
    END IF;
    RETURN ARRAY(SELECT pair.attnum FROM unnest(attnums, dep_attnums) AS pair (attnum, dep_attnum)
                 ORDER BY pair.dep_attnum);
END $$;
COMMENT ON FUNCTION spind_in_table_order(smallint[], smallint[]) IS
    'internal: one side of a relationship, sorted by its dependent columns';

-- Unlike pg_partition_tree, this takes no locks.
CREATE FUNCTION spind_partition_tree(root oid) RETURNS SETOF pg_class
LANGUAGE plpgsql STABLE STRICT ROWS 5 SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN QUERY SELECT * FROM pg_class WHERE oid = root;
    IF (SELECT relkind = 'p' FROM pg_class WHERE oid = root) THEN
        RETURN QUERY SELECT node.*
                     FROM pg_inherits, @extschema@.spind_partition_tree(inhrelid) AS node
                     WHERE inhparent = root;
    END IF;
END $$;
COMMENT ON FUNCTION spind_partition_tree(oid) IS 'internal: a relation and all its partitions';

CREATE FUNCTION spind_has_heirs(rel oid) RETURNS boolean
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN EXISTS (SELECT FROM pg_inherits JOIN pg_class ON oid = inhrelid
                   WHERE inhparent = rel AND NOT relispartition);
END $$;
COMMENT ON FUNCTION spind_has_heirs(oid) IS 'internal: whether a table has inheritance children';

CREATE FUNCTION spind_scan_target(rel oid) RETURNS text
LANGUAGE sql STABLE STRICT SET search_path = pg_catalog, pg_temp
RETURN (SELECT CASE WHEN relkind IN ('r', 'f') THEN 'ONLY ' ELSE '' END || spind_quoted_name(rel)
        FROM pg_class WHERE oid = rel);
COMMENT ON FUNCTION spind_scan_target(oid) IS
    'internal: a relation in a FROM clause, with the rows that a foreign key sees';

-- A NOT ENFORCED constraint (PostgreSQL 18) checks nothing and cannot be validated.
CREATE VIEW spind_foreign_keys WITH (security_invoker) AS
SELECT c.oid AS constraint_id, c.conname::text AS name, c.convalidated AS is_valid,
       c.conrelid AS dep_relid, spind_in_table_order(c.conkey, c.conkey) AS dep_attnums,
       c.confrelid AS ref_relid, spind_in_table_order(c.confkey, c.conkey) AS ref_attnums
FROM pg_constraint c
WHERE c.contype = 'f' AND (c.convalidated OR NOT to_jsonb(c) @> '{"conenforced": false}');
COMMENT ON VIEW spind_foreign_keys IS 'internal: the declared foreign keys';
GRANT SELECT ON spind_foreign_keys TO PUBLIC;

CREATE FUNCTION spind_key_columns(indexed pg_index) RETURNS smallint[]
LANGUAGE plpgsql IMMUTABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN (indexed.indkey::smallint[])[0:indexed.indnkeyatts - 1];
END $$;
COMMENT ON FUNCTION spind_key_columns(pg_index) IS 'internal: an index''s columns, less INCLUDE';

CREATE FUNCTION spind_has_key(rel oid, attnums smallint[]) RETURNS boolean
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    RETURN EXISTS (SELECT FROM pg_index i
                   WHERE i.indrelid = rel AND i.indisunique AND i.indimmediate AND i.indisvalid
                     AND i.indpred IS NULL AND i.indnkeyatts = cardinality(attnums)
                     AND @extschema@.spind_key_columns(i) @> attnums);
END $$;
COMMENT ON FUNCTION spind_has_key(oid, smallint[]) IS
    'internal: whether these columns have a unique index that a foreign key can reference';

CREATE FUNCTION spind_primary_key(rel oid) RETURNS smallint[]
LANGUAGE sql STABLE STRICT SET search_path = pg_catalog, pg_temp
RETURN (SELECT conkey FROM pg_constraint WHERE conrelid = rel AND contype = 'p');
COMMENT ON FUNCTION spind_primary_key(oid) IS 'internal: the columns of a table''s primary key';
