-- Stands in for Citus on a plain server: the parts of its catalog and the functions that spind uses,
-- with dblink as the transport.  A distributed table's own heap is empty, as it is in Citus.
SET allow_system_table_mods = on;
CREATE SCHEMA stand_in;
CREATE EXTENSION dblink SCHEMA stand_in;

CREATE TABLE pg_catalog.pg_dist_node (groupid int, nodename text, nodeport int, isactive boolean,
                                      noderole text, shouldhaveshards boolean);
CREATE TABLE pg_catalog.pg_dist_local_group AS SELECT 0 AS groupid;
CREATE TABLE pg_catalog.pg_dist_partition (logicalrelid regclass, partmethod "char", partkey text,
                                           colocationid int, repmodel "char");
CREATE TABLE pg_catalog.pg_dist_shard (logicalrelid regclass, shardid bigint);
CREATE TABLE pg_catalog.pg_dist_placement (shardid bigint, shardstate int, groupid int);
GRANT SELECT ON pg_dist_node, pg_dist_local_group, pg_dist_partition, pg_dist_shard, pg_dist_placement
TO PUBLIC;
CREATE SEQUENCE stand_in.numbers START 1000;

CREATE FUNCTION pg_catalog.column_to_column_name(regclass, text) RETURNS text RETURN $2;
CREATE FUNCTION pg_catalog.shard_name(regclass, bigint) RETURNS text
RETURN (SELECT format('%s.%I', relnamespace::regnamespace, relname || '_' || $2)
        FROM pg_class WHERE oid = $1);
CREATE FUNCTION pg_catalog.relation_is_a_known_shard(regclass) RETURNS boolean SECURITY DEFINER
RETURN EXISTS (SELECT FROM pg_dist_shard WHERE to_regclass(shard_name(logicalrelid, shardid)) = $1);

CREATE FUNCTION stand_in.address(host text, port int, role name) RETURNS text
RETURN format('host=%L port=%s dbname=%L user=%L', host, port, current_database(), role);

CREATE FUNCTION stand_in.connect(host text, port int, role name) RETURNS text
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    link text := gen_random_uuid();
BEGIN
    PERFORM stand_in.dblink_connect(link, stand_in.address(host, port, role));
    RETURN link;
END $$;
GRANT USAGE ON SCHEMA stand_in TO PUBLIC;

CREATE FUNCTION pg_catalog.master_run_on_worker(hosts text[], ports int[], commands text[], boolean)
RETURNS TABLE (success boolean, result text) LANGUAGE plpgsql AS $$
DECLARE
    links text[];
    link text;
BEGIN
    FOR i IN 1 .. cardinality(hosts) LOOP
        BEGIN
            links[i] := stand_in.connect(hosts[i], ports[i], current_user);
            PERFORM stand_in.dblink_send_query(links[i], commands[i]);
        EXCEPTION WHEN connection_exception THEN
            links[i] := NULL;
        END;
    END LOOP;
    FOREACH link IN ARRAY links LOOP
        SELECT false, 'failed to connect' INTO success, result;
        IF link IS NOT NULL THEN
            -- Waiting in dblink_get_result could not be interrupted.
            WHILE stand_in.dblink_is_busy(link) = 1
                  AND stand_in.dblink_error_message(link) = 'OK' LOOP
                PERFORM pg_sleep(0.001);
            END LOOP;
            BEGIN
                SELECT true, value INTO success, result
                FROM stand_in.dblink_get_result(link) AS answer (value text);
            EXCEPTION WHEN query_canceled OR OTHERS THEN
                result := SQLERRM;
            END;
            PERFORM stand_in.dblink_disconnect(link);
        END IF;
        RETURN NEXT;
    END LOOP;
END $$;

CREATE FUNCTION pg_catalog.citus_set_coordinator_host(text, int) RETURNS void
BEGIN ATOMIC
    INSERT INTO pg_dist_node VALUES (0, $1, $2, true, 'primary', false);
END;
CREATE FUNCTION pg_catalog.citus_add_node(text, int) RETURNS void
BEGIN ATOMIC
    INSERT INTO pg_dist_node
    SELECT coalesce(max(groupid), 0) + 1, $1, $2, true, 'primary', true FROM pg_dist_node;
END;

-- Copies the rows that meet the condition to a new shard in each of the groups.
CREATE FUNCTION stand_in.make_shard(rel regclass, condition text, groups int[])
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    id bigint := nextval('stand_in.numbers');
    columns text := (SELECT string_agg(format('%I %s', attname, format_type(atttypid, atttypmod)), ', '
                                       ORDER BY attnum)
                     FROM pg_attribute WHERE attrelid = rel AND attnum > 0 AND NOT attisdropped);
    rows text[];
BEGIN
    EXECUTE format('SELECT ARRAY(SELECT r::text FROM %s r WHERE %s)', rel, condition) INTO rows;
    PERFORM stand_in.dblink_exec(stand_in.address(nodename, nodeport, current_user), format(
        'CREATE TABLE %1$s (%2$s); INSERT INTO %1$s SELECT * FROM unnest(%3$L::%1$s[])',
        shard_name(rel, id), columns, rows))
    FROM pg_dist_node WHERE groupid = ANY (groups);
    INSERT INTO pg_dist_shard VALUES (rel, id);
    INSERT INTO pg_dist_placement SELECT id, 1, unnest(groups);
END $$;

CREATE FUNCTION pg_catalog.create_distributed_table(rel regclass, key text,
                                                    colocate_with text DEFAULT 'default')
RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog AS $$
DECLARE
    copies int := coalesce(nullif(current_setting('citus.shard_replication_factor', true), ''), '1');
BEGIN
    FOR i IN 0 .. 3 LOOP
        PERFORM stand_in.make_shard(rel, format('hashtext(%I::text) & 3 = %s', key, i),
                                    ARRAY(SELECT (i + n) % 2 + 1 FROM generate_series(1, copies) n));
    END LOOP;
    INSERT INTO pg_dist_partition
    VALUES (rel, 'h', key, CASE colocate_with WHEN 'none' THEN nextval('stand_in.numbers')
                                              ELSE copies END, 's');
    EXECUTE format('TRUNCATE %s', rel);
END $$;

CREATE FUNCTION pg_catalog.create_reference_table(rel regclass)
RETURNS void LANGUAGE plpgsql SET search_path = pg_catalog AS $$
BEGIN
    PERFORM stand_in.make_shard(rel, 'true', ARRAY(SELECT groupid FROM pg_dist_node));
    INSERT INTO pg_dist_partition VALUES (rel, 'n', NULL, 3, 't');
    EXECUTE format('TRUNCATE %s', rel);
END $$;

-- A dropped table's entries would otherwise outlive it.
CREATE FUNCTION stand_in.forget() RETURNS event_trigger LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    DELETE FROM pg_dist_partition WHERE logicalrelid::oid NOT IN (SELECT oid FROM pg_class);
    DELETE FROM pg_dist_shard WHERE logicalrelid::oid NOT IN (SELECT oid FROM pg_class);
END $$;
CREATE EVENT TRIGGER forget ON sql_drop EXECUTE FUNCTION stand_in.forget();
