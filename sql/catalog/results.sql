-- What runs and checks store.  The library reads and writes these tables by column name;
-- src/core/model/records.h says what each column means.  An update keeps those that exist, since
-- users' views may depend on them.

CREATE TABLE IF NOT EXISTS spind_internal.runs (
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
COMMENT ON TABLE spind_internal.runs IS 'what spind_runs shows';

CREATE SEQUENCE IF NOT EXISTS spind_internal.run_ids OWNED BY spind_internal.runs.run_id;
COMMENT ON SEQUENCE spind_internal.run_ids IS 'numbers the runs and the checks';

CREATE TABLE spind_internal.scopes (
    run_id          bigint PRIMARY KEY,
    threshold       float8 NOT NULL,
    is_nested       boolean NOT NULL,
    relids          oid[] NOT NULL,
    attnums         smallint[] NOT NULL,
    readers         oid[] NOT NULL,
    authors         oid[] NOT NULL
);
COMMENT ON TABLE spind_internal.scopes IS 'the columns that each current run read';

CREATE TABLE IF NOT EXISTS @extschema@.spind_inds (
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
COMMENT ON TABLE @extschema@.spind_inds IS 'the partial inclusion dependencies that the current runs found';

CREATE TABLE IF NOT EXISTS @extschema@.spind_skipped (
    run_id          bigint NOT NULL,
    label           text NOT NULL,
    schema_name     text NOT NULL,
    table_name      text NOT NULL,
    column_name     text,
    reason          text NOT NULL,
    relid           oid NOT NULL
);
COMMENT ON TABLE @extschema@.spind_skipped IS 'the tables and columns that the current runs left out, and why';
COMMENT ON COLUMN @extschema@.spind_skipped.column_name IS 'NULL when the whole table was left out';

CREATE TABLE spind_internal.evidence (
    run_id           bigint NOT NULL,
    label            text NOT NULL,
    dep_relid        oid NOT NULL,
    dep_attnums      smallint[] NOT NULL,
    ref_relid        oid NOT NULL,
    ref_attnums      smallint[] NOT NULL,
    condition_attnum smallint NOT NULL,
    condition_kind   text NOT NULL,
    condition_value  text NOT NULL,
    subpath          text NOT NULL,
    place            integer NOT NULL,
    is_suggested     boolean NOT NULL,
    score            float8 NOT NULL,
    total            bigint NOT NULL,
    orphan_rows      bigint NOT NULL,
    placeholder_rows bigint NOT NULL,
    reasons          text[] NOT NULL,
    deleted_orphan_rows bigint,
    null_rows        bigint,
    finding          text NOT NULL DEFAULT '',
    is_broken        boolean NOT NULL DEFAULT false
);
CREATE INDEX ON spind_internal.evidence (dep_relid);
COMMENT ON TABLE spind_internal.evidence IS
    'the likeliest parents of each set of columns, as the current runs ranked them';

CREATE TABLE spind_internal.unresolved (
    run_id           bigint NOT NULL,
    relid            oid NOT NULL,
    attnum           smallint NOT NULL,
    reason           text NOT NULL
);
COMMENT ON TABLE spind_internal.unresolved IS 'what spind_unresolved shows';

CREATE TABLE spind_internal.counts (
    run_id           bigint NOT NULL,
    label            text NOT NULL,
    role             oid NOT NULL,
    is_check         boolean NOT NULL,
    counted_at       timestamptz NOT NULL,
    id               bigint NOT NULL,
    dep_relid        oid NOT NULL,
    dep_attnums      smallint[] NOT NULL,
    ref_relid        oid NOT NULL,
    ref_attnums      smallint[] NOT NULL,
    condition_attnum smallint NOT NULL,
    condition_kind   text NOT NULL,
    condition_value  text NOT NULL,
    subpath          text NOT NULL,
    dep_schema       text NOT NULL,
    dep_table        text NOT NULL,
    dep_columns      text[] NOT NULL,
    ref_schema       text NOT NULL,
    ref_table        text NOT NULL,
    ref_columns      text[] NOT NULL,
    condition_column text NOT NULL,
    condition        text,
    dep_owner        oid NOT NULL,
    ref_owner        oid NOT NULL,
    total            bigint,
    orphan_rows      bigint,
    placeholder_rows bigint,
    orphans_before   bigint,
    below_threshold  boolean,
    change           text,
    note             text,
    deleted_orphan_rows bigint,
    null_rows        bigint,
    score            float8,
    baseline         bigint
);
CREATE INDEX ON spind_internal.counts (run_id);
CREATE INDEX ON spind_internal.counts (id);
CREATE INDEX ON spind_internal.counts (dep_relid);
COMMENT ON TABLE spind_internal.counts IS 'what spind_history shows';
