
-- Reading the user's tables, live and with the caller's privileges.

-- The functions in a view, and the checks of a foreign table's domains, would run as the caller.
CREATE FUNCTION spind_untrusted_relation(r spind_relationship) RETURNS oid
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN (SELECT part.oid
        FROM unnest(ARRAY[(r).dep_relid, (r).ref_relid]) rel, spind_partition_tree(rel) part,
             pg_roles owner
        WHERE part.relkind IN ('v', 'f') AND owner.oid = part.relowner
          AND NOT owner.rolsuper AND owner.rolname <> current_user
        LIMIT 1);
COMMENT ON FUNCTION spind_untrusted_relation(spind_relationship) IS
    'internal: a side that cannot be read without running another role''s code, or NULL';

-- With row_security off, a policy that has appeared since the privilege check fails the query
-- rather than runs.  The other settings fix how values print.
CREATE FUNCTION spind_read_live(r spind_relationship, query text) RETURNS SETOF record
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp SET row_security = off
SET extra_float_digits = 1 SET DateStyle = 'ISO' SET IntervalStyle = 'postgres'
SET TimeZone = 'UTC' SET bytea_output = 'hex' AS $$
DECLARE
    untrusted oid := @extschema@.spind_untrusted_relation(r);
BEGIN
    IF untrusted IS NOT NULL THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('reading %s would run its owner''s code with your privileges',
                             untrusted::regclass),
            HINT = 'Use SET ROLE to become its owner, or run the query that spind_ddl gives.';
    END IF;
    RETURN QUERY EXECUTE query;
END $$;
COMMENT ON FUNCTION spind_read_live(spind_relationship, text) IS
    'internal: runs a query on the tables of a relationship, as the caller';

CREATE FUNCTION spind_recount(r spind_relationship, OUT total bigint,
                              OUT orphan_rows bigint, OUT placeholder_rows bigint)
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT * FROM spind_read_live(r, format(
        'SELECT * FROM (SELECT count(*) FROM %1$s AS dep WHERE %2$s) AS counted, '
        '  (SELECT count(*) FILTER (WHERE NOT %4$s) AS orphans, count(*) FILTER (WHERE %4$s) '
        '   FROM %1$s AS dep WHERE %3$s) AS violating',
        spind_dependent_rows(r), spind_is_counted(r), spind_is_violation(r),
        coalesce(spind_is_placeholder(r), 'false')))
        AS counts (total bigint, orphan_rows bigint, placeholder_rows bigint);
END;
COMMENT ON FUNCTION spind_recount(spind_relationship) IS
    'internal: the counts that a run would store now';

CREATE FUNCTION spind_orphans(id bigint, max_rows integer DEFAULT 100, all_rows boolean DEFAULT false)
RETURNS TABLE (value text, rows bigint, kind text)
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    r @extschema@.spind_relationship := @extschema@.spind_look_up(id);
    piece record;
BEGIN
    IF max_rows < 0 THEN
        RAISE invalid_parameter_value USING
            MESSAGE = 'max_rows must not be negative', HINT = 'NULL lists every value.';
    END IF;
    IF all_rows THEN
        r := @extschema@.spind_on_all_rows(r);
    END IF;

    SELECT string_agg(format('dep.%I', (dep).name), ', ' ORDER BY place) AS columns,
           string_agg(format('v%s', place), ', ' ORDER BY place) AS aliases,
           string_agg(CASE WHEN (dep).type_class = 'text' OR (ref).type_class = 'text'
                      THEN @extschema@.spind_loosely(ref, ref_source) || ' = '
                           || @extschema@.spind_loosely(dep, source)
                      ELSE @extschema@.spind_equal(dep, source, ref, ref_source) END,
                      ' AND ') AS nearly_equal,
           bool_or('text' IN ((dep).type_class, (ref).type_class)) AS has_text,
           string_agg(@extschema@.spind_is_castable(dep, source, ref), ' AND ') AS castable,
           CASE WHEN count(*) > 1 THEN format('ROW(%s)', string_agg(source, ', ' ORDER BY place))
                WHEN bool_and((dep).type_class = 'text')
                THEN min(@extschema@.spind_as_text(dep, source))
                ELSE min(source) END AS shown
    INTO piece
    FROM @extschema@.spind_column_pairs(r),
         format('orphan.v%s', place) AS source, format('ref.%I', (ref).name) AS ref_source;

    -- Only the values that are listed are classified, with one more pass over the parent.
    RETURN QUERY SELECT * FROM @extschema@.spind_read_live(r, format($query$
        WITH orphan (%2$s, n, place) AS MATERIALIZED (
            SELECT %1$s, count(*), row_number() OVER (ORDER BY count(*) DESC, %1$s)
            FROM %3$s AS dep WHERE %4$s GROUP BY %1$s ORDER BY count(*) DESC, %1$s LIMIT %5$L),
        near AS MATERIALIZED (
            SELECT place FROM orphan WHERE %6$L AND EXISTS (SELECT FROM %7$s AS ref WHERE %8$s))
        SELECT concat(%9$s) COLLATE "default", n,
               CASE WHEN %10$s THEN 'placeholder'
                    WHEN near.place IS NOT NULL THEN 'near_miss'
                    WHEN %11$s THEN 'missing'
                    ELSE 'uncastable' END
        FROM orphan LEFT JOIN near USING (place) ORDER BY place
        $query$, piece.columns, piece.aliases, @extschema@.spind_dependent_rows(r),
        @extschema@.spind_is_violation(r), max_rows, piece.has_text,
        @extschema@.spind_parent_rows(r, false), piece.nearly_equal, piece.shown,
        coalesce(@extschema@.spind_is_placeholder(r, 'orphan.v1'), 'false'),
        coalesce(piece.castable, 'true'))) AS listed (value text, rows bigint, kind text);
END $$;
COMMENT ON FUNCTION spind_orphans(bigint, integer, boolean) IS
    'the dependent values that have no parent now; all_rows takes in the soft-deleted rows';
