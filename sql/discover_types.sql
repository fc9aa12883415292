-- Which values are equal, and which columns are compared at all.
SET client_min_messages = warning;
CREATE SCHEMA types;
CREATE SCHEMA types_tried;  -- test/scripts/both_ways.sh reads these tables again
SET search_path = types, public;

-- Gives each value a one-row column of its own, and returns the dependencies as pairs of positions.
CREATE FUNCTION equal_pairs(expressions text[], compare text) RETURNS TABLE (dep int, ref int)
LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE (SELECT format('CREATE TABLE types.one_row AS SELECT %s',
                           string_agg(format('%s AS "%s"', expression, place), ', '))
             FROM unnest(expressions) WITH ORDINALITY e (expression, place));
    RETURN QUERY SELECT dep_columns[1]::int, ref_columns[1]::int
                 FROM public.spind_discover(tables => ARRAY[to_regclass('types.one_row')],
                                            max_arity => 1, compare => compare, store => false);
    ALTER TABLE types.one_row SET SCHEMA types_tried;
    EXECUTE format('ALTER TABLE types_tried.one_row RENAME TO %I', 't' || 'types_tried.one_row'::text::regclass::oid);
END $$;

-- Each line of the argument lists values, with " = " between them, that must equal one another and
-- nothing on any other line.  Returns what spind sees differently.
CREATE FUNCTION disagreements(lines text, compare text DEFAULT 'value') RETURNS SETOF text
LANGUAGE sql SET jit = off AS $$
    WITH value AS (
        SELECT row_number() OVER (ORDER BY line_number, place) AS id, line_number, expression
        FROM regexp_split_to_table(trim(lines, E' \n'), '\n(?! *=)') WITH ORDINALITY l (line, line_number),
             regexp_split_to_table(trim(line), '\s+= ') WITH ORDINALITY e (expression, place)),
    found AS MATERIALIZED (
        SELECT * FROM types.equal_pairs(ARRAY(SELECT expression FROM value ORDER BY id), compare))
    SELECT format('%s %s %s', a.expression,
                  CASE WHEN dep IS NULL THEN 'misses' ELSE 'matches' END, b.expression)
    FROM value a CROSS JOIN value b LEFT JOIN found ON (dep, ref) = (a.id, b.id)
    WHERE (a.line_number = b.line_number AND a.id <> b.id) <> (dep IS NOT NULL)
    ORDER BY a.id, b.id $$;

-- The check itself can fail, in both ways.
SELECT disagreements($$
    1 = 2
    2::bigint $$);

CREATE DOMAIN amount AS numeric;
CREATE DOMAIN price AS amount;
CREATE DOMAIN code AS char(5);
CREATE DOMAIN day AS date;
CREATE DOMAIN flag AS boolean;
CREATE DOMAIN list AS int[];
CREATE TYPE mood AS ENUM ('a', 'ab', 'ab ', '42');
CREATE TYPE other_mood AS ENUM ('ab', 'a');
CREATE DOMAIN some_mood AS mood;
CREATE TYPE pair AS (n numeric, t text);
CREATE TYPE other_pair AS (n numeric, t text);
CREATE EXTENSION citext SCHEMA types;

-- Whole numbers, to the limits of each type and past them.
SELECT disagreements($$
    17::int2 = 17 = 17::int8 = 17::oid = 17.00 = 17::float4 = 17::float8 = 17.0::price
    -17 = -17.0 = -17::float8
    0 = 0::oid = 0.000 = '-0'::float4 = '-0'::float8 = 0::float8 = '-0.0'::numeric
    -1 = -1::int2
    4294967295::oid = 4294967295 = 4294967295::float8
    (-32768)::int2 = -32768::numeric
    10000 = 1e4 = 1e4::float4
    100000000 = 1e8 = 1e8::float4 = 1e8::float8
    9223372036854775807 = 9223372036854775807.0
    9223372036854775806
    9223372036854775808
    '-9223372036854775808'::int8 = -9223372036854775808.00
    -9223372036854775809
    18446744073709551633
    1000000000000000000 = 1e18 = 1e18::float4 = 1e18::float8
    1e19 = 1e19::float8
    -1e19 = -1e19::float8
$$);

