-- What a run stores.  Only the library writes these tables, as their owner; readers see a row
-- by the rule of pg_stats.  They can be computed again, so pg_dump leaves them out.

CREATE FUNCTION spind_may_read(rel oid, attnums smallint[]) RETURNS boolean
LANGUAGE c STABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION spind_may_read(oid, smallint[]) IS
    'whether the current role may read every row of these columns';

CREATE FUNCTION spind_may_read_what_remains(rels oid[], attnums smallint[]) RETURNS boolean
LANGUAGE c STABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION spind_may_read_what_remains(oid[], smallint[]) IS
    'internal: whether the current role may read all of these columns that have not been dropped';

CREATE FUNCTION spind_varies_by_role(rel oid) RETURNS boolean
LANGUAGE c STABLE STRICT PARALLEL SAFE AS 'MODULE_PATHNAME';
COMMENT ON FUNCTION spind_varies_by_role(oid) IS
    'internal: whether this is a view or a foreign table, which can show each role other rows';

CREATE TABLE spind_runs (
    run_id          bigint PRIMARY KEY,
    label           text NOT NULL,
    role            regrole NOT NULL,
    is_current      boolean NOT NULL,
    options         jsonb NOT NULL,
    started_at      timestamptz NOT NULL,
    finished_at     timestamptz NOT NULL,
    tables_read     integer NOT NULL,
    columns_read    integer NOT NULL,
    rows_read       bigint NOT NULL,
    workers         integer NOT NULL,
    temp_bytes      bigint NOT NULL,
    phase_seconds   jsonb NOT NULL,
    candidates      bigint[] NOT NULL,
    results         bigint[] NOT NULL,
    complete_arity  integer,
    counters        jsonb NOT NULL
);
CREATE SEQUENCE spind_run_ids OWNED BY spind_runs.run_id;
CREATE UNIQUE INDEX spind_runs_current ON spind_runs (label, role) WHERE is_current;
COMMENT ON TABLE spind_runs IS 'one row per stored run of spind_discover';
COMMENT ON SEQUENCE spind_run_ids IS 'numbers the runs';
COMMENT ON COLUMN spind_runs.is_current IS 'whether this is the newest run of its label and role';
COMMENT ON COLUMN spind_runs.workers IS 'the most background workers that took part in one phase';
COMMENT ON COLUMN spind_runs.temp_bytes IS 'the peak size of the temporary files';
COMMENT ON COLUMN spind_runs.candidates IS 'candidates per level, from arity 1';
COMMENT ON COLUMN spind_runs.results IS 'results per level, from arity 1';
COMMENT ON COLUMN spind_runs.complete_arity IS
    'no dependency up to this arity is missing; NULL when nothing was left unsearched';
COMMENT ON COLUMN spind_runs.counters IS 'work done, for tuning: chunks, merge passes and the like';

CREATE TABLE spind_run_columns (
    run_id          bigint PRIMARY KEY,
    relids          oid[] NOT NULL,
    attnums         smallint[] NOT NULL
);
COMMENT ON TABLE spind_run_columns IS
    'internal: the columns that each run read, which decide who sees its counts';

CREATE TABLE spind_inds (
    run_id          bigint NOT NULL,
    label           text NOT NULL,
    dep_schema      text NOT NULL,
    dep_table       text NOT NULL,
    dep_columns     text[] NOT NULL,
    ref_schema      text NOT NULL,
    ref_table       text NOT NULL,
    ref_columns     text[] NOT NULL,
    arity           integer NOT NULL,
    coverage        float8 NOT NULL,
    total           bigint NOT NULL,
    violations      bigint NOT NULL,
    dep_distinct    bigint NOT NULL,
    ref_distinct    bigint NOT NULL,
    ref_is_unique   boolean NOT NULL,
    is_maximal      boolean NOT NULL,
    fk_score        float8,
    dep_relid       oid NOT NULL,
    dep_attnums     smallint[] NOT NULL,
    ref_relid       oid NOT NULL,
    ref_attnums     smallint[] NOT NULL
);
COMMENT ON TABLE spind_inds IS 'the partial inclusion dependencies that the current runs found';

CREATE TABLE spind_skipped (
    run_id          bigint NOT NULL,
    label           text NOT NULL,
    schema_name     text NOT NULL,
    table_name      text NOT NULL,
    column_name     text,
    reason          text NOT NULL,
    relid           oid NOT NULL
);
COMMENT ON TABLE spind_skipped IS 'the tables and columns that the current runs left out, and why';
COMMENT ON COLUMN spind_skipped.column_name IS 'NULL when the whole table was left out';

