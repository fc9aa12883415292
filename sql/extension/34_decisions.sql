
-- Decisions.  Each role has at most one per relationship.  Everyone may read them, as everyone
-- may read a COMMENT, so a condition or a subpath, which holds data, is kept only as a digest.

CREATE TABLE spind_decision (
    -- A dump rewrites these seven; see the next file.
    dep_relid        oid NOT NULL,
    ref_relid        oid NOT NULL,
    role_id          oid,
    dep_path         text[],
    ref_path         text[],
    role_name        text NOT NULL,
    condition_column text,

    dep_attnums      smallint[] NOT NULL,
    ref_attnums      smallint[] NOT NULL,
    condition_digest bytea NOT NULL,
    id               bigint NOT NULL,
    decision         text NOT NULL CHECK (decision IN ('accepted', 'rejected', 'declared')),
    for_everyone     boolean NOT NULL,
    decided_at       timestamptz NOT NULL,
    note             text,
    subpath_digest   bytea NOT NULL
);
CREATE INDEX spind_decision_dependent ON spind_decision (dep_relid, dep_attnums);
ALTER TABLE spind_decision REPLICA IDENTITY FULL;
COMMENT ON TABLE spind_decision IS 'internal: what spind_decisions shows';
GRANT SELECT ON spind_decision TO PUBLIC;

CREATE FUNCTION spind_digest(secret text) RETURNS bytea
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN coalesce(sha256(convert_to(secret, CASE getdatabaseencoding()
                                             WHEN 'SQL_ASCII' THEN 'SQL_ASCII' ELSE 'UTF8' END)), '');
COMMENT ON FUNCTION spind_digest(text) IS 'internal: stands for some text; empty for NULL';

-- The column's number comes first and in the clear, since a restore has to change it.
CREATE FUNCTION spind_digest(condition spind_condition) RETURNS bytea
LANGUAGE sql STABLE SET search_path = pg_catalog, pg_temp
RETURN coalesce(int2send((condition).attnum) || spind_digest((condition).kind || ' ' || (condition).value), '');
COMMENT ON FUNCTION spind_digest(spind_condition) IS 'internal: stands for a condition; empty for none';

CREATE FUNCTION spind_columns_read(d spind_decision) RETURNS smallint[]
LANGUAGE sql IMMUTABLE SET search_path = pg_catalog, pg_temp
RETURN (d).dep_attnums || CASE WHEN (d).condition_digest <> '' THEN ARRAY[
    (get_byte((d).condition_digest, 0) * 256 + get_byte((d).condition_digest, 1))::smallint] END;
COMMENT ON FUNCTION spind_columns_read(spind_decision) IS
    'internal: the dependent columns of a decision, and that of its condition';

CREATE VIEW spind_decisions WITH (security_invoker) AS
SELECT d.id, d.decision,
       dep_schema.nspname::text COLLATE "default" AS dep_schema,
       dep.relname::text COLLATE "default" AS dep_table,
       spind_with_subpath(dep_columns, CASE WHEN d.subpath_digest <> '' THEN coalesce(
           (SELECT min(r.subpath) FROM spind_readable_relationships r
            WHERE r.id = d.id AND spind_digest(r.subpath) = d.subpath_digest), '->...') END) AS dep_columns,
       ref_schema.nspname::text COLLATE "default" AS ref_schema,
       ref.relname::text COLLATE "default" AS ref_table, ref_columns,
       d.condition_digest <> '' AS has_condition,
       coalesce(role.rolname::text COLLATE "default", d.role_name) AS decided_by,
       d.decided_at, d.for_everyone, d.note,
       (SELECT min(spind_condition_sql(r.dep_relid, r.condition)) FROM spind_readable_relationships r
        WHERE d.condition_digest <> '' AND r.id = d.id) AS condition
