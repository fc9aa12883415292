CREATE TABLE header (
  name TEXT NOT NULL,
  database_oid INTEGER NOT NULL,
  system_identifier TEXT,
  tables TEXT LIST NOT NULL,
  last_run_id INTEGER NOT NULL,
  last_id INTEGER NOT NULL,
  decisions TEXT NOT NULL
);
CREATE TABLE runs (
  run_id INTEGER NOT NULL,
  label TEXT NOT NULL,
  role INTEGER NOT NULL,
  is_current INTEGER NOT NULL,
  options TEXT NOT NULL,
  started_at INTEGER NOT NULL,
  finished_at INTEGER NOT NULL,
  tables_read INTEGER NOT NULL,
  columns_read INTEGER NOT NULL,
  rows_read INTEGER NOT NULL,
  workers INTEGER NOT NULL,
  temp_bytes INTEGER NOT NULL,
  phase_seconds TEXT NOT NULL,
  candidates TEXT LIST OF NUMBERS NOT NULL,
  results TEXT LIST OF NUMBERS NOT NULL,
  complete_arity INTEGER,
  counters TEXT NOT NULL
);
CREATE INDEX runs_run_id ON runs (run_id);
CREATE TABLE scopes (
  run_id INTEGER NOT NULL,
  threshold BLOB NOT NULL,
  is_nested INTEGER NOT NULL,
  relids TEXT LIST OF NUMBERS NOT NULL,
  attnums TEXT LIST OF NUMBERS NOT NULL,
  readers TEXT LIST OF NUMBERS NOT NULL,
  authors TEXT LIST OF NUMBERS NOT NULL
);
CREATE INDEX scopes_run_id ON scopes (run_id);
CREATE TABLE results (
  run_id INTEGER NOT NULL,
  label TEXT NOT NULL,
  dep_schema TEXT NOT NULL,
  dep_table TEXT NOT NULL,
  dep_columns TEXT LIST NOT NULL,
  ref_schema TEXT NOT NULL,
  ref_table TEXT NOT NULL,
  ref_columns TEXT LIST NOT NULL,
  arity INTEGER NOT NULL,
  coverage BLOB NOT NULL,
  total INTEGER NOT NULL,
  violations INTEGER NOT NULL,
  dep_distinct INTEGER NOT NULL,
  ref_distinct INTEGER NOT NULL,
  ref_is_unique INTEGER NOT NULL,
  is_maximal INTEGER NOT NULL,
  fk_score BLOB,
  dep_relid INTEGER NOT NULL,
  dep_attnums TEXT LIST OF NUMBERS NOT NULL,
  ref_relid INTEGER NOT NULL,
  ref_attnums TEXT LIST OF NUMBERS NOT NULL
);
CREATE TABLE skipped (
  run_id INTEGER NOT NULL,
  label TEXT NOT NULL,
  schema_name TEXT NOT NULL,
  table_name TEXT NOT NULL,
  column_name TEXT,
  reason TEXT NOT NULL,
  relid INTEGER NOT NULL
);
CREATE TABLE evidence (
  run_id INTEGER NOT NULL,
  label TEXT NOT NULL,
  dep_relid INTEGER NOT NULL,
  dep_attnums TEXT LIST OF NUMBERS NOT NULL,
  ref_relid INTEGER NOT NULL,
  ref_attnums TEXT LIST OF NUMBERS NOT NULL,
  condition_attnum INTEGER NOT NULL,
  condition_kind TEXT CHECK (condition_kind IN ('', 'live_if', 'live_if_null', 'live_unless', 'selects')) NOT NULL,
  condition_value TEXT NOT NULL,
  subpath TEXT NOT NULL,
  place INTEGER NOT NULL,
  is_suggested INTEGER NOT NULL,
  score BLOB,
  total INTEGER NOT NULL,
  orphan_rows INTEGER NOT NULL,
  placeholder_rows INTEGER NOT NULL,
  reasons TEXT LIST NOT NULL,
  deleted_orphan_rows INTEGER,
  null_rows INTEGER,
  finding TEXT CHECK (finding IN ('', 'repeated_parent', 'broken_constraint', 'wrong_constraint')) NOT NULL,
  is_broken INTEGER NOT NULL
);
CREATE INDEX evidence_dep_relid ON evidence (dep_relid);
CREATE TABLE unresolved (
  run_id INTEGER NOT NULL,
  relid INTEGER NOT NULL,
  attnum INTEGER NOT NULL,
  reason TEXT NOT NULL
);
CREATE TABLE relationships (
  id INTEGER NOT NULL,
  dep_relid INTEGER NOT NULL,
  dep_attnums TEXT LIST OF NUMBERS NOT NULL,
  ref_relid INTEGER NOT NULL,
  ref_attnums TEXT LIST OF NUMBERS NOT NULL,
  condition_attnum INTEGER NOT NULL,
  condition_kind TEXT CHECK (condition_kind IN ('', 'live_if', 'live_if_null', 'live_unless', 'selects')) NOT NULL,
  condition_value TEXT NOT NULL,
  subpath TEXT NOT NULL
);
CREATE INDEX relationships_id ON relationships (id);
CREATE INDEX relationships_dep_relid ON relationships (dep_relid);
CREATE TABLE decisions (
  id INTEGER NOT NULL,
  dep_relid INTEGER NOT NULL,
  dep_attnums TEXT LIST OF NUMBERS NOT NULL,
  ref_relid INTEGER NOT NULL,
  ref_attnums TEXT LIST OF NUMBERS NOT NULL,
  condition_attnum INTEGER NOT NULL,
  condition_kind TEXT CHECK (condition_kind IN ('', 'live_if', 'live_if_null', 'live_unless', 'selects')) NOT NULL,
  condition_value TEXT NOT NULL,
  subpath TEXT NOT NULL,
  decision TEXT CHECK (decision IN ('accepted', 'rejected', 'declared')) NOT NULL,
  role INTEGER NOT NULL,
  role_name TEXT NOT NULL,
  for_everyone INTEGER NOT NULL,
  decided_at INTEGER NOT NULL,
  note TEXT,
  digest TEXT NOT NULL
);
CREATE INDEX decisions_dep_relid ON decisions (dep_relid);
CREATE TABLE counts (
  run_id INTEGER NOT NULL,
  label TEXT NOT NULL,
  role INTEGER NOT NULL,
  is_check INTEGER NOT NULL,
  counted_at INTEGER NOT NULL,
  id INTEGER NOT NULL,
  dep_relid INTEGER NOT NULL,
  dep_attnums TEXT LIST OF NUMBERS NOT NULL,
  ref_relid INTEGER NOT NULL,
  ref_attnums TEXT LIST OF NUMBERS NOT NULL,
  condition_attnum INTEGER NOT NULL,
  condition_kind TEXT CHECK (condition_kind IN ('', 'live_if', 'live_if_null', 'live_unless', 'selects')) NOT NULL,
  condition_value TEXT NOT NULL,
  subpath TEXT NOT NULL,
  dep_schema TEXT NOT NULL,
  dep_table TEXT NOT NULL,
  dep_columns TEXT LIST NOT NULL,
  ref_schema TEXT NOT NULL,
  ref_table TEXT NOT NULL,
  ref_columns TEXT LIST NOT NULL,
  condition_column TEXT NOT NULL,
  condition TEXT,
  dep_owner INTEGER NOT NULL,
  ref_owner INTEGER NOT NULL,
  total INTEGER,
  orphan_rows INTEGER,
  placeholder_rows INTEGER,
  orphans_before INTEGER,
  below_threshold INTEGER,
  change TEXT CHECK (change IN ('more_orphans', 'not_checked', 'new', 'gone', 'fewer_orphans')),
  note TEXT,
  deleted_orphan_rows INTEGER,
  null_rows INTEGER,
  score BLOB,
  baseline INTEGER
);
CREATE INDEX counts_run_id ON counts (run_id);
CREATE INDEX counts_id ON counts (id);
CREATE INDEX counts_dep_relid ON counts (dep_relid);
CREATE TABLE attempts (
  label TEXT NOT NULL,
  role INTEGER NOT NULL,
  failures INTEGER NOT NULL,
  last_at INTEGER NOT NULL
);
