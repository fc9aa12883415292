
-- Decisions in a dump.
--
-- A decision points to its tables, columns and role by number, and so follows renames.  A restore
-- changes all those numbers, even a column's when an earlier column was dropped.  So the dump
-- holds the names that are current when it is taken, and the restore looks them up again.
--
-- pg_dump runs SELECT <columns> FROM spind_decision <filter>.  This filter renames the seven stored
-- columns that must not be copied, and supplies others under their names.  It uses only the
-- system catalogs, so it needs no privilege and works wherever the extension's schema goes.
-- pg_upgrade copies the table as it is, and keeps the numbers.

SELECT pg_extension_config_dump('spind_decision', format($filter$
    AS stored (dep_oid, ref_oid, role_oid, no_dep_path, no_ref_path, first_role_name, no_column),
    LATERAL (SELECT NULL::oid AS dep_relid, NULL::oid AS ref_relid, NULL::oid AS role_id,
                    (%s) AS dep_path, (%s) AS ref_path,
                    coalesce((SELECT rolname::text FROM pg_catalog.pg_roles WHERE oid = role_oid),
                             first_role_name) AS role_name,
                    (SELECT attname::text FROM pg_catalog.pg_attribute
                     WHERE attrelid = dep_oid AND NOT attisdropped
                       AND int2send(attnum) = substr(condition_digest, 1, 2)) AS condition_column) AS live
    WHERE dep_path IS NOT NULL AND ref_path IS NOT NULL
      AND (condition_digest = '' OR condition_column IS NOT NULL)
$filter$, format(path, 'dep'), format(path, 'ref')))
FROM (VALUES ($path$
    SELECT ARRAY[nspname::text, relname::text]
           || array_agg(attname::text ORDER BY array_position(%1$s_attnums, attnum))
    FROM pg_catalog.pg_class c
    JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace
    JOIN pg_catalog.pg_attribute ON attrelid = c.oid AND NOT attisdropped
    WHERE c.oid = %1$s_oid AND attnum = ANY (%1$s_attnums) AND relpersistence <> 't'
    GROUP BY nspname, relname HAVING count(*) = cardinality(%1$s_attnums)
$path$)) AS query (path);

CREATE FUNCTION spind_restore_decision() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    dep oid := to_regclass(format('%I.%I', NEW.dep_path[1], NEW.dep_path[2]));
    ref oid := to_regclass(format('%I.%I', NEW.ref_path[1], NEW.ref_path[2]));
    dep_attnums smallint[] := @extschema@.spind_column_numbers(dep, NEW.dep_path[3:]);
    ref_attnums smallint[] := @extschema@.spind_column_numbers(ref, NEW.ref_path[3:]);
    condition_attnum smallint := (@extschema@.spind_column_numbers(dep, ARRAY[NEW.condition_column]))[1];
BEGIN
    IF dep_attnums IS NULL OR ref_attnums IS NULL
       OR (NEW.condition_digest <> '' AND condition_attnum IS NULL) THEN
        RAISE WARNING 'decision on suggestion % was not restored', NEW.id USING
            DETAIL = format('The columns %s or %s are not in this database.',
                            array_remove(NEW.dep_path || NEW.condition_column, NULL), NEW.ref_path);
        RETURN NULL;
    END IF;
    NEW.dep_relid := dep;
    NEW.ref_relid := ref;
    NEW.dep_attnums := @extschema@.spind_in_table_order(dep_attnums, dep_attnums);
    NEW.ref_attnums := @extschema@.spind_in_table_order(ref_attnums, dep_attnums);
    NEW.role_id := (SELECT oid FROM pg_roles WHERE rolname = NEW.role_name);
    NEW.dep_path := NULL;
    NEW.ref_path := NULL;
    NEW.condition_column := NULL;
    NEW.condition_digest := coalesce(int2send(condition_attnum) || substr(NEW.condition_digest, 3), '');
    -- Only one subpath holds no data, and can be told by its digest.
    IF NEW.condition_digest = '' AND NEW.subpath_digest IN ('', @extschema@.spind_digest('[]'::text)) THEN
        NEW.id := @extschema@.spind_assign_id(
            (NEW.id, dep, NEW.dep_attnums, ref, NEW.ref_attnums, NULL,
             CASE WHEN NEW.subpath_digest <> '' THEN '[]' END)::@extschema@.spind_relationship);
    END IF;
    RETURN NEW;
END $$;
COMMENT ON FUNCTION spind_restore_decision() IS 'internal: attaches a dumped decision to its tables';
REVOKE ALL ON FUNCTION spind_restore_decision() FROM PUBLIC;

CREATE TRIGGER spind_restore BEFORE INSERT ON spind_decision
FOR EACH ROW WHEN (NEW.dep_path IS NOT NULL) EXECUTE FUNCTION spind_restore_decision();
ALTER TABLE spind_decision ENABLE ALWAYS TRIGGER spind_restore;
COMMENT ON TRIGGER spind_restore ON spind_decision IS 'internal: fires only for rows of a dump';
