
-- The ids.  A relationship gets one when a run first suggests it, or when it is declared.
--
-- The table has no unique index, so runs never wait for each other here.  Two runs that overlap
-- can both number one relationship: the lower id is then the one shown, and either works.
--
-- That a relationship was found says something about the data, so the table is private and is
-- not dumped.  The sequence is, so an id never comes to mean something else after a restore.

CREATE TABLE spind_relationship (
    id          bigint NOT NULL,
    dep_relid   oid NOT NULL,
    dep_attnums smallint[] NOT NULL,
    ref_relid   oid NOT NULL,
    ref_attnums smallint[] NOT NULL,
    condition   spind_condition,
    subpath     text
);
CREATE INDEX spind_relationship_dependent ON spind_relationship (dep_relid, dep_attnums);
CREATE INDEX spind_relationship_id ON spind_relationship (id);
ALTER TABLE spind_relationship ENABLE ROW LEVEL SECURITY, REPLICA IDENTITY FULL;
COMMENT ON TABLE spind_relationship IS 'internal: the relationship behind each id';

CREATE SEQUENCE spind_relationship_ids;
COMMENT ON SEQUENCE spind_relationship_ids IS 'internal: numbers the relationships';
SELECT pg_extension_config_dump('spind_relationship_ids', '');
GRANT SELECT ON spind_relationship_ids TO PUBLIC;

CREATE VIEW spind_readable_relationships WITH (security_barrier) AS
SELECT * FROM spind_relationship
WHERE spind_may_read(dep_relid, spind_columns_read(dep_attnums, condition))
  AND spind_may_read(ref_relid, ref_attnums);
COMMENT ON VIEW spind_readable_relationships IS
    'internal: the relationships of which the current role may read both sides';
GRANT SELECT ON spind_readable_relationships TO PUBLIC;

CREATE FUNCTION spind_dep_columns(r spind_relationship) RETURNS text[]
LANGUAGE sql STABLE
RETURN spind_with_subpath(spind_column_names((r).dep_relid, (r).dep_attnums), (r).subpath);
COMMENT ON FUNCTION spind_dep_columns(spind_relationship) IS
    'internal: the current names of the dependent side, such as tag_ids[]; NULL after a drop';

CREATE FUNCTION spind_is_dropped(id bigint) RETURNS boolean
LANGUAGE sql STABLE STRICT SECURITY DEFINER SET search_path = pg_catalog, pg_temp
RETURN EXISTS (SELECT FROM spind_relationship r
               WHERE r.id = spind_is_dropped.id
                 AND (spind_column_names(r.dep_relid, spind_columns_read(r.dep_attnums, r.condition)) IS NULL
                      OR spind_column_names(r.ref_relid, r.ref_attnums) IS NULL));
COMMENT ON FUNCTION spind_is_dropped(bigint) IS
    'internal: whether a relationship has lost a table or a column';

-- An id that the caller may not see gives the same error as one that was never given out.
CREATE FUNCTION spind_look_up(id bigint) RETURNS spind_relationship
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    r @extschema@.spind_relationship;
BEGIN
    IF id IS NULL THEN
        RAISE null_value_not_allowed USING MESSAGE = 'suggestion id must not be null';
    END IF;
    IF @extschema@.spind_is_dropped(id) THEN
        RAISE undefined_table USING
            MESSAGE = format('a table or column of suggestion %s has been dropped', id),
            HINT = 'Run spind_discover again.';
    END IF;
    SELECT * INTO r FROM @extschema@.spind_readable_relationships readable
    WHERE readable.id = spind_look_up.id;
    IF NOT FOUND THEN
        RAISE undefined_object USING
            MESSAGE = format('suggestion %s does not exist', id),
            HINT = 'spind_fk_suggestions lists the suggestions whose columns you may read.';
    END IF;
    RETURN r;
END $$;
COMMENT ON FUNCTION spind_look_up(bigint) IS 'internal: the relationship with this id, or an error';

