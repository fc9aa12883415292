
-- The columns of a relationship, and what their types allow.

CREATE TYPE spind_column AS (
    name         text,
    type         oid,       -- with domains resolved
    is_domain    boolean,
    type_class   text,      -- integer, numeric, float, text, uuid, timestamp, native or printed
    collation_id oid,
    not_null     boolean
);
COMMENT ON TYPE spind_column IS 'internal: a column and the class in which its values compare';

CREATE FUNCTION spind_classify(col spind_column) RETURNS spind_column
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    base record;
BEGIN
    LOOP
        SELECT typtype, typname, typbasetype, typnotnull INTO base FROM pg_type WHERE oid = col.type;
        EXIT WHEN NOT FOUND OR base.typtype <> 'd';
        col.type := base.typbasetype;
        col.is_domain := true;
        col.not_null := col.not_null OR base.typnotnull;
    END LOOP;
    col.type_class := CASE
        WHEN col.type = ANY ('{int2,int4,int8,oid}'::regtype[]) THEN 'integer'
        WHEN col.type = 'numeric'::regtype THEN 'numeric'
        WHEN col.type = ANY ('{float4,float8}'::regtype[]) THEN 'float'
        WHEN col.type = ANY ('{text,varchar,bpchar,name,"\"char\""}'::regtype[])
             OR base.typtype = 'e' THEN 'text'
        WHEN col.type = 'uuid'::regtype THEN 'uuid'
        WHEN col.type = ANY ('{date,timestamp}'::regtype[]) THEN 'timestamp'
        WHEN col.type = ANY ('{bool,timestamptz,time,interval,bytea,money}'::regtype[])
             OR col.type = ANY ('{inet,cidr,macaddr}'::regtype[])
             OR (base.typname = 'citext' AND base.typtype = 'b') THEN 'native'
        ELSE 'printed' END;
    RETURN col;
END $$;
COMMENT ON FUNCTION spind_classify(spind_column) IS 'internal: resolves domains, and fills in the class';

CREATE FUNCTION spind_describe_column(rel oid, column_number smallint) RETURNS spind_column
LANGUAGE plpgsql STABLE STRICT SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    col @extschema@.spind_column;
BEGIN
    SELECT attname, atttypid, false, NULL, attcollation, attnotnull INTO col
    FROM pg_attribute WHERE attrelid = rel AND attnum = column_number;
    RETURN @extschema@.spind_classify(col);
END $$;
COMMENT ON FUNCTION spind_describe_column(oid, smallint) IS 'internal: one column, as it is now';

CREATE FUNCTION spind_element_of(col spind_column) RETURNS spind_column
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN (SELECT spind_classify(((col).name, typelem, false, NULL, (col).collation_id, false))
        FROM pg_type WHERE oid = (col).type AND typsubscript = 'array_subscript_handler'::regproc);
COMMENT ON FUNCTION spind_element_of(spind_column) IS
    'internal: the elements of an array, as a column of the same name; NULL for any other type';

CREATE FUNCTION spind_holds_json(col spind_column) RETURNS boolean
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN coalesce((spind_element_of(col)).type, (col).type) = ANY ('{json,jsonb}'::regtype[]);
COMMENT ON FUNCTION spind_holds_json(spind_column) IS
    'internal: whether a column holds documents, or arrays of them';

-- The scalars of a document are described as text.  The type is null if the subpath does not fit.
CREATE FUNCTION spind_describe_dependent(r spind_relationship, place integer) RETURNS spind_column
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    col @extschema@.spind_column := @extschema@.spind_describe_column(r.dep_relid, r.dep_attnums[place]);
    element @extschema@.spind_column;
BEGIN
    IF r.subpath IS NULL THEN
        RETURN col;
    END IF;
    element := @extschema@.spind_element_of(col);
    IF @extschema@.spind_holds_json(col) AND (element.type IS NULL OR starts_with(r.subpath, '[]')) THEN
        RETURN (col.name, 'text'::regtype::oid, false, 'text'::text, '"default"'::regcollation::oid, false);
    END IF;
    col.type := NULL;
    RETURN CASE WHEN r.subpath = '[]' AND element.type IS NOT NULL THEN element ELSE col END;
END $$;
COMMENT ON FUNCTION spind_describe_dependent(spind_relationship, integer) IS
    'internal: one dependent column of a relationship, or the values at its subpath';

