
-- Diagrams.  Graphviz and Mermaid draw a declared key solid and a suggested one dashed.  Their
-- nodes are numbered, so that a name appears only in a label.

-- Graphviz reads backslash sequences and HTML entities in a plain label.
CREATE FUNCTION spind_dot_string(value text) RETURNS text
LANGUAGE sql IMMUTABLE STRICT SET search_path = pg_catalog, pg_temp
RETURN '"' || replace(regexp_replace(spind_one_line(value), E'["\\\\]', E'\\\\\\&', 'g'),
                      '&', '&amp;') || '"';
COMMENT ON FUNCTION spind_dot_string(text) IS 'internal: a string in the DOT language';

CREATE FUNCTION spind_export_dot(links spind_link[], around regclass) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH node AS MATERIALIZED (SELECT * FROM spind_linked_tables(links, around))
    SELECT concat(
        E'digraph spind {\n  rankdir=LR;\n',
        E'  node [shape=box, style=rounded, fontname="Helvetica"];\n',
        E'  edge [fontname="Helvetica", fontsize=10];\n',
        (SELECT string_agg(format(E'  t%s [label=%s%s];\n', place, spind_dot_string(title),
                                  CASE WHEN rel = around THEN ', penwidth=2' END), '' ORDER BY place)
         FROM node),
        (SELECT string_agg(format(E'  t%s -> t%s [label=%s, %s];\n', dep.place, ref.place,
                                  spind_dot_string(spind_edge_label(links[i])),
                                  CASE WHEN (links[i]).constraint_name IS NOT NULL THEN 'style=solid'
                                       ELSE 'style=dashed, color="#b45309", fontcolor="#b45309"' END),
                           '' ORDER BY i)
         FROM generate_subscripts(links, 1) i
         JOIN node dep ON dep.rel = (links[i]).relationship.dep_relid
         JOIN node ref ON ref.rel = (links[i]).relationship.ref_relid),
        E'}\n');
END;
COMMENT ON FUNCTION spind_export_dot(spind_link[], regclass) IS 'internal: a graph for Graphviz';

-- Mermaid reads Markdown, HTML and directives in a label, and the word "direction" anywhere.  So
-- all punctuation but the harmless is written by its number.
CREATE FUNCTION spind_mermaid_string(value text) RETURNS text
LANGUAGE sql IMMUTABLE STRICT SET search_path = pg_catalog, pg_temp
RETURN (SELECT '"' || regexp_replace(
            string_agg(CASE WHEN ascii(letter) > 127 OR letter ~ '[A-Za-z0-9(),]'
                                 OR (letter IN ('_', '.') AND before ~ '[A-Za-z0-9]' AND after ~ '[A-Za-z0-9]')
                                 OR (letter = ' ' AND before <> ' ' AND after IS NOT NULL)
                            THEN letter ELSE format('#%s;', ascii(letter)) END, '' ORDER BY place),
            '(directio)n', E'\\1#110;', 'gi') || '"'
        FROM (SELECT letter COLLATE "C", place, lag(letter) OVER w COLLATE "C", lead(letter) OVER w COLLATE "C"
              FROM string_to_table(spind_one_line(value), NULL) WITH ORDINALITY AS listed (letter, place)
              WINDOW w AS (ORDER BY place)) AS spelled (letter, place, before, after));
COMMENT ON FUNCTION spind_mermaid_string(text) IS 'internal: a string in a Mermaid diagram';