FROM spind_decision d
JOIN pg_class dep ON dep.oid = d.dep_relid
JOIN pg_class ref ON ref.oid = d.ref_relid
JOIN pg_namespace dep_schema ON dep_schema.oid = dep.relnamespace
JOIN pg_namespace ref_schema ON ref_schema.oid = ref.relnamespace
LEFT JOIN pg_roles role ON role.oid = d.role_id,
spind_column_names(d.dep_relid, d.dep_attnums) AS dep_columns,
spind_column_names(d.ref_relid, d.ref_attnums) AS ref_columns
WHERE dep_columns IS NOT NULL AND ref_columns IS NOT NULL
  AND spind_column_names(d.dep_relid, spind_columns_read(d)) IS NOT NULL
ORDER BY d.id, d.decided_at;
COMMENT ON VIEW spind_decisions IS 'who accepted, rejected or declared a relationship, when and why';
COMMENT ON COLUMN spind_decisions.for_everyone IS
    'whether it was made with the rights of the dependent table''s owner, and so counts for all roles';
COMMENT ON COLUMN spind_decisions.condition IS 'NULL also where the current role may not read its columns';
GRANT SELECT ON spind_decisions TO PUBLIC;

-- A role that may only read a table must not be able to hide a suggestion from its owner.
CREATE VIEW spind_decisions_in_force WITH (security_invoker) AS
SELECT DISTINCT ON (d.dep_relid, d.dep_attnums, d.ref_relid, d.ref_attnums, d.condition_digest,
                    d.subpath_digest) d.*
FROM spind_decision d, pg_roles reader
WHERE reader.rolname = current_user AND (d.for_everyone OR d.role_id = reader.oid)
ORDER BY d.dep_relid, d.dep_attnums, d.ref_relid, d.ref_attnums, d.condition_digest, d.subpath_digest,
         d.role_id IS DISTINCT FROM reader.oid, d.decided_at DESC;
COMMENT ON VIEW spind_decisions_in_force IS
    'internal: per relationship, the current role''s decision, or else the newest one for everyone';
GRANT SELECT ON spind_decisions_in_force TO PUBLIC;

CREATE FUNCTION spind_decision_on(r spind_relationship) RETURNS spind_decision
LANGUAGE plpgsql STABLE SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    found_decision @extschema@.spind_decision;
BEGIN
    SELECT * INTO found_decision FROM @extschema@.spind_decisions_in_force d
    WHERE (d.dep_relid, d.dep_attnums, d.ref_relid, d.ref_attnums)
          = (r.dep_relid, r.dep_attnums, r.ref_relid, r.ref_attnums)
      AND d.condition_digest = @extschema@.spind_digest(r.condition)
      AND d.subpath_digest = @extschema@.spind_digest(r.subpath);
    RETURN found_decision;
END $$;
COMMENT ON FUNCTION spind_decision_on(spind_relationship) IS
    'internal: the decision on a relationship that counts for the current role';

-- A plan made while the table was small would scan it for each of a large run's suggestions.
CREATE FUNCTION spind_assign_id(r spind_relationship) RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off AS $$
DECLARE
    chosen bigint;
BEGIN
    SELECT min(known.id) INTO chosen FROM @extschema@.spind_relationship known
    WHERE (known.dep_relid, known.dep_attnums, known.ref_relid, known.ref_attnums)
          = (r.dep_relid, r.dep_attnums, r.ref_relid, r.ref_attnums)
      AND (known.condition, known.subpath) IS NOT DISTINCT FROM (r.condition, r.subpath);
    IF chosen IS NOT NULL THEN
        RETURN chosen;
    END IF;

    -- After a restore only its decision remembers the id of a relationship with a condition.
    SELECT coalesce(r.id, min(d.id)) INTO chosen FROM @extschema@.spind_decision d
    WHERE (d.dep_relid, d.dep_attnums, d.ref_relid, d.ref_attnums)
          = (r.dep_relid, r.dep_attnums, r.ref_relid, r.ref_attnums)
      AND d.condition_digest = @extschema@.spind_digest(r.condition)
      AND d.subpath_digest = @extschema@.spind_digest(r.subpath);
    WHILE chosen IS NULL OR EXISTS (SELECT FROM @extschema@.spind_relationship WHERE id = chosen) LOOP
        chosen := nextval('@extschema@.spind_relationship_ids');
    END LOOP;
    INSERT INTO @extschema@.spind_relationship
    VALUES (chosen, r.dep_relid, r.dep_attnums, r.ref_relid, r.ref_attnums, r.condition, r.subpath);
    RETURN chosen;
