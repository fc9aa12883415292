
-- Settings for dbt and tbls.  Both leave out what the tool learns from a constraint.

-- A JSON string is a YAML string, but for a few characters that YAML forbids or takes for line
-- breaks.  The dollar is escaped because tbls would expand it.
CREATE FUNCTION spind_yaml_string(value text) RETURNS text
LANGUAGE sql STABLE STRICT SET search_path = pg_catalog, pg_temp
RETURN (SELECT string_agg(CASE WHEN code IN (36, 127, 8232, 8233, 65279, 65534, 65535) OR code BETWEEN 128 AND 159
                               THEN E'\\u' || lpad(to_hex(code), 4, '0') ELSE letter END, '' ORDER BY place)
        FROM string_to_table(to_json(value)::text, NULL) WITH ORDINALITY AS listed (letter, place),
             LATERAL (SELECT CASE WHEN getdatabaseencoding() = 'UTF8' OR letter COLLATE "C" <= E'\x7f'
                                  THEN ascii(letter) END) AS numbered (code));
COMMENT ON FUNCTION spind_yaml_string(text) IS 'internal: a string in YAML';

CREATE FUNCTION spind_yaml_list(items text[]) RETURNS text
LANGUAGE sql STABLE STRICT SET search_path = pg_catalog, pg_temp
RETURN (SELECT '[' || string_agg(spind_yaml_string(item), ', ' ORDER BY place) || ']'
        FROM unnest(items) WITH ORDINALITY AS listed (item, place));
COMMENT ON FUNCTION spind_yaml_list(text[]) IS 'internal: a list of strings in YAML';

CREATE FUNCTION spind_export_tbls(links spind_link[]) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN (SELECT 'relations:' || coalesce(E'\n' || string_agg(format(
                   E'  - table: %s\n    columns: %s\n    parentTable: %s\n    parentColumns: %s\n    def: %s\n',
                   spind_yaml_string(array_to_string(link.dep_path[:2], '.')),
                   spind_yaml_list(spind_whole_columns(links[ordinality])),
                   spind_yaml_string(array_to_string(link.ref_path[:2], '.')), spind_yaml_list(link.ref_path[3:]),
                   spind_yaml_string('spind: ' || spind_edge_label(links[ordinality]))),
                   '' ORDER BY ordinality), E' []\n')
        FROM unnest(links) WITH ORDINALITY AS link WHERE link.constraint_name IS NULL);
COMMENT ON FUNCTION spind_export_tbls(spind_link[]) IS 'internal: the relations of a .tbls.yml';

-- dbt pastes names into SQL as they are, after running them as Jinja templates, some of them
-- twice.  An identifier with Unicode escapes has no brace to start a template with.
CREATE FUNCTION spind_dbt_identifier(name text) RETURNS text
LANGUAGE sql IMMUTABLE STRICT SET search_path = pg_catalog, pg_temp
RETURN (SELECT CASE WHEN count(*) FILTER (WHERE is_special) = 0 THEN quote_ident(name)
                    ELSE 'U&"' || string_agg(CASE WHEN is_special OR letter = '"'
                                                  THEN '!' || lpad(to_hex(ascii(letter)), 4, '0')
                                                  ELSE replace(letter, '!', '!!') END, '' ORDER BY place)
                         || '" UESCAPE ''!''' END
        FROM string_to_table(name, NULL) WITH ORDINALITY AS listed (letter, place),
             LATERAL (SELECT letter COLLATE "C" < ' ' OR letter IN ('{', '}', E'\\')) AS judged (is_special));
COMMENT ON FUNCTION spind_dbt_identifier(text) IS 'internal: a name in SQL that is no template';

CREATE FUNCTION spind_dbt_name(name text) RETURNS text
LANGUAGE sql STABLE STRICT SET search_path = pg_catalog, pg_temp
RETURN CASE WHEN name COLLATE "C" ~ '^[A-Za-z0-9_]+$' THEN name
            ELSE spind_as_word(name) || '_' || left(encode(spind_digest(name), 'hex'), 6) END;
COMMENT ON FUNCTION spind_dbt_name(text) IS 'internal: what source() calls a schema or a table';

