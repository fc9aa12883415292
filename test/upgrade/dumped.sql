-- What the public views show of all that a dump keeps.
SELECT run_id, label, role, is_current, options, started_at, finished_at, tables_read, columns_read, rows_read,
       workers, temp_bytes, phase_seconds, candidates, results, complete_arity, counters
FROM spind_runs ORDER BY run_id;
SELECT id, decision, dep_schema, dep_table, dep_columns, ref_schema, ref_table, ref_columns, has_condition,
       decided_by, decided_at, for_everyone, note, condition
FROM spind_decisions ORDER BY id, decided_by;
-- Release 0.1.0 lacks some columns, which must be null for what it stored.
SELECT jsonb_strip_nulls(to_jsonb(s)) - 'is_broken' FROM spind_fk_suggestions s ORDER BY label, id;
SELECT * FROM spind_history ORDER BY run_id, id;
SELECT * FROM spind_changes;