END $$;
COMMENT ON FUNCTION spind_assign_id(spind_relationship) IS
    'internal: the id of a relationship; a new one gets the id that it brings, if that is free';
REVOKE ALL ON FUNCTION spind_assign_id(spind_relationship) FROM PUBLIC;

CREATE FUNCTION spind_store_decision(role name, r spind_relationship, decision text, note text)
RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    decider oid := (SELECT oid FROM pg_roles WHERE rolname = role);
    note_limit CONSTANT integer := 10000;
BEGIN
    IF length(note) > note_limit THEN
        RAISE program_limit_exceeded USING
            MESSAGE = format('note is longer than %s characters', note_limit);
    END IF;
    -- Only a run may bring a new condition.
    IF decider IS NULL OR cardinality(r.dep_attnums) <> cardinality(r.ref_attnums)
       OR array_dims(r.dep_attnums || r.ref_attnums) <> format('[1:%s]', 2 * cardinality(r.dep_attnums))
       OR @extschema@.spind_column_names(r.dep_relid, r.dep_attnums) IS NULL
       OR @extschema@.spind_column_names(r.ref_relid, r.ref_attnums) IS NULL
       OR r.subpath IS DISTINCT FROM @extschema@.spind_clean_subpath(r.subpath)
       OR (r.subpath IS NOT NULL AND cardinality(r.dep_attnums) > 1)
       OR (r.condition IS NOT NULL AND NOT EXISTS (
           SELECT FROM @extschema@.spind_relationship known WHERE known.id = r.id AND known = r)) THEN
        RAISE invalid_parameter_value USING MESSAGE = 'relationship is not valid';
    END IF;
    r.id := NULL;
    r.id := @extschema@.spind_assign_id(r);

    DELETE FROM @extschema@.spind_decision d
    WHERE (d.dep_relid, d.dep_attnums, d.ref_relid, d.ref_attnums, d.role_id)
          = (r.dep_relid, r.dep_attnums, r.ref_relid, r.ref_attnums, decider)
      AND d.condition_digest = @extschema@.spind_digest(r.condition)
      AND d.subpath_digest = @extschema@.spind_digest(r.subpath);
    IF decision IS NULL THEN
        RETURN CASE WHEN FOUND THEN r.id END;
    END IF;
    INSERT INTO @extschema@.spind_decision
    SELECT r.dep_relid, r.ref_relid, decider, NULL, NULL, role, NULL, r.dep_attnums, r.ref_attnums,
           @extschema@.spind_digest(r.condition), r.id, decision,
           pg_has_role(decider, relowner, 'USAGE'), clock_timestamp(), note,
           @extschema@.spind_digest(r.subpath)
    FROM pg_class WHERE oid = r.dep_relid;
    RETURN r.id;
END $$;
COMMENT ON FUNCTION spind_store_decision(name, spind_relationship, text, text) IS
    'internal: replaces a role''s decision, or removes it when decision is NULL';
REVOKE ALL ON FUNCTION spind_store_decision(name, spind_relationship, text, text) FROM PUBLIC;

-- A SECURITY DEFINER function cannot ask who called it.  The check of this domain runs before the
-- call, as the caller, so a value of it proves both the caller's name and its right to read.
CREATE TYPE spind_claim AS (role name, relationship spind_relationship);
COMMENT ON TYPE spind_claim IS 'internal: a role and a relationship';
CREATE DOMAIN spind_proven_claim AS spind_claim CHECK ((
    (VALUE).role = current_user
    AND spind_may_read((VALUE).relationship.dep_relid,
                       spind_columns_read((VALUE).relationship.dep_attnums, (VALUE).relationship.condition))
    AND spind_may_read((VALUE).relationship.ref_relid, (VALUE).relationship.ref_attnums)) IS TRUE);
