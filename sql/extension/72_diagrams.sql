
-- Diagrams.  Graphviz and Mermaid draw a declared key solid and a suggested one dashed.  Their
-- nodes are numbered, so that a name appears only in a label.

-- Graphviz reads backslash sequences and HTML entities in a plain label.
CREATE FUNCTION spind_dot_string(value text) RETURNS text
LANGUAGE sql IMMUTABLE STRICT SET search_path = pg_catalog, pg_temp
RETURN '"' || replace(regexp_replace(spind_one_line(value), E'["\\\\]', E'\\\\\\&', 'g'),
                      '&', '&amp;') || '"';
COMMENT ON FUNCTION spind_dot_string(text) IS 'internal: a string in the DOT language';

CREATE FUNCTION spind_edge_label(link spind_link) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN concat(array_to_string((link).dep_path[3:], ', '), ' (' || spind_caption(link) || ')');
COMMENT ON FUNCTION spind_edge_label(spind_link) IS 'internal: the words on a key''s line';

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
