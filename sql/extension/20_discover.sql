-- Discovery.  It starts workers of its own, so it must not run inside a parallel query.

CREATE FUNCTION spind_discover(
    schema        text       DEFAULT pg_catalog.current_schema(),
    threshold     float8     DEFAULT 0.9,
    max_arity     integer    DEFAULT NULL,
    search        text       DEFAULT 'auto',
    nulls         text       DEFAULT 'ignore',
    duplicates    text       DEFAULT 'aware',
    compare       text       DEFAULT 'value',
    tables        regclass[] DEFAULT NULL,
    exclude       text[]     DEFAULT NULL,
    include_empty boolean    DEFAULT false,
    nested        boolean    DEFAULT false,
    label         text       DEFAULT NULL,
    store         boolean    DEFAULT true
) RETURNS TABLE (
    dep_schema text, dep_table text, dep_columns text[],
    ref_schema text, ref_table text, ref_columns text[],
    arity integer, coverage float8, total bigint, violations bigint,
    dep_distinct bigint, ref_distinct bigint, ref_is_unique boolean, is_maximal boolean,
    fk_score float8
)
LANGUAGE c VOLATILE PARALLEL UNSAFE AS 'MODULE_PATHNAME', 'spind_discover_schema';
COMMENT ON FUNCTION spind_discover(text, float8, integer, text, text, text, text, regclass[], text[],
                                   boolean, boolean, text, boolean) IS
    'find the partial inclusion dependencies of a schema, and store them in spind_inds';

CREATE FUNCTION spind_discover(
    schemas       text[],
    threshold     float8     DEFAULT 0.9,
    max_arity     integer    DEFAULT NULL,
    search        text       DEFAULT 'auto',
    nulls         text       DEFAULT 'ignore',
    duplicates    text       DEFAULT 'aware',
    compare       text       DEFAULT 'value',
    tables        regclass[] DEFAULT NULL,
    exclude       text[]     DEFAULT NULL,
    include_empty boolean    DEFAULT false,
    nested        boolean    DEFAULT false,
    label         text       DEFAULT NULL,
    store         boolean    DEFAULT true
) RETURNS TABLE (
    dep_schema text, dep_table text, dep_columns text[],
    ref_schema text, ref_table text, ref_columns text[],
    arity integer, coverage float8, total bigint, violations bigint,
    dep_distinct bigint, ref_distinct bigint, ref_is_unique boolean, is_maximal boolean,
    fk_score float8
)
LANGUAGE c VOLATILE PARALLEL UNSAFE AS 'MODULE_PATHNAME', 'spind_discover_schemas';
COMMENT ON FUNCTION spind_discover(text[], float8, integer, text, text, text, text, regclass[], text[],
                                   boolean, boolean, text, boolean) IS
    'find the partial inclusion dependencies within and across several schemas';

CREATE FUNCTION spind_placeholders() RETURNS text[]
LANGUAGE c STABLE PARALLEL SAFE AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION spind_placeholders() IS 'the values that spind.placeholders lists';

CREATE FUNCTION spind_start_run(run_label text, run_role oid) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    replaced bigint;
BEGIN
    -- The extension's code names its schema, and must not run into another of that name.
    IF NOT EXISTS (SELECT FROM pg_extension
                   WHERE extname = 'spind' AND extnamespace = to_regnamespace('@extschema@')) THEN
        RAISE object_not_in_prerequisite_state USING
            MESSAGE = 'the schema of extension "spind" has been renamed',
            HINT = 'Rename it back to @extschema@.';
    END IF;

    UPDATE @extschema@.spind_runs SET is_current = false
    WHERE is_current AND label = run_label AND role = run_role::regrole
    RETURNING run_id INTO replaced;

    IF FOUND THEN
        DELETE FROM @extschema@.spind_inds WHERE run_id = replaced;
        DELETE FROM @extschema@.spind_skipped WHERE run_id = replaced;
        DELETE FROM @extschema@.spind_evidence WHERE run_id = replaced;
    END IF;
    RETURN nextval('@extschema@.spind_run_ids');
END
$$;
COMMENT ON FUNCTION spind_start_run(text, oid) IS
    'internal: delete the results that a new run replaces, and number that run';
REVOKE ALL ON FUNCTION spind_start_run(text, oid) FROM PUBLIC;
