
-- What the exports are made of: the declared and the suggested keys, and their tables.

CREATE TYPE spind_link AS (
    relationship    spind_relationship,
    dep_path        text[],     -- schema, table and columns, with any subpath
    ref_path        text[],
    constraint_name text,       -- NULL unless it is declared
    decision        text,
    suggestion      spind_fk_suggestions,
    -- The newest count, which a key can have without being suggested.
    coverage        float8,
    orphan_rows     bigint,
    placeholder_rows bigint
);
COMMENT ON TYPE spind_link IS 'internal: a declared or suggested key';

CREATE FUNCTION spind_dep_path(r spind_relationship) RETURNS text[]
LANGUAGE sql STABLE
RETURN (spind_path((r).dep_relid, (r).dep_attnums))[:2] || spind_dep_columns(r);
COMMENT ON FUNCTION spind_dep_path(spind_relationship) IS
    'internal: the names of the dependent side, with any subpath';

-- A NOT VALID constraint is both declared and a suggestion.  An accepted relationship stays in the
-- exports when the run no longer finds it.
CREATE FUNCTION spind_links(label text, around regclass) RETURNS spind_link[]
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH suggested AS MATERIALIZED (
        SELECT spind_identity(relationship) AS identity, relationship, s AS suggestion
        FROM spind_fk_suggestions s JOIN spind_readable_relationships r USING (id),
             LATERAL (SELECT (r.id, r.dep_relid, r.dep_attnums, r.ref_relid, r.ref_attnums,
                              r.condition, r.subpath)::spind_relationship) AS typed (relationship)
        WHERE spind_links.label IS NULL OR EXISTS (
            SELECT FROM spind_evidence e
            WHERE (e.label, e.dep_relid, e.dep_attnums, e.ref_relid, e.ref_attnums)
                  = (spind_links.label, r.dep_relid, r.dep_attnums, r.ref_relid, r.ref_attnums)
              AND (e.condition, e.subpath) IS NOT DISTINCT FROM (r.condition, r.subpath))),
    decided AS MATERIALIZED (
        SELECT spind_identity(relationship) AS identity, relationship, watched_as
        FROM spind_watched WHERE watched_as <> 'not_validated'),
    -- A constraint with no id yet belongs to the soft-delete suggestion whose plan added it.
    declared AS MATERIALIZED (
        SELECT DISTINCT ON (1) coalesce(live.identity, spind_identity(k.relationship)) AS identity,
               coalesce(live.relationship, k.relationship) AS relationship, name
        FROM spind_own_foreign_keys k
        LEFT JOIN suggested live ON (live.relationship).condition IS NOT NULL
             AND spind_identity(spind_on_all_rows(live.relationship)) = spind_identity(k.relationship)
        ORDER BY 1, is_valid DESC, name),
    scope (rels) AS MATERIALIZED (SELECT spind_label_tables(spind_links.label))
    SELECT ARRAY(
        SELECT (r, dep_path, ref_path, name, coalesce((suggestion).decision, watched_as),
                suggestion,
                coalesce((suggestion).coverage, spind_coverage(n.total, n.orphan_rows + n.placeholder_rows)),
                coalesce((suggestion).orphan_rows, n.orphan_rows),
                coalesce((suggestion).placeholder_rows, n.placeholder_rows))::spind_link
        FROM suggested FULL JOIN declared USING (identity) FULL JOIN decided USING (identity),
             LATERAL (SELECT coalesce(suggested.relationship, declared.relationship,
                                      decided.relationship)) AS chosen (r),
             spind_newest_count(CASE WHEN suggested.identity IS NULL THEN (r).id END, 0) AS n,
             spind_dep_path(r) AS dep_path,
             spind_path((r).ref_relid, (r).ref_attnums) AS ref_path, scope
        WHERE (rels IS NULL OR (r).dep_relid = ANY (rels))
          AND (around IS NULL OR around::oid IN ((r).dep_relid, (r).ref_relid))
        ORDER BY dep_path COLLATE "C", ref_path COLLATE "C", spind_condition_sql(r) COLLATE "C")
    FROM scope;
END;
COMMENT ON FUNCTION spind_links(text, regclass) IS
    'internal: the keys of a label, or of all; with around, those that touch that table';