-- Fractions, short and long, and in both of numeric's storage formats.
SELECT disagreements($$
    1.5 = 1.50 = 1.5::numeric(200, 100) = 1.5::float4 = 1.5::float8 = 1.5::amount
    -1.5 = -1.5::numeric(200, 100) = -1.5::float8
    15000
    0.00015 = 0.00015::float8
    0.15
    10001
    1.0001 = 1.0001::float4
    922337203685477.5807
    922337203685477.5808
    1234567890123456789012345.678 = 1234567890123456789012345.678000
    -1234567890123456789012345.678
    12345678901234567890123456780
    1234567890123456789012345.679
    1e-252 = 1e-252::float8
    1e-256 = 1e-256::float8
    1e-260 = 1e-260::float8
    1e300 = 1e300::float8
    1e131071
    1e-16383
    repeat('7', 9000)::numeric = (repeat('7', 9000) || '.0')::numeric
    repeat('7', 9000)::numeric + 1
$$);

-- A float is the decimal that it prints as.
SELECT disagreements($$
    0.1 = 0.1::float4 = 0.1::float8
    0.1::float4::float8 = 0.10000000149011612
    0.1::float8 + 0.2::float8 = 0.30000000000000004
    0.3 = 0.3::float8
    16777217::float4 = 16777216
    16777217
    123456789::float4 = 123456790
    123456792
    9007199254740993::float8 = 9007199254740992
    9007199254740993
    (2 ^ 63)::float8 = 9223372036854776000
    (2 ^ 62)::float8 = 4611686018427388000
    4611686018427387904
    '1.7976931348623157e308'::float8 = 1.7976931348623157e308
    '5e-324'::float8 = 5e-324
    '1e-45'::float4 = 1e-45
    'NaN'::float4 = 'NaN'::float8 = 'NaN'::numeric = -('NaN'::float8)
    'Infinity'::float4 = 'Infinity'::float8 = 'Infinity'::numeric
    '-Infinity'::float4 = '-Infinity'::float8 = '-Infinity'::numeric
$$);

-- Text: the same bytes, and only char(n) loses its trailing blanks.
SELECT disagreements($$
    'ab'::text = 'ab'::varchar(9) = 'ab'::char(2) = 'ab'::char(30) = 'ab'::name = 'ab'::code
        = 'ab'::mood = 'ab'::other_mood = 'ab'::some_mood = 'ab'::text COLLATE "POSIX"
    'ab '::text = 'ab '::varchar = 'ab '::name = 'ab '::mood
    ' ab'::text = ' ab'::char(4)
    E'ab\t'::text = E'ab\t'::char(4)
    'AB'::text
    'a'::text = 'a'::"char" = 'a'::mood = 'a'::other_mood
    ''::text = ''::char(8) = ''::"char" = ''::name
    ' '::text = ' '::"char"
    (-56)::"char" = (-56)::"char"::text
    U&'\00E9'::text = U&'\00E9'::char(3)
    U&'e\0301'::text
$$);

-- Text equals a number or a uuid only in the plain spelling.
SELECT disagreements($$
    42 = 42.0 = 42::float8 = '42'::text = '42'::char(6) = '42'::name = '42'::mood
    '042'::text
    '+42'::text
    '42.0'::text
    ' 42'::text
    '42 '::text
    -42 = '-42'::text
    '-042'::text
    0 = '0'::text = '0'::"char"
    '-0'::text
    '-'::text
    1.5
    '1.5'::text
    'NaN'::numeric
    'NaN'::text
    9223372036854775807 = '9223372036854775807'::text
    -9223372036854775808 = '-9223372036854775808'::text
    9223372036854775808
    '9223372036854775808'::text = '9223372036854775808'::varchar
    'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::uuid = 'A0EEBC999C0B4EF8BB6D6BB9BD380A11'::uuid
        = 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::text = 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::char(40)
    'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'::text
    'a0eebc999c0b4ef8bb6d6bb9bd380a11'::text
    '{a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11}'::text
    'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a12'::uuid
    '00000000-0000-0000-0000-000000000000'::uuid
    'ffffffff-ffff-ffff-ffff-ffffffffffff'::uuid = 'ffffffff-ffff-ffff-ffff-ffffffffffff'::text
$$);

