
-- What plans and fix scripts are made of.

CREATE TYPE spind_step AS (sql text, lock text, note text);
COMMENT ON TYPE spind_step IS 'internal: one statement of a plan';

-- A statement that waits for a strong lock makes everyone else wait behind it, so it must give up
-- soon.  A concurrent index build holds up nobody, and has to outwait every older transaction.
CREATE FUNCTION spind_script(steps spind_step[])
RETURNS TABLE (step integer, sql text, lock text, note text)
LANGUAGE plpgsql IMMUTABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    script @extschema@.spind_step[] := '{}';
    next_step @extschema@.spind_step;
    in_force text;
    wanted text;
BEGIN
    FOREACH next_step IN ARRAY steps LOOP
        wanted := CASE WHEN next_step.sql ~ '^[A-Z ]+ INDEX CONCURRENTLY ' THEN '10min' ELSE '5s' END;
        IF wanted IS DISTINCT FROM in_force THEN
            script := script || (format('SET lock_timeout = %L', wanted), 'none', CASE wanted
                WHEN '5s' THEN 'Gives up rather than make others queue. Run a step again if it times out.'
                ELSE 'A concurrent build waits for older transactions, and holds up no reads or writes.'
                END)::@extschema@.spind_step;
            in_force := wanted;
        END IF;
        script := script || next_step;
    END LOOP;
    IF in_force IS NOT NULL THEN
        script := script || ('RESET lock_timeout', 'none',
                             'Restores the setting.')::@extschema@.spind_step;
    END IF;
    RETURN QUERY SELECT s.ordinality::integer, s.sql || ';', s.lock, s.note
                 FROM unnest(script) WITH ORDINALITY AS s;
END $$;
COMMENT ON FUNCTION spind_script(spind_step[]) IS
    'internal: numbers the steps of a plan and puts lock timeouts around them';

CREATE FUNCTION spind_lock(mode text, rel oid) RETURNS text
LANGUAGE sql STABLE STRICT SET search_path = pg_catalog, pg_temp
RETURN (SELECT format('%s on %I', mode, relname) FROM pg_class WHERE oid = rel);
COMMENT ON FUNCTION spind_lock(text, oid) IS 'internal: describes a lock';

CREATE FUNCTION spind_fit_name(stem text, ending text) RETURNS text
LANGUAGE plpgsql IMMUTABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    WHILE (stem || ending)::name::text <> stem || ending LOOP
        stem := left(stem::name::text, -1);
    END LOOP;
    RETURN stem || ending;
END $$;
COMMENT ON FUNCTION spind_fit_name(text, text) IS
    'internal: a name whose stem is shortened, by whole characters, until the ending fits';

-- Plans that are printed together, before any has run, must not pick the same name.  So a name
-- gets a hash of its table and columns if it is too long, or if other columns would spell it too,
-- as a_b (c) and a (b_c) do.
CREATE FUNCTION spind_new_name(rel oid, columns text[], suffix text, to_be_dropped oid[] DEFAULT '{}')
RETURNS text
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    home pg_class := (SELECT c FROM pg_class c WHERE oid = rel);
    stem text := array_to_string(home.relname::text || columns, '_');
    chosen text := stem || '_' || suffix;
    attempt integer := 0;
    is_unfit boolean := chosen::name::text <> chosen;
BEGIN
    IF NOT is_unfit THEN
        WITH RECURSIVE reading (relid, rest) AS (
            SELECT c.oid, substr(stem, cut + 1) || '_'
            FROM generate_series(2, length(stem)) cut
            JOIN pg_class c ON c.relname = left(stem, cut - 1)::name
            WHERE substr(stem, cut, 1) = '_' AND c.relnamespace = home.relnamespace
            UNION ALL
            SELECT relid, substr(rest, length(attname) + 2)
            FROM reading JOIN pg_attribute ON attrelid = relid
            WHERE starts_with(rest, attname || '_'))
        SELECT count(*) > 1 INTO is_unfit FROM reading WHERE rest = '';
    END IF;

    WHILE is_unfit
          OR EXISTS (SELECT FROM pg_class WHERE relname = chosen::name
                     AND relnamespace = home.relnamespace AND oid <> ALL (to_be_dropped))
          OR EXISTS (SELECT FROM pg_constraint WHERE conrelid = rel AND conname = chosen::name) LOOP
        attempt := attempt + 1;
        is_unfit := false;
        chosen := @extschema@.spind_fit_name(stem, format('_%s_%s', left(encode(
            @extschema@.spind_digest(format('%I %s %s', home.relname, columns, attempt)), 'hex'), 8), suffix));
    END LOOP;
    RETURN chosen;
END $$;
COMMENT ON FUNCTION spind_new_name(oid, text[], text, oid[]) IS
    'internal: a free name for an index or a constraint';

CREATE FUNCTION spind_name_beside(rel oid, name text) RETURNS text
LANGUAGE sql STABLE STRICT SET search_path = pg_catalog, pg_temp
RETURN (SELECT format('%s.%I', relnamespace::regnamespace, name) FROM pg_class WHERE oid = rel);
COMMENT ON FUNCTION spind_name_beside(oid, text) IS
    'internal: a name in the schema of a relation, qualified and quoted';
