
-- The rows for which a relationship holds.  A condition is never kept as SQL: its column goes by
-- number, so it follows renames and has its privileges checked, and its value is only ever quoted.
--
--   selects        column = value: the value selects the parent
--   live_if_null   column IS NULL: this and the next two pick the rows that are not soft-deleted
--   live_if        column = value
--   live_unless    column IS DISTINCT FROM value

CREATE TYPE spind_condition AS (
    attnum smallint,
    kind   text,
    value  text     -- 0 or 1 for a boolean; never null
);
COMMENT ON TYPE spind_condition IS 'internal: a test on one column of the dependent table';

CREATE FUNCTION spind_is_polymorphic(condition spind_condition) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (condition).kind IS NOT DISTINCT FROM 'selects';
COMMENT ON FUNCTION spind_is_polymorphic(spind_condition) IS
    'internal: whether a condition selects the parent; false for a soft delete, and for none';

CREATE FUNCTION spind_columns_read(dep_attnums smallint[], condition spind_condition)
RETURNS smallint[]
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN condition IS NULL THEN dep_attnums
            ELSE pg_catalog.array_append(dep_attnums, (condition).attnum) END;
COMMENT ON FUNCTION spind_columns_read(smallint[], spind_condition) IS
    'internal: the dependent columns, and that of the condition';