-- Dates and times.
SELECT disagreements($$
    date '2024-02-29' = timestamp '2024-02-29 00:00' = '2024-02-29'::day
    timestamp '2024-02-29 00:00:00.000001'
    timestamptz '2024-02-29 00:00+00' = timestamptz '2024-02-29 05:30+05:30'
    '2024-02-29'::text
    date '2000-01-01' = timestamp '2000-01-01'
    timestamptz '2000-01-01 00:00+00'
    date '2000-01-02' = timestamp '2000-01-02'
    timestamp '2000-01-01 00:00:00.000001'
    date '1999-12-31' = timestamp '1999-12-31'
    timestamp '1999-12-31 23:59:59.999999'
    timestamp '2000-01-01 00:35:47.483647'
    timestamp '1999-12-31 23:24:12.516352'
    0
    date '4713-01-01 BC' = timestamp '4713-01-01 BC'
    date '294276-12-31' = timestamp '294276-12-31'
    date '294277-01-01'
    date '5874897-12-31' = '5874897-12-31'::day
    date 'infinity' = timestamp 'infinity'
    date '-infinity' = timestamp '-infinity'
    timestamptz 'infinity'
    time '00:00' = time(0) '00:00:00.1'
    time '24:00'
    interval '0' = interval '1 day -24 hours'
    interval '1 month' = interval '30 days' = interval '720 hours'
    interval '-1 month' = interval '-29 days -24 hours'
    interval '1 year' = interval '360 days'
    interval '365 days'
    interval '178000000 years' = interval '177999999 years 360 days'
    interval '213503982 days 08:01:49.551616'
    timetz '12:00+00' = timetz '12:00 UTC'
    timetz '13:00+01'
$$);

-- The other types that are equal by their own operator, each in a class of its own.
SELECT disagreements($$
    true = 'yes'::flag
    false
    1
    'true'::text
    1::money = 1.001::money
    0.01::money
    'ab'::bytea = '\x6162'::bytea
    '\x616200'::bytea
    '1'::bytea
    'ab'::text
    inet '10.0.0.1' = inet '10.0.0.1/32'
    inet '10.0.0.1/8'
    inet '10.0.0.0/8'
    cidr '10.0.0.0/8' = cidr '10/8'
    inet '::ffff:10.0.0.1' = inet '::FFFF:a00:1'
    inet 'a00:1::/32'
    macaddr '08:00:2b:01:02:03' = macaddr '0800.2B01.0203'
    macaddr '08:00:2b:01:02:04'
    'ab'::citext = 'AB'::citext
    'ab '::citext
    '1'::citext
$$);

-- Any other type is a class of its own, whose values are equal when they print the same.
SELECT disagreements($$
    '{1}'::int[] = ARRAY[1] = '{1}'::list
    '{1}'::bigint[]
    '[2:2]={1}'::int[]
    '{1}'::text
    '{1.0}'::numeric[] = ARRAY[1.0]
    '{1.00}'::numeric[]
    '{NULL}'::text[] = ARRAY[NULL::text]
    '{"NULL"}'::text[]
    '{ab}'::citext[]
    '{AB}'::citext[]
    '(1.0,a)'::pair = ROW(1.0, 'a')::pair
    '(1.00,a)'::pair
    '(1.0,a)'::other_pair
    '(,)'::pair = ROW(NULL, NULL)::pair
    int4range '[1,3)' = int4range '[1,2]'
    int8range '[1,3)'
    jsonb '{"a": 1, "b": 2}' = jsonb '{"b":2,"a":1}'
    jsonb '1'
    jsonb '1.0'
    1
    tsvector 'a b' = tsvector 'b a a'
    B'1'::bit(1)
    pg_lsn '0/1' = pg_lsn '00/01'
$$);

-- Values that are stored compressed or out of line equal those that are not.
CREATE TABLE toasted (compressed text, external text, plain text, padded char(7000), other text);
ALTER TABLE toasted ALTER external SET STORAGE EXTERNAL, ALTER plain SET STORAGE PLAIN;
INSERT INTO toasted SELECT v, v, v, v, v || '.' FROM repeat('spind', 1000) v;
SELECT pg_column_size(compressed) < 1000 AS is_compressed,
       pg_relation_size(reltoastrelid) > 0 AS is_out_of_line
FROM toasted, pg_class WHERE oid = 'toasted'::regclass;
SELECT dep_columns, array_agg(ref_columns[1] ORDER BY ref_columns)
FROM spind_discover(tables => '{toasted}', max_arity => 1, store => false) GROUP BY 1 ORDER BY 1;