CREATE FUNCTION spind_checked_columns(rel regclass, names text[]) RETURNS smallint[]
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    attnums smallint[];
    missing text;
    similar_name text;
BEGIN
    IF rel IS NULL OR coalesce(array_ndims(names), 0) <> 1
       OR array_position(names, NULL) IS NOT NULL THEN
        RAISE invalid_parameter_value USING
            MESSAGE = 'a table and a list of at least one of its columns are required';
    END IF;
    IF NOT EXISTS (SELECT FROM pg_class WHERE oid = rel AND relkind IN ('r', 'p', 'v', 'm', 'f')) THEN
        RAISE wrong_object_type USING MESSAGE = format('%s is not a table or view', rel);
    END IF;

    SELECT name INTO missing FROM unnest(names) name
    WHERE @extschema@.spind_column_numbers(rel::oid, ARRAY[name]) IS NULL;
    IF FOUND THEN
        IF (@extschema@.spind_split_subpath(rel::oid, ARRAY[missing])).subpath IS NOT NULL THEN
            RAISE feature_not_supported USING
                MESSAGE = format('%s lies inside a column, and can only be the whole dependent side', missing);
        END IF;
        SELECT attname INTO similar_name FROM pg_attribute
        WHERE attrelid = rel AND attnum > 0 AND lower(attname) = lower(btrim(missing, ' "'));
        RAISE undefined_column USING
            MESSAGE = format('column "%s" of relation %s does not exist', missing, rel),
            HINT = coalesce('Perhaps you meant ' || quote_literal(similar_name) || '.',
                            'Give each name as the catalog spells it, without quotes.');
    END IF;

    attnums := @extschema@.spind_column_numbers(rel::oid, names);
    IF attnums IS NULL THEN
        RAISE duplicate_column USING MESSAGE = format('a column of %s is listed twice', rel);
    END IF;
    IF NOT @extschema@.spind_may_read(rel::oid, attnums) THEN
        RAISE insufficient_privilege USING
            MESSAGE = format('permission denied for relation %s', rel),
            DETAIL = 'You need SELECT on the columns, with no row-level security in force.';
    END IF;
    RETURN attnums;
END $$;
COMMENT ON FUNCTION spind_checked_columns(regclass, text[]) IS
    'internal: the numbers of columns that the caller named and may read, or an error';

CREATE FUNCTION spind_named_relationship(dep regclass, dep_columns text[],
                                         ref regclass, ref_columns text[])
RETURNS spind_relationship
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    named record := @extschema@.spind_split_subpath(dep::oid, dep_columns);
    dep_attnums smallint[] := @extschema@.spind_checked_columns(dep, named.names);
    ref_attnums smallint[];
BEGIN
    IF ref IS NOT NULL AND ref_columns IS NULL THEN
        ref_columns := @extschema@.spind_column_names(ref::oid, @extschema@.spind_primary_key(ref::oid));
        IF ref_columns IS NULL THEN
            RAISE undefined_object USING
                MESSAGE = format('referenced table %s has no primary key', ref),
                HINT = 'Name its columns in ref_columns.';
        END IF;
    END IF;
    ref_attnums := @extschema@.spind_checked_columns(ref, ref_columns);
    IF cardinality(dep_attnums) <> cardinality(ref_attnums) THEN
        RAISE invalid_foreign_key USING
            MESSAGE = 'the numbers of dependent and referenced columns differ';
    END IF;
    IF dep = ref AND dep_attnums = ref_attnums AND named.subpath IS NULL THEN
        RAISE invalid_foreign_key USING MESSAGE = 'columns cannot reference themselves';
    END IF;
    RETURN ROW(NULL::bigint, dep::oid, @extschema@.spind_in_table_order(dep_attnums, dep_attnums),
               ref::oid, @extschema@.spind_in_table_order(ref_attnums, dep_attnums),
               NULL::@extschema@.spind_condition, named.subpath);
END $$;
COMMENT ON FUNCTION spind_named_relationship(regclass, text[], regclass, text[]) IS
    'internal: the relationship that the caller spelled out, with no id, or an error';