CREATE TABLE spind_evidence (
    run_id           bigint NOT NULL,
    label            text NOT NULL,
    dep_relid        oid NOT NULL,
    dep_attnums      smallint[] NOT NULL,
    ref_relid        oid NOT NULL,
    ref_attnums      smallint[] NOT NULL,
    condition        spind_condition,
    place            integer NOT NULL,
    is_suggested     boolean NOT NULL,
    score            float8 NOT NULL,
    total            bigint NOT NULL,
    orphan_rows      bigint NOT NULL,
    placeholder_rows bigint NOT NULL,
    reasons          text[] NOT NULL,
    subpath          text
);
CREATE INDEX spind_evidence_dependent ON spind_evidence (dep_relid);
COMMENT ON TABLE spind_evidence IS
    'the likeliest parents of each set of columns, as the current runs ranked them';
COMMENT ON COLUMN spind_evidence.place IS '1 for the likeliest parent, then its runners-up';
COMMENT ON COLUMN spind_evidence.subpath IS 'where inside the dependent column the values lie, or NULL';
COMMENT ON COLUMN spind_evidence.total IS 'dependent rows with no null in the columns';

-- Under a publication FOR ALL TABLES, a table with no replica identity refuses DELETE.
ALTER TABLE spind_runs ENABLE ROW LEVEL SECURITY;
ALTER TABLE spind_run_columns ENABLE ROW LEVEL SECURITY;
ALTER TABLE spind_inds ENABLE ROW LEVEL SECURITY, REPLICA IDENTITY FULL;
ALTER TABLE spind_skipped ENABLE ROW LEVEL SECURITY, REPLICA IDENTITY FULL;
ALTER TABLE spind_evidence ENABLE ROW LEVEL SECURITY, REPLICA IDENTITY FULL;

-- A run's counts of rows and results describe everything that it read.
CREATE POLICY spind_readable ON spind_run_columns FOR SELECT
    USING (spind_may_read_what_remains(relids, attnums));
CREATE POLICY spind_own ON spind_runs FOR SELECT
    USING (pg_has_role(role::oid, 'USAGE')
           AND EXISTS (SELECT FROM spind_run_columns c WHERE c.run_id = spind_runs.run_id));
CREATE POLICY spind_own ON spind_skipped FOR SELECT USING (run_id IN (SELECT run_id FROM spind_runs));

CREATE POLICY spind_readable ON spind_inds FOR SELECT
    USING (spind_may_read(dep_relid, dep_attnums) AND spind_may_read(ref_relid, ref_attnums)
           AND (NOT (spind_varies_by_role(dep_relid) OR spind_varies_by_role(ref_relid))
                OR run_id IN (SELECT run_id FROM spind_runs)));
CREATE POLICY spind_readable ON spind_evidence FOR SELECT
    USING (spind_may_read(dep_relid, spind_columns_read(dep_attnums, condition))
           AND spind_may_read(ref_relid, ref_attnums)
           AND (NOT (spind_varies_by_role(dep_relid) OR spind_varies_by_role(ref_relid))
                OR run_id IN (SELECT run_id FROM spind_runs)));

GRANT SELECT ON spind_runs, spind_run_columns, spind_inds, spind_skipped, spind_evidence TO PUBLIC;

-- A foreign key would do the same, at the price of a check for every result stored.
CREATE FUNCTION spind_forget_runs() RETURNS trigger
LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp AS $$
BEGIN
    DELETE FROM @extschema@.spind_run_columns WHERE run_id IN (SELECT run_id FROM deleted);
    DELETE FROM @extschema@.spind_inds WHERE run_id IN (SELECT run_id FROM deleted WHERE is_current);
    DELETE FROM @extschema@.spind_skipped WHERE run_id IN (SELECT run_id FROM deleted);
    DELETE FROM @extschema@.spind_evidence WHERE run_id IN (SELECT run_id FROM deleted);
    RETURN NULL;
END
$$;
COMMENT ON FUNCTION spind_forget_runs() IS 'internal: deletes the results of deleted runs';
REVOKE ALL ON FUNCTION spind_forget_runs() FROM PUBLIC;

CREATE TRIGGER spind_forget AFTER DELETE ON spind_runs REFERENCING OLD TABLE AS deleted
FOR EACH STATEMENT EXECUTE FUNCTION spind_forget_runs();
COMMENT ON TRIGGER spind_forget ON spind_runs IS 'deleting a run deletes its results';

