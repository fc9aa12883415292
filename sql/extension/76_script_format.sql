
-- The plans of all suggestions as one script.  What would change data, fail on orphans or rest on
-- a weak guess is there to read, but commented out.

CREATE FUNCTION spind_as_comment(value text) RETURNS text
LANGUAGE sql IMMUTABLE STRICT SET search_path = pg_catalog, pg_temp
RETURN '-- ' || regexp_replace(value COLLATE "C", E'[\r\n]', E'\\&-- ', 'g');
COMMENT ON FUNCTION spind_as_comment(text) IS 'internal: text of any number of lines, as a comment in SQL';

CREATE FUNCTION spind_why_held_back(link spind_link) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN CASE
    WHEN (link).suggestion.id IS NULL THEN 'the current runs have no count for it'
    WHEN (link).suggestion.status = 'monitor_only' THEN 'no constraint can enforce it'
    WHEN (link).suggestion.status = 'blocked' THEN 'a type or a unique index must change first'
    WHEN (link).suggestion.coverage < 1 THEN 'some rows have no parent'
    WHEN (link).relationship.condition IS NOT NULL THEN 'some deleted rows have no parent'
    WHEN (link).suggestion.confidence = 'low' AND (link).decision IS NULL
         AND (link).constraint_name IS NULL THEN 'the confidence is low' END;
COMMENT ON FUNCTION spind_why_held_back(spind_link) IS
    'internal: why a script does not run the plan of a key, or NULL';

CREATE FUNCTION spind_export_sql(links spind_link[]) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN (SELECT concat(
            E'-- Foreign keys that spind suggests.  Read them, then run this with autocommit on.\n',
            string_agg(concat(
                E'\n', spind_as_comment(format(
                    '%s: %s (%s) -> %s (%s), %s', (r).id,
                    spind_quoted_name((r).dep_relid), spind_quoted_list((link).dep_path[3:]),
                    spind_quoted_name((r).ref_relid), spind_quoted_list((link).ref_path[3:]),
                    spind_caption(link))), E'\n',
                '-- Not run, because ' || held_back || E'.\n',
                (SELECT string_agg(CASE WHEN held_back IS NULL THEN plan.sql
                                        ELSE spind_as_comment(plan.sql) END || E'\n', '' ORDER BY step)
                 FROM spind_ddl((r).id) plan)), '' ORDER BY i))
        FROM generate_subscripts(links, 1) i,
             LATERAL (SELECT links[i], (links[i]).relationship) AS nth (link, r),
             spind_why_held_back(link) AS held_back
        WHERE (r).id IS NOT NULL);
COMMENT ON FUNCTION spind_export_sql(spind_link[]) IS 'internal: a script for psql';
