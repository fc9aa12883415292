-- Columns that are alike: by their values, and by their distributions.

CREATE OR REPLACE FUNCTION spind_internal.find_domains()
RETURNS TABLE (domain_id integer, part integer, relid oid, attnum smallint)
LANGUAGE c STABLE PARALLEL UNSAFE AS 'MODULE_PATHNAME', 'spind_find_domains';
COMMENT ON FUNCTION spind_internal.find_domains() IS 'the members of what spind_domains shows';

CREATE OR REPLACE VIEW @extschema@.spind_domains WITH (security_invoker) AS
WITH member AS (
    SELECT m.domain_id, m.part, m.relid, a.attname::text COLLATE "default" AS column_name,
           format('%I.%I.%I', n.nspname, c.relname, a.attname) COLLATE "default" AS path
    FROM spind_internal.find_domains() m
    JOIN pg_attribute a ON (a.attrelid, a.attnum) = (m.relid, m.attnum)
    JOIN pg_class c ON c.oid = m.relid
    JOIN pg_namespace n ON n.oid = c.relnamespace),
named AS (
    SELECT domain_id, string_agg(name, ', ' ORDER BY part) AS name, array_agg(part ORDER BY part) AS parts
    FROM (SELECT domain_id, part, mode() WITHIN GROUP (ORDER BY column_name) AS name
          FROM member GROUP BY domain_id, part) AS parts
    GROUP BY domain_id)
SELECT domain_id, name, cardinality(parts) AS arity,
       CASE WHEN cardinality(parts) > 1 THEN parts END AS parts, table_count, column_count, columns
FROM named
JOIN (SELECT domain_id, count(DISTINCT relid) AS table_count, count(*) AS column_count,
             array_agg(path ORDER BY path COLLATE "C") AS columns
      FROM member GROUP BY domain_id) AS counted USING (domain_id)
ORDER BY cardinality(parts) > 1, column_count DESC, domain_id;
COMMENT ON VIEW @extschema@.spind_domains IS
    'indexed columns that hold much the same values, and such domains that occur together';
COMMENT ON COLUMN @extschema@.spind_domains.domain_id IS 'holds only within one query';
COMMENT ON COLUMN @extschema@.spind_domains.name IS 'the commonest name among the columns of each part';
COMMENT ON COLUMN @extschema@.spind_domains.parts IS 'the domains that a composite one consists of';

CREATE OR REPLACE FUNCTION @extschema@.spind_similar(k integer DEFAULT 5)
RETURNS TABLE (schema_name text, table_name text, column_name text, rank integer,
               similar_schema text, similar_table text, similar_column text, distance float8)
LANGUAGE c STABLE PARALLEL UNSAFE AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION @extschema@.spind_similar(integer) IS
    'for every indexed numeric column, the k whose distributions are nearest';