CREATE FUNCTION spind_linked_tables(links spind_link[], around regclass)
RETURNS TABLE (rel oid, place bigint, schema_name text, table_name text, title text,
               linked_attnums smallint[])
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT c.oid, row_number() OVER (ORDER BY n.nspname, c.relname), n.nspname::text, c.relname::text,
           CASE WHEN min(n.nspname::text) OVER () = max(n.nspname::text) OVER () THEN c.relname::text
                ELSE n.nspname || '.' || c.relname END,
           used.attnums
    FROM (SELECT rel, array_agg(DISTINCT attnum)
          FROM (SELECT (relationship).dep_relid, unnest((relationship).dep_attnums) FROM unnest(links)
                UNION ALL
                SELECT (relationship).ref_relid, unnest((relationship).ref_attnums) FROM unnest(links)
                UNION ALL
                SELECT around::oid, 0::smallint) AS side (rel, attnum)
          GROUP BY rel) AS used (rel, attnums)
    JOIN pg_class c ON c.oid = used.rel JOIN pg_namespace n ON n.oid = c.relnamespace;
END;
COMMENT ON FUNCTION spind_linked_tables(spind_link[], regclass) IS
    'internal: the tables of some keys; a title has the schema only where there are several';

CREATE FUNCTION spind_table_columns(rel oid)
RETURNS TABLE (attnum smallint, name text, type text, not_null boolean, is_primary boolean)
LANGUAGE sql STABLE STRICT SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    SELECT a.attnum, a.attname::text, format_type(a.atttypid, a.atttypmod), a.attnotnull,
           (a.attnum = ANY (primary_key)) IS TRUE
    FROM pg_attribute a, spind_primary_key(rel) AS primary_key
    WHERE a.attrelid = rel AND a.attnum > 0 AND NOT a.attisdropped
      AND spind_may_read(rel, ARRAY[a.attnum]);
END;
COMMENT ON FUNCTION spind_table_columns(oid) IS 'internal: the columns that the current role may read';

CREATE FUNCTION spind_caption(link spind_link) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN nullif(concat_ws(', ',
    CASE WHEN (link).constraint_name IS NULL THEN
             CASE (link).decision WHEN 'declared' THEN 'declared by hand' WHEN 'accepted' THEN 'accepted'
                  ELSE 'suggested' END
         WHEN NOT (spind_constraint_for((link).relationship)).is_valid THEN 'not validated' END,
    CASE (link).orphan_rows WHEN 0 THEN NULL WHEN 1 THEN '1 orphan'
         ELSE (link).orphan_rows::text || ' orphans' END,
    'where ' || spind_condition_sql((link).relationship)), '');
COMMENT ON FUNCTION spind_caption(spind_link) IS
    'internal: how a key stands, in a few words; NULL for a valid constraint';

-- For the formats that know only whole columns.
CREATE FUNCTION spind_whole_columns(link spind_link) RETURNS text[]
LANGUAGE sql STABLE
RETURN spind_column_names((link).relationship.dep_relid, (link).relationship.dep_attnums);
COMMENT ON FUNCTION spind_whole_columns(spind_link) IS 'internal: the dependent columns, with no subpath';

CREATE FUNCTION spind_edge_label(link spind_link) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN concat(array_to_string((link).dep_path[3:], ', '), ' (' || spind_caption(link) || ')');
COMMENT ON FUNCTION spind_edge_label(spind_link) IS 'internal: the words on a key''s line';

-- No format can show a control character, and in most a line break would end the name.
CREATE FUNCTION spind_one_line(name text) RETURNS text
LANGUAGE sql IMMUTABLE STRICT SET search_path = pg_catalog, pg_temp
RETURN regexp_replace(name COLLATE "C", E'[\\x01-\\x1f\\x7f]', ' ', 'g');
COMMENT ON FUNCTION spind_one_line(text) IS 'internal: text with blanks for its control characters';

-- To Mermaid, PK, FK and UK are no words.
CREATE FUNCTION spind_as_word(value text) RETURNS text
LANGUAGE sql IMMUTABLE STRICT SET search_path = pg_catalog, pg_temp
RETURN regexp_replace(btrim(regexp_replace(value COLLATE "C", '[^A-Za-z0-9]+', '_', 'g'), '_'),
                      '^(?=[0-9]|[pfu]k$|$)', 'c', 'i');
COMMENT ON FUNCTION spind_as_word(text) IS 'internal: a name in letters, digits and underscores';
