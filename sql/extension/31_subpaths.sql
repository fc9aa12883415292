
-- Subpaths.  An attribute inside an array or a document is named by its column and a subpath, such
-- as [] or ->'bill'->'firm_id'.  A subpath is never run as SQL: it is cut into steps, whose keys are
-- quoted again.  The keys are data, so only a role that may read the column may see them.

-- Also takes what a user may type: blanks, ->> and [*].  There are no steps if anything is left over.
CREATE FUNCTION spind_path_steps(subpath text) RETURNS TABLE (place bigint, step text, key text)
LANGUAGE sql IMMUTABLE STRICT ROWS 3 SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT place,
           CASE WHEN part[1] IS NOT NULL THEN '->' || part[1]
                WHEN part[2] IS NOT NULL THEN '->' || part[2] ELSE '[]' END,
           replace(substr(left(part[1], -1), 2), $$''$$, $$'$$)
    FROM (VALUES ($$\s*(?:->>?\s*(?:('(?:[^']|'')*')|(\{(?:key|value|scalar)\}))|\[\*?\])\s*$$))
             AS one (pattern),
         regexp_matches(subpath COLLATE "C", pattern, 'g') WITH ORDINALITY AS matched (part, place)
    WHERE regexp_replace(subpath COLLATE "C", pattern, '', 'g') = '';
END;
COMMENT ON FUNCTION spind_path_steps(text) IS
    'internal: the steps of a subpath as a run spells them, with the keys of those that have one';

CREATE FUNCTION spind_clean_subpath(typed text) RETURNS text
LANGUAGE sql IMMUTABLE STRICT SET search_path = pg_catalog, pg_temp
RETURN CASE WHEN length(typed) <= 10000
            THEN (SELECT string_agg(step, '' ORDER BY place) FROM spind_path_steps(typed)) END;
COMMENT ON FUNCTION spind_clean_subpath(text) IS
    'internal: a subpath as a run spells it; NULL if it is none';

CREATE FUNCTION spind_split_subpath(rel oid, INOUT names text[], OUT subpath text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    typed text := array_to_string(names, '');
    source text;
BEGIN
    IF cardinality(names) = 1 AND @extschema@.spind_column_numbers(rel, names) IS NULL THEN
        SELECT attname, rest INTO source, subpath
        FROM pg_attribute, unnest(ARRAY[attname::text, quote_ident(attname)]) AS spelled,
             @extschema@.spind_clean_subpath(substr(typed, length(spelled) + 1)) AS rest
        WHERE attrelid = rel AND attnum > 0 AND NOT attisdropped
          AND starts_with(typed, spelled) AND rest IS NOT NULL
        ORDER BY length(attname) DESC LIMIT 1;
        names := CASE WHEN FOUND THEN ARRAY[source] ELSE names END;
    END IF;
END $$;
COMMENT ON FUNCTION spind_split_subpath(oid, text[]) IS
    'internal: parts a name such as tag_ids[] into column and subpath; leaves other names as they are';

CREATE FUNCTION spind_with_subpath(names text[], subpath text) RETURNS text[]
LANGUAGE sql IMMUTABLE
RETURN CASE WHEN subpath IS NULL OR names IS NULL THEN names
            ELSE ARRAY[pg_catalog.textcat(names[1], subpath)] END;
COMMENT ON FUNCTION spind_with_subpath(text[], text) IS 'internal: undoes spind_split_subpath';

CREATE FUNCTION spind_as_jsonb(document json) RETURNS jsonb
LANGUAGE c IMMUTABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION spind_as_jsonb(json) IS 'a json value as jsonb; NULL where the cast would fail';
