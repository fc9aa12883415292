-- Gives each function of the extension a twin for every argument and every type that converts to
-- that argument's.  An untyped literal would go to the twin for text.
CREATE TEMPORARY VIEW functions AS SELECT * FROM pg_proc WHERE pronamespace = 'spind'::regnamespace;
CREATE TEMPORARY TABLE originals AS TABLE functions;

CREATE TEMPORARY VIEW conversions (source, target) AS
SELECT castsource, casttarget FROM pg_cast WHERE castcontext = 'i' AND castsource <> casttarget
UNION SELECT s.typarray, t.typarray FROM pg_cast, pg_type s, pg_type t
      WHERE castcontext = 'i' AND s.oid = castsource AND t.oid = casttarget AND s.oid <> t.oid AND s.typarray <> 0
UNION SELECT 'record'::regtype, oid FROM pg_type WHERE typtype = 'c'
UNION SELECT 'int2vector'::regtype, 'smallint[]'::regtype
UNION SELECT 'text'::regtype, oid FROM pg_type WHERE typname <> 'text';

SELECT DISTINCT ON (proname, types)
       format('CREATE FUNCTION spind.%I(%s) RETURNS %s LANGUAGE plpgsql AS $$BEGIN END$$',
              proname, array_to_string(types::regtype[], ', '), coalesce(columns, pg_get_function_result(p.oid)))
FROM originals p, generate_series(pronargs - pronargdefaults, pronargs::integer) AS given,
     LATERAL (SELECT ARRAY(SELECT unnest(proargtypes) LIMIT given)) AS called (original),
     unnest(original) WITH ORDINALITY AS argument (target, place) JOIN conversions USING (target),
     LATERAL (SELECT original[:place - 1] || source || original[place + 1:]) AS twin (types),
     LATERAL (SELECT 'TABLE (' || string_agg(format('%I %s', name, type::regtype), ', ') || ')'
              FROM unnest(proargnames, proallargtypes, proargmodes) AS output (name, type, mode)
              WHERE mode <> 'i' AND prorettype = 'record'::regtype) AS returned (columns)
WHERE NOT EXISTS (SELECT FROM originals o
                  WHERE o.proname = p.proname AND ARRAY(SELECT unnest(o.proargtypes) LIMIT given) = types)
\gexec

-- The calls that now reach a twin, or no longer know which function they mean.
SELECT format('%s: %s', p.proname, problem)
FROM originals p LEFT JOIN LATERAL (SELECT tgrelid FROM pg_trigger WHERE tgfoid = p.oid LIMIT 1) t ON true,
     LATERAL (SELECT d.oid::regprocedure::text FROM plpgsql_show_dependency_tb(p.oid, coalesce(tgrelid, 0)) d
              WHERE d.type = 'FUNCTION' AND d.oid IN (SELECT oid FROM functions EXCEPT SELECT oid FROM originals)
              UNION
              SELECT message FROM plpgsql_check_function_tb(p.oid, coalesce(tgrelid, 0), fatal_errors => false)
              WHERE sqlstate = '42725') AS found (problem)
WHERE prolang = (SELECT oid FROM pg_language WHERE lanname = 'plpgsql')
ORDER BY 1;