CREATE FUNCTION spind_column_pairs(r spind_relationship)
RETURNS TABLE (place integer, dep spind_column, ref spind_column)
LANGUAGE plpgsql STABLE ROWS 2 SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    FOR i IN 1 .. cardinality(r.dep_attnums) LOOP
        place := i;
        dep := @extschema@.spind_describe_dependent(r, i);
        ref := @extschema@.spind_describe_column(r.ref_relid, r.ref_attnums[i]);
        RETURN NEXT;
    END LOOP;
END $$;
COMMENT ON FUNCTION spind_column_pairs(spind_relationship) IS
    'internal: each dependent column with the column that it references';

CREATE FUNCTION spind_is_enum(col spind_column) RETURNS boolean
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN (SELECT typtype = 'e' FROM pg_type WHERE oid = (col).type);
COMMENT ON FUNCTION spind_is_enum(spind_column) IS 'internal: whether a column holds an enum';

CREATE FUNCTION spind_is_number(col spind_column) RETURNS boolean
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, pg_temp
RETURN (col).type_class IN ('integer', 'numeric', 'float');
COMMENT ON FUNCTION spind_is_number(spind_column) IS 'internal: whether a column holds numbers';

-- The server wants a btree operator between the two types, or an implicit cast to the key's type.
-- A cast through a user's function does not count: it would decide what is equal.
CREATE FUNCTION spind_can_reference(dep spind_column, ref spind_column) RETURNS boolean
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    key_type oid := CASE ref.type WHEN 'varchar'::regtype THEN 'text'::regtype ELSE ref.type END;
    first_user_oid CONSTANT oid := 16384;
BEGIN
    IF dep.collation_id <> ref.collation_id AND EXISTS (
        SELECT FROM pg_collation
        WHERE oid IN (dep.collation_id, ref.collation_id) AND NOT collisdeterministic) THEN
        RETURN false;
    END IF;
    IF dep.type = ref.type THEN
        -- The operators of enums take no domains.
        IF dep.is_domain THEN
            RETURN NOT @extschema@.spind_is_enum(dep);
        END IF;
        RETURN true;
    END IF;
    -- The server allows it, but 0.1::real is not 0.1::double precision.
    IF dep.type_class = 'float' THEN
        RETURN false;
    END IF;
    RETURN EXISTS (SELECT FROM pg_amop JOIN pg_am ON pg_am.oid = amopmethod
                   WHERE amname = 'btree' AND amoplefttype = key_type AND amoprighttype = dep.type)
        OR EXISTS (SELECT FROM pg_cast
                   WHERE castsource = dep.type AND casttarget = key_type AND castcontext = 'i'
                     AND (oid < first_user_oid OR castmethod = 'b'));
END $$;
COMMENT ON FUNCTION spind_can_reference(spind_column, spind_column) IS
    'internal: whether a foreign key can pair these columns with no change of type';

CREATE FUNCTION spind_type_mismatch(r spind_relationship) RETURNS text
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF r.subpath IS NOT NULL THEN
        IF (@extschema@.spind_describe_dependent(r, 1)).type IS NULL THEN
            RETURN (SELECT format('column "%s" of type %s has no values at %s',
                                  name, format_type(type, NULL), r.subpath)
                    FROM @extschema@.spind_describe_column(r.dep_relid, r.dep_attnums[1]));
        END IF;
    END IF;
    RETURN (SELECT format('column "%s" of type %s cannot be compared with column "%s" of type %s',
                          concat((dep).name, r.subpath), format_type((dep).type, NULL),
                          (ref).name, format_type((ref).type, NULL))
            FROM @extschema@.spind_column_pairs(r),
                 LATERAL (SELECT ARRAY[(dep).type_class, (ref).type_class]) AS pair (classes)
            WHERE NOT ((dep).type = (ref).type OR classes <@ '{text,integer,numeric,float}'
                       OR classes <@ '{text,uuid}' OR classes <@ '{timestamp}'
                       OR (SELECT bool_and(typcategory = 'S') FROM pg_type
                           WHERE oid IN ((dep).type, (ref).type)))
            ORDER BY place LIMIT 1);
END $$;
COMMENT ON FUNCTION spind_type_mismatch(spind_relationship) IS
    'internal: why no dependent row can ever match, or NULL';
