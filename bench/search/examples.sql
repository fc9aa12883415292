-- Draws examples along the listed keys: twenty nested ones, and six flat ones.
--
-- An example is a row with up to three of the rows that reference it, or with the row that it
-- references; every second one goes on to a third table in the same way.  A flat one takes only
-- referenced rows.  The joining columns of the referencing side are left out, and so is each other
-- column with a chance of one in four.  All keys are replaced by meaningless words.

CREATE TYPE step AS (source regclass, source_columns text[], target regclass, target_columns text[],
                     is_many boolean);
CREATE TABLE steps AS
SELECT step, step::text AS title
FROM keys, unnest(ARRAY[(dep, deps, ref, refs, false), (ref, refs, dep, deps, true)]::step[]) AS s,
     LATERAL (SELECT s::step) AS typed (step)
WHERE has_rows;

CREATE FUNCTION renamed(salt text, name text) RETURNS text
RETURN translate(left(md5(luck(salt, name)::text), 8), '0123456789', 'ghijklmnop');

-- Up to `most` rows that meet the condition and reach the end of the path, as an array.
CREATE FUNCTION cut(salt text, rel regclass, condition text, hidden text[], path step[],
                    most integer, is_flat boolean) RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
    step step := path[1];
    whole jsonb;
    piece jsonb;
    below jsonb;
    pieces jsonb;
BEGIN
    IF NOT step.is_many THEN
        hidden := hidden || step.source_columns;
    END IF;
    FOR whole IN EXECUTE format(
        'SELECT to_jsonb(t) FROM (SELECT * FROM %s WHERE %s ORDER BY hashtidextended(ctid, %s) LIMIT 10) t',
        rel, condition, luck(salt))
    LOOP
        SELECT jsonb_object_agg(renamed(salt, key), value) INTO piece
        FROM jsonb_each(whole) WHERE key <> ALL (hidden) AND luck(salt, 'keep', key) % 4 > 0;
        -- A level must have something to be found by.
        CONTINUE WHEN NOT EXISTS (SELECT FROM jsonb_each(piece)
                                  WHERE jsonb_typeof(value) IN ('string', 'number', 'boolean'));
        IF cardinality(path) > 0 THEN
            below := cut(
                salt || '.', step.target,
                (SELECT string_agg(format('%I = %L', target, whole ->> source), ' AND ')
                 FROM unnest(step.source_columns, step.target_columns) AS pair (source, target)),
                CASE WHEN step.is_many THEN step.target_columns ELSE '{}' END,
                path[2:], CASE WHEN step.is_many THEN 3 ELSE 1 END, is_flat);
            CONTINUE WHEN below IS NULL;
            piece := piece || CASE WHEN is_flat THEN below -> 0 ELSE jsonb_build_object(
                renamed(salt, 'nested rows'), CASE WHEN step.is_many THEN below ELSE below -> 0 END) END;
        END IF;
        pieces := coalesce(pieces, '[]') || jsonb_build_array(piece);
        EXIT WHEN jsonb_array_length(pieces) = most;
    END LOOP;
    RETURN pieces;
END $$;

CREATE FUNCTION example(number integer, is_flat boolean, OUT sources regclass[], OUT example jsonb)
LANGUAGE plpgsql AS $$
DECLARE
    salt text;
    path step[];
BEGIN
    FOR attempt IN 1 .. 100 LOOP
        salt := concat_ws('/', number, attempt);
        path := ARRAY(SELECT step FROM steps WHERE NOT (is_flat AND (step).is_many)
                      ORDER BY luck(salt, title) LIMIT 1);
        IF number % 2 = 0 THEN
            path := path || ARRAY(SELECT step FROM steps
                                  WHERE (step).source = (path[1]).target
                                    AND (step).target <> (path[1]).source
                                    AND NOT (is_flat AND (step).is_many)
                                  ORDER BY luck(salt, title) LIMIT 1);
            CONTINUE WHEN cardinality(path) < 2;
        END IF;
        sources := (path[1]).source || ARRAY(SELECT target FROM unnest(path));
        example := cut(salt, (path[1]).source, 'true', '{}', path, 1, is_flat) -> 0;
        EXIT WHEN example IS NOT NULL;
    END LOOP;
END $$;

CREATE TABLE examples AS
SELECT number, number > 20 AS is_flat, sources, example
FROM generate_series(1, 26) AS number, example(number, number > 20) WHERE example IS NOT NULL;