COMMENT ON DOMAIN spind_proven_claim IS
    'internal: the current role, and a relationship of which it may read both sides';

-- Not PL/pgSQL, which would check the domain again, as the owner.
CREATE FUNCTION spind_record_decision(claim spind_proven_claim, decision text, note text)
RETURNS bigint
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
RETURN spind_store_decision((claim).role, (claim).relationship, decision, note);
COMMENT ON FUNCTION spind_record_decision(spind_proven_claim, text, text) IS
    'internal: stores a decision in the caller''s name';

CREATE FUNCTION spind_accept(id bigint, note text DEFAULT NULL) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM @extschema@.spind_record_decision((current_user, @extschema@.spind_look_up(id)),
                                              'accepted', note);
END $$;
COMMENT ON FUNCTION spind_accept(bigint, text) IS 'records that a suggested relationship is real';

CREATE FUNCTION spind_reject(id bigint, note text DEFAULT NULL) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    PERFORM @extschema@.spind_record_decision((current_user, @extschema@.spind_look_up(id)),
                                              'rejected', note);
END $$;
COMMENT ON FUNCTION spind_reject(bigint, text) IS
    'records that a suggestion is wrong, which hides it from spind_fk_suggestions';

CREATE DOMAIN spind_proven_role AS name CHECK ((VALUE = current_user) IS TRUE);
COMMENT ON DOMAIN spind_proven_role IS 'internal: the current role, proven as in spind_proven_claim';

CREATE FUNCTION spind_forget_decision(role spind_proven_role, id bigint) RETURNS bigint
LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
BEGIN ATOMIC
    DELETE FROM spind_decision d
    WHERE d.id = spind_forget_decision.id AND d.role_id = (SELECT oid FROM pg_roles WHERE rolname = role)
    RETURNING d.id;
END;
COMMENT ON FUNCTION spind_forget_decision(spind_proven_role, bigint) IS
    'internal: removes the caller''s decision by its id alone';

CREATE FUNCTION spind_retract(id bigint) RETURNS void
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    retracted bigint;
BEGIN
    -- After a restore or a revoke, a decision can be all that the caller has of a relationship.
    IF EXISTS (SELECT FROM @extschema@.spind_decisions d WHERE d.id = spind_retract.id)
       AND NOT EXISTS (SELECT FROM @extschema@.spind_readable_relationships r
                       WHERE r.id = spind_retract.id) THEN
        retracted := @extschema@.spind_forget_decision(current_user::@extschema@.spind_proven_role, id);
    ELSE
        retracted := @extschema@.spind_record_decision((current_user, @extschema@.spind_look_up(id)),
                                                       NULL, NULL);
    END IF;
    IF retracted IS NULL THEN
        RAISE undefined_object USING
            MESSAGE = format('role "%s" has made no decision on suggestion %s', current_user, id);
    END IF;
END $$;
COMMENT ON FUNCTION spind_retract(bigint) IS 'takes back the current role''s decision';

CREATE FUNCTION spind_declare(dep regclass, dep_columns text[], ref regclass,
                              ref_columns text[] DEFAULT NULL, note text DEFAULT NULL)
RETURNS bigint
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
DECLARE
    r @extschema@.spind_relationship :=
        @extschema@.spind_named_relationship(dep, dep_columns, ref, ref_columns);
    mismatch text := @extschema@.spind_type_mismatch(r);
BEGIN
    IF mismatch IS NOT NULL THEN
        RAISE datatype_mismatch USING MESSAGE = mismatch;
    END IF;
    RETURN @extschema@.spind_record_decision((current_user, r), 'declared', note);
END $$;
COMMENT ON FUNCTION spind_declare(regclass, text[], regclass, text[], text) IS
    'records a relationship that no run suggested, and returns its id';
