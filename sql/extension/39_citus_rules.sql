
-- Citus enforces a foreign key within each shard, so parent and child rows must share a node.

CREATE FUNCTION spind_citus_layout(rel oid, OUT kind text, OUT colocation integer,
                                   OUT attnum smallint, OUT is_replicated boolean, OUT has_shards boolean)
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF to_regclass('pg_catalog.pg_dist_partition') IS NOT NULL THEN
        SELECT CASE WHEN partmethod = 'n' AND repmodel = 't' THEN 'reference'
                    WHEN partmethod = 'n' AND colocationid = 0 THEN 'local'
                    ELSE 'distributed' END,
               nullif(colocationid, 0),
               (SELECT a.attnum FROM pg_attribute a
                WHERE attrelid = rel AND attname = column_to_column_name(logicalrelid, partkey)),
               (SELECT count(*) > 1 FROM pg_dist_placement
                WHERE shardid = (SELECT min(shardid) FROM pg_dist_shard s WHERE s.logicalrelid = rel))
        INTO kind, colocation, attnum, is_replicated
        FROM pg_dist_partition WHERE logicalrelid = rel;
    END IF;
    has_shards := kind IS NOT NULL;
    kind := coalesce(kind, 'local');
END $$;
COMMENT ON FUNCTION spind_citus_layout(oid) IS
    'internal: whether a table is local, a reference table or distributed, and by which column';

CREATE FUNCTION spind_citus_obstacle(r spind_relationship) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    dep record;
    ref record;
BEGIN
    IF to_regclass('pg_catalog.pg_dist_partition') IS NULL THEN
        RETURN NULL;
    END IF;
    dep := @extschema@.spind_citus_layout(r.dep_relid);
    ref := @extschema@.spind_citus_layout(r.ref_relid);

    IF dep.kind <> 'distributed' THEN
        IF ref.kind = 'distributed' THEN
            RETURN format('Citus enforces no foreign key from a %s table to a distributed one', dep.kind);
        ELSIF dep.kind <> ref.kind AND NOT EXISTS (SELECT FROM pg_dist_node WHERE groupid = 0) THEN
            RETURN 'Citus links local and reference tables only after citus_set_coordinator_host';
        END IF;
        RETURN NULL;
    END IF;

    IF ref.kind = 'local' THEN
        RETURN 'Citus allows no foreign key from a distributed table to a local one; '
               'a reference table could be the parent';
    ELSIF dep.is_replicated THEN
        RETURN 'Citus allows no foreign key on a table whose shards are replicated';
    ELSIF ref.kind = 'distributed' AND (dep.colocation = ref.colocation) IS NOT TRUE THEN
        RETURN 'the tables are distributed, but not co-located';
    ELSIF ref.attnum IS NOT NULL
          AND (array_position(r.dep_attnums, dep.attnum)
               = array_position(r.ref_attnums, ref.attnum)) IS NOT TRUE THEN
        RETURN format('Citus needs the distribution column %I to reference the parent''s, %I',
                      (@extschema@.spind_column_names(r.dep_relid, ARRAY[dep.attnum]))[1],
                      (@extschema@.spind_column_names(r.ref_relid, ARRAY[ref.attnum]))[1]);
    END IF;
    RETURN (SELECT format('%I needs another type, but is the distribution column', (pair.dep).name)
            FROM @extschema@.spind_column_pairs(r) pair
            WHERE r.dep_attnums[pair.place] = dep.attnum
              AND NOT @extschema@.spind_can_reference(pair.dep, pair.ref));
END $$;
COMMENT ON FUNCTION spind_citus_obstacle(spind_relationship) IS
    'internal: why Citus would refuse a foreign key that PostgreSQL allows, or NULL';

-- Citus joins shards only with their own kin.  OFFSET makes it gather the parent's values first, and
-- send them to where the dependent rows are.
CREATE FUNCTION spind_parent_rows(r spind_relationship, is_key_join boolean) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    parent text := @extschema@.spind_scan_target(r.ref_relid);
BEGIN
    IF @extschema@.spind_citus_obstacle(r) IS NULL THEN
        IF (@extschema@.spind_citus_layout(r.ref_relid)).kind <> 'distributed' THEN
            RETURN parent;
        END IF;
        -- A cast hides the distribution column from Citus.
        IF is_key_join AND (SELECT bool_and(@extschema@.spind_equal(dep, 'a'::text, ref, 'b'::text) = 'b = a')
                            FROM @extschema@.spind_column_pairs(r)) THEN
            RETURN parent;
        END IF;
    END IF;
    RETURN format('(SELECT %s FROM %s OFFSET 0)',
                  @extschema@.spind_quoted_list(@extschema@.spind_column_names(r.ref_relid, r.ref_attnums)),
                  parent);
END $$;
COMMENT ON FUNCTION spind_parent_rows(spind_relationship, boolean) IS
    'internal: the parent in a FROM clause; a key join compares the columns as a foreign key would';
