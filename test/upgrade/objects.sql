-- Describes each object of the extension, and all that hangs on one, without OIDs.
SET search_path = pg_catalog;
WITH RECURSIVE own (class, id) AS (
    SELECT tableoid, oid FROM pg_extension WHERE extname = 'spind'
    UNION
    SELECT classid, objid FROM own JOIN pg_depend ON (refclassid, refobjid) = (class, id)
    WHERE deptype IN ('e', 'i', 'a')),
facts (class, id, fact) AS (
    SELECT tableoid, oid, (extversion, extconfig::regclass[], extcondition)::text FROM pg_extension
    UNION ALL SELECT classid, objid, 'member' FROM pg_depend WHERE deptype = 'e'
    UNION ALL SELECT classoid, objoid, (objsubid, description)::text FROM pg_description
    UNION ALL SELECT classoid, objoid, ('at first', objsubid, grantee::regrole, privilege_type)::text
              FROM pg_init_privs, aclexplode(initprivs)
              WHERE grantee <> grantor AND (grantee, privilege_type) <> (0, 'EXECUTE')
    UNION ALL SELECT tableoid, oid, (nspowner::regrole, nspacl)::text FROM pg_namespace
    UNION ALL SELECT tableoid, oid, (ARRAY(SELECT unnest(coalesce(proacl, acldefault('f', proowner)))::text ORDER BY 1),
                                     pg_get_functiondef(oid))::text
              FROM pg_proc WHERE oid IN (SELECT id FROM own)
    UNION ALL SELECT tableoid, oid, (relowner::regrole, relkind, relpersistence, relrowsecurity, relreplident,
                                     reloptions, pg_get_viewdef(oid), pg_get_indexdef(oid))::text
              FROM pg_class WHERE oid IN (SELECT id FROM own)
    UNION ALL SELECT tableoid, oid, (grantee::regrole, privilege_type)::text
              FROM pg_class, aclexplode(relacl) WHERE grantee <> relowner
    UNION ALL SELECT 'pg_class'::regclass, attrelid, (attnum, attname, atttypid::regtype, attcollation::regcollation,
                                                      attnotnull, attstorage, attstattarget, attacl)::text
              FROM pg_attribute WHERE attnum > 0
    UNION ALL SELECT tableoid, oid, pg_get_constraintdef(oid) FROM pg_constraint
    UNION ALL SELECT tableoid, oid, (tgenabled, pg_get_triggerdef(oid))::text FROM pg_trigger
    UNION ALL SELECT tableoid, oid, (polcmd, polroles, pg_get_expr(polqual, polrelid))::text FROM pg_policy)
SELECT object, fact FROM own LEFT JOIN facts USING (class, id), pg_describe_object(class, id, 0) AS object
WHERE object !~ 'pg_toast' ORDER BY 1, 2;
