
-- The plans of all suggestions as one script.  What would change data, fail on orphans or rest on
-- a weak guess is there to read, but commented out.

CREATE FUNCTION spind_as_comment(value text) RETURNS text
LANGUAGE sql IMMUTABLE STRICT SET search_path = pg_catalog, pg_temp
RETURN '-- ' || regexp_replace(value COLLATE "C", E'[\r\n]', E'\\&-- ', 'g');
COMMENT ON FUNCTION spind_as_comment(text) IS 'internal: text of any number of lines, as a comment in SQL';

CREATE FUNCTION spind_why_held_back(link spind_link) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN CASE
    WHEN (link).suggestion.status = 'monitor_only' THEN 'no constraint can enforce it'
    WHEN (link).suggestion.status = 'blocked' THEN 'a type or a unique index must change first'
    WHEN (link).coverage < 1 THEN 'some rows have no parent'
    WHEN (link).suggestion.id IS NULL THEN 'no current run has found it'
    WHEN (link).relationship.condition IS NOT NULL THEN 'some deleted rows have no parent'
    WHEN (link).suggestion.confidence = 'low' AND (link).decision IS NULL
         AND (link).constraint_name IS NULL THEN 'the confidence is low' END;
COMMENT ON FUNCTION spind_why_held_back(spind_link) IS
    'internal: why a script does not run the plan of a key, or NULL';

-- A plan may have to read its tables.  Once one has stayed locked, the others get no more time.
CREATE FUNCTION spind_export_sql(links spind_link[]) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET lock_timeout = 1 AS $$
DECLARE
    lines text[] := ARRAY['-- Foreign keys that spind suggests.  Read them, then run this with autocommit on.'];
    link @extschema@.spind_link;
    r @extschema@.spind_relationship;
    held_back text;
    plan text;
BEGIN
    PERFORM set_config('lock_timeout', current_setting('spind.lock_wait'), true)
    WHERE current_setting('spind.lock_wait') <> '0';
    FOREACH link IN ARRAY links LOOP
        r := link.relationship;
        CONTINUE WHEN r.id IS NULL;
        held_back := @extschema@.spind_why_held_back(link);
        BEGIN
            plan := (SELECT string_agg(sql, E'\n' ORDER BY step) FROM @extschema@.spind_ddl(r.id));
        EXCEPTION WHEN lock_not_available OR deadlock_detected THEN
            plan := NULL;
            held_back := concat(held_back || ', and ', 'a table stayed locked; export again for the plan');
            PERFORM set_config('lock_timeout', '1', true);
        END;
        lines := array_append(lines, concat_ws(E'\n',
            @extschema@.spind_as_comment(format(
                '%s: %s (%s) -> %s (%s), %s', r.id,
                @extschema@.spind_quoted_name(r.dep_relid), @extschema@.spind_quoted_list(link.dep_path[3:]),
                @extschema@.spind_quoted_name(r.ref_relid), @extschema@.spind_quoted_list(link.ref_path[3:]),
                @extschema@.spind_caption(link))),
            '-- Not run, because ' || held_back || '.',
            CASE WHEN held_back IS NULL THEN plan ELSE @extschema@.spind_as_comment(plan) END));
    END LOOP;
    RETURN array_to_string(lines, E'\n\n') || E'\n';
END $$;
COMMENT ON FUNCTION spind_export_sql(spind_link[]) IS 'internal: a script for psql';
