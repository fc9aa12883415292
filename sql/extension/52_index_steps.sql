
-- Building an index without blocking writes, from wherever an earlier attempt stopped.

CREATE FUNCTION spind_has_lookup_index(rel oid, attnums smallint[]) RETURNS boolean
LANGUAGE sql STABLE STRICT SET search_path = pg_catalog, pg_temp
RETURN EXISTS (
    SELECT FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid JOIN pg_am am ON am.oid = c.relam,
                spind_key_columns(i) AS columns
    WHERE i.indrelid = rel AND i.indisvalid AND am.amname IN ('btree', 'hash')
      AND (columns[1:cardinality(attnums)] @> attnums OR (i.indisunique AND columns <@ attnums))
      AND (i.indpred IS NULL OR pg_get_expr(i.indpred, rel) IN (
           SELECT format('(%I IS NOT NULL)', name)
           FROM unnest(spind_column_names(rel, attnums)) name)));
COMMENT ON FUNCTION spind_has_lookup_index(oid, smallint[]) IS
    'internal: whether an index finds the rows that reference a given parent';

-- Comparing definitions leaves out any other method, order, collation, class or predicate.
CREATE FUNCTION spind_plain_indexes(rel oid, columns text[], is_unique boolean)
RETURNS TABLE (index_id oid, is_valid boolean, attached_to oid)
LANGUAGE sql STABLE STRICT SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT i.indexrelid, i.indisvalid, (SELECT inhparent FROM pg_inherits WHERE inhrelid = i.indexrelid)
    FROM pg_index i, format(' USING btree (%s)', spind_quoted_list(columns)) AS definition
    WHERE i.indrelid = rel AND i.indisunique = is_unique AND i.indimmediate
      AND right(pg_get_indexdef(i.indexrelid), length(definition)) = definition;
END;
COMMENT ON FUNCTION spind_plain_indexes(oid, text[], boolean) IS
    'internal: the indexes that are just what a plan would build';

-- A partitioned index cannot be built concurrently.  It is created empty, and becomes valid when
-- each partition has a valid index attached to it.  parent_index is the OID of the index above,
-- if it exists yet, and parent_name its name in either case.
CREATE FUNCTION spind_index_steps(rel oid, columns text[], is_unique boolean, purpose text,
                                  parent_name text DEFAULT NULL, parent_index oid DEFAULT NULL,
                                  to_be_dropped oid[] DEFAULT '{}')
RETURNS spind_step[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    is_partitioned boolean := (SELECT relkind = 'p' FROM pg_class WHERE oid = rel);
    steps @extschema@.spind_step[] := '{}';
    existing record;
    index_name text;
    part oid;
BEGIN
    SELECT * INTO existing FROM @extschema@.spind_plain_indexes(rel, columns, is_unique)
    WHERE (attached_to IS NULL OR attached_to = parent_index) AND index_id <> ALL (to_be_dropped)
    ORDER BY attached_to IS NULL, is_valid DESC, index_id LIMIT 1;
    index_name := @extschema@.spind_quoted_name(existing.index_id);

    -- A failed build leaves an invalid index.  Once attached, it can only go with its whole tree.
    IF existing.attached_to IS NULL AND EXISTS (
        SELECT FROM pg_partition_tree(existing.index_id) JOIN pg_index ON indexrelid = relid
        WHERE isleaf AND NOT indisvalid
        UNION ALL SELECT WHERE NOT is_partitioned AND NOT existing.is_valid) THEN
        steps := steps || (
            format('DROP INDEX %sIF EXISTS %s', CASE WHEN NOT is_partitioned THEN 'CONCURRENTLY ' END,
                   index_name),
            @extschema@.spind_lock(CASE WHEN is_partitioned THEN 'ACCESS EXCLUSIVE'
                                        ELSE 'SHARE UPDATE EXCLUSIVE' END, rel),
            'A failed build left this index invalid. Stop here if another session is still building it.'
        )::@extschema@.spind_step;
        RETURN steps || @extschema@.spind_index_steps(
            rel, columns, is_unique, purpose, parent_name, parent_index,
            to_be_dropped || existing.index_id
                          || ARRAY(SELECT relid::oid FROM pg_partition_tree(existing.index_id)));
    END IF;

    IF index_name IS NULL THEN
        index_name := @extschema@.spind_new_name(
            rel, columns, CASE WHEN is_unique THEN 'key' ELSE 'idx' END, to_be_dropped);
        steps := steps || (
            format('CREATE %sINDEX %sIF NOT EXISTS %I ON %s%s (%s)',
                   CASE WHEN is_unique THEN 'UNIQUE ' END,
                   CASE WHEN NOT is_partitioned THEN 'CONCURRENTLY ' END, index_name,
                   CASE WHEN is_partitioned THEN 'ONLY ' END, @extschema@.spind_quoted_name(rel),
                   @extschema@.spind_quoted_list(columns)),
            @extschema@.spind_lock(CASE WHEN is_partitioned THEN 'SHARE'
                                        ELSE 'SHARE UPDATE EXCLUSIVE' END, rel),
            CASE WHEN is_partitioned
                 THEN 'Reads no rows. The index is valid once every partition has its own.'
                 ELSE purpose END)::@extschema@.spind_step;
        index_name := @extschema@.spind_name_beside(rel, index_name);
    END IF;

    IF is_partitioned AND existing.is_valid IS NOT TRUE THEN
        FOR part IN SELECT inhrelid FROM pg_inherits WHERE inhparent = rel ORDER BY inhrelid LOOP
            steps := steps || @extschema@.spind_index_steps(
                part, columns, is_unique, purpose, index_name, existing.index_id, to_be_dropped);
        END LOOP;
    END IF;
    IF parent_name IS NOT NULL AND existing.attached_to IS NULL THEN
        steps := steps || (format('ALTER INDEX %s ATTACH PARTITION %s', parent_name, index_name),
                           'ACCESS EXCLUSIVE on the partition''s index',
                           'Reads no rows.')::@extschema@.spind_step;
    END IF;
    RETURN steps;
END $$;
COMMENT ON FUNCTION spind_index_steps(oid, text[], boolean, text, text, oid, oid[]) IS
    'internal: the steps still left to give a table a valid index';
