
-- The loop of a fix script.  One scan finds the rows.  Each batch checks its rows again, since one
-- may have been changed, or given a parent, in the meantime.

CREATE FUNCTION spind_saved_table(r spind_relationship, changed oid) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    copy integer := 0;
    name text;
BEGIN
    LOOP
        copy := copy + 1;
        SELECT format('spind_saved_%s_%s_%s', r.id, copy, relname) INTO name
        FROM pg_class WHERE oid = changed;
        name := @extschema@.spind_name_beside(changed, @extschema@.spind_fit_name(name, ''));
        IF to_regclass(name) IS NULL THEN
            RETURN name;
        END IF;
    END LOOP;
END $$;
COMMENT ON FUNCTION spind_saved_table(spind_relationship, oid) IS
    'internal: a free name for the table in which a script saves rows';

CREATE FUNCTION spind_is_in_batch(target_rows text) RETURNS text
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, pg_temp
RETURN E'dep.tableoid = batch.part AND dep.ctid = ANY (batch.tids)\n              AND ' || target_rows;
COMMENT ON FUNCTION spind_is_in_batch(text) IS 'internal: true for a row of the current batch';

-- A policy that hid parents, or floats that printed short, would make false orphans.
CREATE FUNCTION spind_batch_settings(r spind_relationship, indent integer) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN (SELECT string_agg(format(E'SET LOCAL %s;\n%s', setting, repeat(' ', indent)), '')
        FROM (SELECT 'row_security = off' FROM pg_class
              WHERE oid IN ((r).dep_relid, (r).ref_relid) AND relrowsecurity
              UNION
              SELECT 'extra_float_digits = 1' FROM spind_column_pairs(r)
              WHERE ARRAY[(dep).type_class, (ref).type_class] && '{float,printed}'
              ORDER BY 1) AS needed (setting));
COMMENT ON FUNCTION spind_batch_settings(spind_relationship, integer) IS
    'internal: the statements that each transaction of a script begins with';

CREATE FUNCTION spind_batch_steps(r spind_relationship, changed oid, target_rows text,
                                  statement text, note text, until_none boolean DEFAULT false)
RETURNS spind_step[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    batch_rows CONSTANT integer := 5000;
    pace text := format('Commits every %s rows; safe to stop and run again.', batch_rows);
    body text;
    tag text := '$fix$';
BEGIN
    body := format($loop$    %sFOR batch IN
        SELECT part, pg_catalog.array_agg(tid) AS tids
        FROM (SELECT dep.tableoid AS part, dep.ctid AS tid, row_number() OVER () AS n
              FROM %s AS dep
              WHERE %s) AS target
        GROUP BY part, (n - 1) / %s
    LOOP
        %s%s;%s
        COMMIT;
    END LOOP;$loop$,
        @extschema@.spind_batch_settings(r, 4), @extschema@.spind_scan_target(r.dep_relid),
        target_rows, batch_rows, @extschema@.spind_batch_settings(r, 8), statement,
        CASE WHEN until_none THEN E'\n        again := again OR FOUND;' END);
    -- Citus cannot find rows again by their ctid.
    IF (@extschema@.spind_citus_layout(r.dep_relid)).has_shards
       OR (@extschema@.spind_citus_layout(r.ref_relid)).has_shards THEN
        body := format(E'    %s%s;%s\n    COMMIT;', @extschema@.spind_batch_settings(r, 4),
                       replace(statement, @extschema@.spind_is_in_batch(target_rows), target_rows),
                       CASE WHEN until_none THEN E'\n    again := FOUND;' END);
        pace := 'On Citus this is one statement; pause writes to the table while it runs.';
    END IF;
    body := format(E'#variable_conflict use_column\nDECLARE\n    batch record;\n' || CASE
        WHEN until_none
        THEN E'    again boolean := true;\nBEGIN\nWHILE again LOOP\n    again := false;\n%s\nEND LOOP;'
        ELSE E'BEGIN\n%s' END, body);
    WHILE strpos(body, tag) > 0 LOOP
        tag := left(tag, -1) || 'x$';
    END LOOP;

    RETURN ARRAY[
        (format('CREATE TABLE %s AS TABLE %s WITH NO DATA',
                @extschema@.spind_saved_table(r, changed), @extschema@.spind_quoted_name(changed)),
         @extschema@.spind_lock('ACCESS SHARE', changed),
         'Keeps a copy of each row that the next step touches. Drop it when you are satisfied.'),
        (format(E'DO %1$s\n%2$s\nEND %1$s', tag, body),
         @extschema@.spind_lock('ROW EXCLUSIVE', changed),
         note || ' ' || pace)
    ]::@extschema@.spind_step[];
END $$;
COMMENT ON FUNCTION spind_batch_steps(spind_relationship, oid, text, text, text, boolean) IS
    'internal: creates the table for saved rows, then runs a statement for each batch';
