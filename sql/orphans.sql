-- spind_orphans: the four kinds, and equality in every class of types.
CREATE SCHEMA orphans;
SET search_path = orphans, public;
\set SHOW_CONTEXT never

-- Nulls in the child are no orphans, and a null in the parent hides none.
CREATE TABLE parent (id int UNIQUE, code text UNIQUE, token uuid UNIQUE);
INSERT INTO parent VALUES (1, 'Admin', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'),
                          (42, '007', NULL), (-1, NULL, NULL), (NULL, 'x', NULL);
CREATE TABLE child (id bigint, code varchar(9), id_text text, token_text text, amount numeric);
INSERT INTO child (id) VALUES (1), (NULL), (0), (0), (0), (-1), (10), (9), (7), (7);
INSERT INTO child (code) VALUES ('Admin'), ('admin'), ('Admin '), ('7'), (''), ('Guest');
INSERT INTO child (id_text)
VALUES ('42'), ('042'), (' 42'), ('+42'), ('42.0'), ('43'), ('n/a'), ('3000000000'), ('');
INSERT INTO child (token_text)
VALUES ('a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'), ('A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'),
       ('b0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11'), ('00000000-0000-0000-0000-000000000000'), ('a0ee');
INSERT INTO child (amount) VALUES (42.00), (41.5), (5), ('NaN'), (0.0);

-- -1 is listed as a placeholder, but this parent has it.
SELECT spind_declare('child', '{id}', 'parent', '{id}') AS id \gset
SELECT * FROM spind_orphans(:id);
SELECT * FROM spind_orphans(:id, 1);
SELECT count(*) FROM spind_orphans(:id, 0);
SELECT count(*) FROM spind_orphans(:id, NULL);
SELECT * FROM spind_orphans(:id, -1);

-- It reads what is there now.
INSERT INTO parent VALUES (7), (0);
SELECT * FROM spind_orphans(:id);
DELETE FROM parent WHERE id IN (7, 0);

CREATE FUNCTION listed(dep_column text, ref_column text, OUT value text, OUT kind text)
RETURNS SETOF record LANGUAGE plpgsql AS $$
DECLARE id bigint := spind_declare('child', ARRAY[dep_column], 'parent', ARRAY[ref_column]);
BEGIN RETURN QUERY SELECT quote_literal(o.value), o.kind FROM spind_orphans(id) o; END $$;
SELECT * FROM listed('code', 'code');
SELECT * FROM listed('id_text', 'id');
SELECT * FROM listed('token_text', 'token');
SELECT * FROM listed('amount', 'id');

-- One value on each side: are they equal?
CREATE TYPE mood AS ENUM ('ok', '42');
CREATE TYPE pair AS (a int, b int);
CREATE DOMAIN positive AS int CHECK (VALUE > 0);
CREATE DOMAIN feeling AS mood;
CREATE FUNCTION matches(dep text, ref text) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    id bigint;
    result boolean;
BEGIN
    EXECUTE format('CREATE TABLE d AS SELECT %s AS v; CREATE TABLE r AS SELECT %s AS v', dep, ref);
    id := spind_declare('d', '{v}', 'r', '{v}');
    result := NOT EXISTS (SELECT FROM spind_orphans(id));
    DROP TABLE d, r;
    RETURN result;
END $$;
SET extra_float_digits = -10;
SELECT dep, ref, matches(dep, ref), matches(ref, dep) AS reversed FROM (VALUES
    ($$17::smallint$$, $$17.00$$),
    ($$17::oid$$, $$17::float8$$),
    ($$17::positive$$, $$17::bigint$$),
    ($$0.1::real$$, $$0.1::float8$$),
    ($$0.1::real$$, $$0.1$$),
    ($$0.1234567890123::float8$$, $$0.1234567890124::float8$$),
    ($$'-0'::float8$$, $$0$$),
    ($$'NaN'::real$$, $$'NaN'::numeric$$),
    ($$'17'::text$$, $$17.00$$),
    ($$'1000000000000000'::text$$, $$1e15::float8$$),
    ($$'17.5'::text$$, $$17.5$$),
    ($$'9223372036854775808'::text$$, $$9223372036854775808$$),
    ($$'a'::char(3)$$, $$'a'::name$$),
    ($$'a'::char(3)$$, $$'a '::varchar$$),
    ($$'a'::"char"$$, $$'a'::text COLLATE "POSIX"$$),
    ($$'a'::text COLLATE "C"$$, $$'a'::text COLLATE "POSIX"$$),
    ($$'ok'::mood$$, $$'ok'::text$$),
    ($$'42'::feeling$$, $$42$$),
    ($$'2020-01-01'::date$$, $$'2020-01-01 00:00'::timestamp$$),
    ($$'1 day'::interval$$, $$'24 hours'::interval$$),
    ($$'10.0.0.0/8'::cidr$$, $$'10.0.0.0/8'::cidr$$),
    ($$'{1.0}'::numeric[]$$, $$'{1.00}'::numeric[]$$),
    ($$(1, 1)::pair$$, $$(2, 1)::pair$$),
    -- Validation passes over a value with a null field.
    ($$(1, NULL)::pair$$, $$(2, NULL)::pair$$)) AS cases (dep, ref);
RESET extra_float_digits;
SELECT matches($$''::text$$, $$NULL::mood$$);
SELECT matches($$current_date$$, $$1$$);

-- The same counts as a run, for every pair of columns that it finds a common value in.  A key to a
-- float or to char(n) has an equality of its own.
CREATE TABLE mixed AS
SELECT n::smallint AS small, (n * 2)::bigint AS big, abs(n)::oid AS oid, n / 2.0 AS exact,
       (n / 4.0)::real AS single, n / 10::float8 AS double, (n * 3)::text AS spelled,
       to_char(n, 'FM00')::char(4) AS padded, (n || '.0')::varchar AS dotted, n::name AS name,
       CASE n WHEN 1 THEN '42' ELSE 'ok' END::mood AS mood, md5(n::text)::uuid AS token,
       CASE n % 2 WHEN 0 THEN md5(n::text)::uuid::text ELSE upper(md5(n::text)::uuid::text) END AS quoted,
       date '2020-01-01' + n AS day, timestamp '2020-01-01' + n * interval '12 hours' AS moment,
       ARRAY[n] AS list, ARRAY[n * 2] AS other_list
FROM generate_series(-10, 50) n;
SET client_min_messages = warning;
CREATE TABLE found AS
SELECT * FROM spind_discover(tables => '{mixed}', threshold => 0.01, max_arity => 1, search => 'all', store => false);
ALTER TABLE found ADD id bigint;
UPDATE found SET id = spind_declare('mixed', dep_columns, 'mixed', ref_columns);
SELECT count(*) > 60 AS has_many_pairs,
       count(*) FILTER (WHERE violations <> (SELECT coalesce(sum(rows), 0) FROM spind_orphans(id, NULL))) AS differ
FROM found WHERE NOT ref_columns <@ '{single,double,padded}';

-- Several columns: a null in any of them releases the row.
CREATE TABLE account (tenant int, code text, PRIMARY KEY (tenant, code));
CREATE TABLE entry (code text, tenant int);
INSERT INTO account VALUES (1, 'cash'), (2, 'bank');
INSERT INTO entry VALUES ('cash', 1), ('cash', 2), ('Bank', 2), (NULL, 3), ('cash', 0);
SELECT spind_declare('entry', '{tenant,code}', 'account') AS id \gset
SELECT * FROM spind_orphans(:id);

-- Inheritance children are tables of their own as dependents, and count as parents.
CREATE TABLE old_account () INHERITS (account);
CREATE TABLE old_entry () INHERITS (entry);
INSERT INTO old_account VALUES (2, 'cash');
INSERT INTO old_entry VALUES ('gone', 9);
SELECT * FROM spind_orphans(:id);

DROP SCHEMA orphans CASCADE;
