-- Caches are files, which no DROP removes, and the extension's own triggers are gone once it is
-- dropped.  So this one acts before.  It loads the library only where there is a cache, and a
-- library that cannot be loaded stops no DROP.

CREATE OR REPLACE FUNCTION spind_internal.watch_for_drop() RETURNS void
LANGUAGE c AS 'MODULE_PATHNAME', 'spind_watch_for_drop';
COMMENT ON FUNCTION spind_internal.watch_for_drop IS 'removes the caches if this transaction drops the extension';

CREATE OR REPLACE FUNCTION spind_internal.before_drop() RETURNS event_trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    IF (pg_stat_file(regexp_replace(pg_relation_filepath('pg_class'), '[^/]+$', 'pgsql_tmp_spind'), true)).isdir THEN
        PERFORM spind_internal.watch_for_drop();
    END IF;
EXCEPTION WHEN OTHERS THEN
    RAISE WARNING 'spind cannot remove its caches: %', SQLERRM USING
        HINT = 'If this drops spind, delete pgsql_tmp_spind from the directory of the database.';
END $$;
COMMENT ON FUNCTION spind_internal.before_drop IS 'has the caches go with the extension';

DO $$
BEGIN
    IF NOT EXISTS (SELECT FROM pg_catalog.pg_event_trigger WHERE evtname = 'spind_before_drop') THEN
        CREATE EVENT TRIGGER spind_before_drop ON ddl_command_start
        WHEN TAG IN ('DROP EXTENSION', 'DROP SCHEMA', 'DROP OWNED') EXECUTE FUNCTION spind_internal.before_drop();
    END IF;
END $$;
COMMENT ON EVENT TRIGGER spind_before_drop IS 'has the caches of spind go with the extension';