-- Only the columns of keys are drawn.  One whose name is no word has that name as its comment.
CREATE FUNCTION spind_export_mermaid(links spind_link[], around regclass) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH node AS MATERIALIZED (SELECT * FROM spind_linked_tables(links, around))
    SELECT concat(
        E'erDiagram\n',
        (SELECT string_agg(format(E'  t%s[%s] {\n%s  }\n', place, spind_mermaid_string(title), (
                    SELECT string_agg(format(E'    %s %s%s%s\n', spind_as_word(c.type), word,
                                             CASE WHEN c.is_primary THEN ' PK' END,
                                             CASE WHEN word <> c.name THEN ' ' || spind_mermaid_string(c.name) END),
                                      '' ORDER BY c.attnum)
                    FROM spind_table_columns(rel) c, spind_as_word(c.name) AS word
                    WHERE c.is_primary OR c.attnum = ANY (linked_attnums))), '' ORDER BY place)
         FROM node),
        (SELECT string_agg(format(E'  t%s }o%s%s t%s : %s\n', dep.place,
                                  CASE WHEN (links[i]).constraint_name IS NULL THEN '..' ELSE '--' END,
                                  CASE WHEN (links[i]).relationship.condition IS NULL
                                        AND (SELECT bool_and((pair.dep).not_null)
                                             FROM spind_column_pairs((links[i]).relationship) pair)
                                       THEN '||' ELSE 'o|' END,
                                  ref.place, spind_mermaid_string(spind_edge_label(links[i]))), '' ORDER BY i)
         FROM generate_subscripts(links, 1) i
         JOIN node dep ON dep.rel = (links[i]).relationship.dep_relid
         JOIN node ref ON ref.rel = (links[i]).relationship.ref_relid));
END;
COMMENT ON FUNCTION spind_export_mermaid(spind_link[], regclass) IS 'internal: an erDiagram for Mermaid';

-- A quoted name in DBML has the escapes of JSON.
CREATE FUNCTION spind_dbml_names(names text[], separator text) RETURNS text
LANGUAGE sql STABLE STRICT SET search_path = pg_catalog, pg_temp
RETURN (SELECT string_agg(to_json(name)::text, separator ORDER BY place)
        FROM unnest(names) WITH ORDINALITY AS listed (name, place));
COMMENT ON FUNCTION spind_dbml_names(text[], text) IS 'internal: names in DBML';

-- DBML has colours but no dashes, and allows one reference between two different sets of columns.
CREATE FUNCTION spind_export_dbml(links spind_link[], around regclass) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN concat(
    E'// Suggested keys are orange.\n',
    (SELECT string_agg(format(E'\nTable %s {\n%s%s}\n', spind_dbml_names(ARRAY[schema_name, table_name], '.'),
                              columns, CASE WHEN cardinality(primary_key) > 1 THEN format(
                                  E'  indexes {\n    (%s) [pk]\n  }\n', spind_dbml_names(primary_key, ', ')) END),
                       '' ORDER BY place)
     FROM spind_linked_tables(links, around),
          spind_primary_key(rel) AS key_attnums,
          spind_column_names(rel, CASE WHEN spind_may_read(rel, key_attnums) THEN key_attnums END) AS primary_key,
          LATERAL (SELECT string_agg(format(E'  %s%s\n', spind_dbml_names(ARRAY[c.name, c.type], ' '),
                                            CASE WHEN ARRAY[c.name] = primary_key THEN ' [pk]'
                                                 WHEN c.not_null THEN ' [not null]' END), '' ORDER BY c.attnum)
                   FROM spind_table_columns(rel) c) AS listed (columns)
     WHERE columns IS NOT NULL),
    (SELECT string_agg(format(E'\n// %s\nRef: %s > %s%s\n', spind_one_line(spind_edge_label(link)),
                              dep, ref, CASE WHEN (link).constraint_name IS NULL THEN ' [color: #b45309]' END),
                       '' ORDER BY i)
     FROM (SELECT DISTINCT ON (least(dep, ref), greatest(dep, ref)) i, link, dep, ref
           FROM generate_subscripts(links, 1) i, LATERAL (SELECT links[i]) AS nth (link),
                format('%s.(%s)', spind_dbml_names((link).dep_path[:2], '.'),
                       spind_dbml_names(spind_whole_columns(link), ', ')) AS dep,
                format('%s.(%s)', spind_dbml_names((link).ref_path[:2], '.'),
                       spind_dbml_names((link).ref_path[3:], ', ')) AS ref
           WHERE dep <> ref
           ORDER BY least(dep, ref), greatest(dep, ref), (link).constraint_name IS NULL, i) AS drawn));
COMMENT ON FUNCTION spind_export_dbml(spind_link[], regclass) IS 'internal: the tables and keys in DBML';