-- A type with no btree equality is skipped, also inside another type, unless compared as text.
CREATE DOMAIN document AS json;
CREATE TYPE located AS (p point);
CREATE TABLE unordered AS
SELECT '1'::json, point '(1,1)', box '(1,1),(0,0)', '1'::xid, '{1}'::json[] AS jsons,
       '1'::document, ROW('(1,1)')::located AS located, 1 AS id;
SELECT count(*) FROM spind_discover(tables => '{unordered}', label => 'types');
SELECT column_name, reason FROM spind_skipped WHERE label = 'types' ORDER BY 1;
SELECT ref_columns FROM spind_discover(tables => '{unordered}', compare => 'text', label => 'types')
WHERE dep_columns = '{id}' ORDER BY 1;
SELECT count(*) FROM spind_skipped WHERE label = 'types';

-- Which classes meet: an empty column is included in each column that it is compared with.
CREATE TABLE classes (number int, text text, uuid uuid, date date, timestamp timestamp,
                      timestamptz timestamptz, inet inet, cidr cidr, citext citext, mood mood);
SELECT dep_columns, array_agg(ref_columns[1] ORDER BY ref_columns)
FROM spind_discover(tables => '{classes}', include_empty => true, store => false)
GROUP BY 1 ORDER BY 1;

-- Casts that users define are never called.
CREATE FUNCTION mood_text(mood) RETURNS text LANGUAGE sql AS $$SELECT 'cast'$$;
CREATE FUNCTION pair_text(pair) RETURNS text LANGUAGE sql AS $$SELECT 'cast'$$;
CREATE CAST (mood AS text) WITH FUNCTION mood_text AS IMPLICIT;
CREATE CAST (pair AS text) WITH FUNCTION pair_text AS IMPLICIT;
SELECT disagreements($$
    'ab'::mood = 'ab'::text
    '(1,a)'::pair
    '(2,a)'::pair
    'cast'::text = 'ab'::mood::text = '(1,a)'::pair::text
$$);

-- compare => 'text' goes by the built-in conversion to text.
PREPARE as_text AS SELECT disagreements($$
    17 = 17::numeric = 17::float8 = 17::oid = '17'::text = '17'::jsonb = '17'::json = '17'::citext
    17.0 = '17.0'::text
    0 = 0::float8
    '-0'::float8 = '-0'::text
    0.1::float8 + 0.2::float8 = '0.30000000000000004'::text
    1e20::float8 = '1e+20'::text
    1e20 = '100000000000000000000'::text
    'NaN'::numeric = 'NaN'::float4 = 'NaN'::text
    true = 'true'::text
    't'::text
    'ab'::char(5) = 'ab'::text = 'ab'::name = 'ab'::types.mood = 'ab'::types.citext
    'AB'::types.citext
    date '2024-02-03' = '2024-02-03'::text
    timestamp '2024-02-03' = '2024-02-03 00:00:00'::text
    timestamptz '2024-02-03 05:30+05:30' = '2024-02-03 00:00:00+00'::text
    interval '1 month' = '1 mon'::text
    interval '30 days' = '30 days'::text
    '\x6162'::bytea = '\x6162'::text
    inet '10.0.0.1' = cidr '10.0.0.1' = '10.0.0.1/32'::text
    'A0EEBC999C0B4EF8BB6D6BB9BD380A11'::uuid = 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'::text
    1234.5::money = '$1,234.50'::text
    '{1}'::int[] = '{1}'::bigint[] = '{1}'::text
    ARRAY[date '2024-02-03'] = '{2024-02-03}'::text
    '(1,a)'::types.pair = '(1,a)'::text
    point '(1,2)' = '(1,2)'::text
    'types.toasted'::regclass = 'types.toasted'::text
    'cast'::text
$$, 'text');
EXECUTE as_text;

-- No setting changes a result.
SET DateStyle = 'German, DMY';
SET IntervalStyle = iso_8601;
SET TimeZone = 'Asia/Kolkata';
SET extra_float_digits = -14;
SET bytea_output = escape;
SET quote_all_identifiers = on;
EXECUTE as_text;
SELECT disagreements($$
    1.25::float8 = 1.25
    1.26::float8
    '{1.25}'::float8[]
    '{1.26}'::float8[]
$$);
SELECT current_setting('DateStyle') AS still_set, current_setting('search_path') AS still_set;
RESET ALL;

SET client_min_messages = warning;
DROP SCHEMA types, types_tried CASCADE;
DELETE FROM spind_runs;