-- Two rows compare only if their fields have the very same types.
CREATE FUNCTION spind_dbt_operand(col spind_column, other spind_column, is_row boolean) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN (SELECT CASE WHEN is_row AND (col).type_class = 'timestamp' AND (other).type_class = 'timestamp'
                    THEN source || '::timestamp'
                    WHEN NOT is_row AND spind_is_number(col) AND spind_is_number(other)
                    THEN spind_operand(col, source)
                    WHEN spind_is_number(col) THEN spind_as_text(col, source)
                    ELSE source || '::text' END
        FROM spind_dbt_identifier((col).name) AS source);
COMMENT ON FUNCTION spind_dbt_operand(spind_column, spind_column, boolean) IS
    'internal: a column, in a form that compares by value with one of another type';

-- The test compares one value, so several columns become a row.  Like a foreign key, it passes
-- over a row with a null in it.  dbt names a test after its arguments, so one with a condition needs
-- a name of its own.
CREATE FUNCTION spind_dbt_test(link spind_link) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN (SELECT format(E'          - relationships:\n              arguments:\n'
                      '                column_name: %s\n                to: %s\n                field: %s\n%s',
                      spind_yaml_string(format(max(shape), string_agg(
                          CASE WHEN types_differ THEN spind_dbt_operand(dep, ref, is_row)
                               ELSE spind_dbt_identifier((dep).name) END, ', ' ORDER BY place))),
                      spind_yaml_string(format('source(%L, %L)', spind_dbt_name((link).ref_path[1]),
                                               spind_dbt_name((link).ref_path[2]))),
                      spind_yaml_string(format(max(shape), string_agg(
                          CASE WHEN types_differ THEN spind_dbt_operand(ref, dep, is_row)
                               ELSE spind_dbt_identifier((ref).name) END, ', ' ORDER BY place))),
                      format(E'              name: spind_%s\n', (link).relationship.id)
                          || E'              config:\n                where: '
                          || spind_yaml_string(spind_condition_sql((link).relationship)) || E'\n')
        FROM spind_column_pairs((link).relationship),
             LATERAL (SELECT cardinality((link).relationship.dep_attnums) > 1) AS counted (is_row),
             LATERAL (SELECT CASE WHEN is_row THEN '(%s)' ELSE '%s' END,
                             NOT spind_can_reference(dep, ref)
                             OR (is_row AND ((dep).type <> (ref).type OR (dep).is_domain OR (ref).is_domain))
                     ) AS spelled (shape, types_differ));
COMMENT ON FUNCTION spind_dbt_test(spind_link) IS 'internal: a relationships test of dbt';

CREATE FUNCTION spind_export_dbt(links spind_link[]) RETURNS text
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    WITH unenforced AS MATERIALIZED (
        SELECT i, link, (link).relationship.subpath IS NULL
                        AND coalesce(spind_condition_sql((link).relationship), '') !~ '[{][{%#]' AS can_test
        FROM generate_subscripts(links, 1) i, LATERAL (SELECT links[i]) AS nth (link)
        WHERE (link).constraint_name IS NULL OR NOT (spind_constraint_for((link).relationship)).is_valid),
    tested AS (SELECT * FROM unenforced WHERE can_test),
    source AS (
        SELECT schema_name, min(place) AS place,
               string_agg(format(E'      - name: %s\n%s%s', spind_yaml_string(spind_dbt_name(table_name)),
                                 '        identifier: ' || spind_yaml_string(nullif(
                                     spind_dbt_identifier(table_name), spind_dbt_name(table_name))) || E'\n',
                                 E'        data_tests:\n' || (
                                     SELECT string_agg(spind_dbt_test(link), '' ORDER BY i) FROM tested
                                     WHERE (link).relationship.dep_relid = rel)), '' ORDER BY place) AS tables
        FROM spind_linked_tables(ARRAY(SELECT link FROM tested), NULL) GROUP BY schema_name)
    SELECT coalesce('# No relationships test fits these ids, which spind_check can watch: '
                    || (SELECT string_agg((link).relationship.id::text, ', ' ORDER BY i)
                        FROM unenforced WHERE NOT can_test) || E'\n', '')
           || E'version: 2\nsources:' || coalesce(E'\n' || string_agg(format(
               E'  - name: %s\n    schema: %s\n    quoting: {schema: false, identifier: false}\n    tables:\n%s',
               spind_yaml_string(spind_dbt_name(schema_name)),
               spind_yaml_string(spind_dbt_identifier(schema_name)), tables), '' ORDER BY place), E' []\n')
    FROM source;
END;
COMMENT ON FUNCTION spind_export_dbt(spind_link[]) IS 'internal: sources with tests, for dbt';
