
-- The views and SQL functions above were bound as they were created, with the extension's schema on
-- the search_path.  A function or operator that someone left there may have fitted a call best.
DO $$
DECLARE
    stranger pg_catalog.text;
BEGIN
    SET LOCAL search_path = pg_catalog, pg_temp;
    WITH RECURSIVE own (class, id) AS (
        SELECT tableoid, oid FROM pg_extension WHERE extname = 'spind'
        UNION
        SELECT classid, objid FROM own JOIN pg_depend ON (refclassid, refobjid) = (class, id)
        WHERE deptype IN ('e', 'i', 'a'))
    SELECT min(pg_describe_object(refclassid, refobjid, 0)) INTO stranger
    FROM own JOIN pg_depend ON (classid, objid) = (class, id)
    WHERE refclassid NOT IN ('pg_namespace'::regclass, 'pg_language'::regclass)
      AND (refclassid, refobjid) NOT IN (TABLE own)
      AND (pg_identify_object(refclassid, refobjid, 0)).schema::regnamespace = '@extschema@'::regnamespace;

    IF stranger IS NOT NULL THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = format('spind would come to depend on %s', stranger),
            HINT = 'Create the extension in a schema of its own.';
    END IF;
END $$;
