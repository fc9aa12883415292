-- Text under a nondeterministic collation is a class per collation, and equal by that collation.
SELECT count(*) = 0 AS lacks_icu FROM pg_collation WHERE collname = 'und-x-icu' \gset
\if :lacks_icu
\quit
\endif
SET client_min_messages = warning;
CREATE SCHEMA collations;
SET search_path = collations, public;
CREATE COLLATION any_case (provider = icu, locale = 'und-u-ks-level2', deterministic = false);
CREATE COLLATION any_accent (provider = icu, locale = 'und-u-ks-level1', deterministic = false);
CREATE COLLATION ordinary (provider = icu, locale = 'und-u-ks-level1');
CREATE DOMAIN login AS text COLLATE any_case;

CREATE TABLE words (
    lower text COLLATE any_case, upper varchar COLLATE any_case, padded char(9) COLLATE any_case,
    login login, decomposed text COLLATE any_case, unaccented text COLLATE any_case,
    loose text COLLATE any_accent, loose_unaccented text COLLATE any_accent,
    bytes text, ordinary text COLLATE ordinary, ordinary_upper text COLLATE ordinary);
INSERT INTO words VALUES (
    U&'caf\00E9', U&'CAF\00C9', U&'Caf\00E9', U&'cAf\00E9', U&'cafe\0301', 'cafe',
    U&'caf\00E9', 'CAFE', U&'caf\00E9', U&'caf\00E9', U&'CAF\00C9');
SELECT dep_columns, array_agg(ref_columns[1] ORDER BY ref_columns)
FROM spind_discover('collations', max_arity => 1, store => false) GROUP BY 1 ORDER BY 1;

-- As text, only the bytes count.
SELECT ref_columns FROM spind_discover('collations', compare => 'text', max_arity => 1, store => false)
WHERE dep_columns = '{lower}' ORDER BY 1;
DROP TABLE words;

-- Spellings of one value count as one, also in a combination.  Such text meets no number.
CREATE TABLE child (name text COLLATE any_case, n int);
CREATE TABLE parent (name text COLLATE any_case, n int);
CREATE TABLE digits (name text COLLATE any_case);
INSERT INTO child VALUES ('ann', 1), ('ANN', 1), ('Bob', 2), ('eve', 2);
INSERT INTO parent VALUES ('Ann', 1), ('bob', 2), ('BOB', 3);
INSERT INTO digits VALUES ('1'), ('2');
SELECT dep_table, dep_columns, ref_table, ref_columns, total, violations, dep_distinct, ref_distinct,
       ref_is_unique
FROM spind_discover('collations', 0.75, store => false) ORDER BY 1, 2;

DROP SCHEMA collations CASCADE;
