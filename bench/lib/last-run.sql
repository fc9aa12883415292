-- The newest run's temporary MiB, and then three lines about where its time went.
SELECT round(temp_bytes / 2 ^ 20),
       (SELECT 'seconds: ' || string_agg(key || ' ' || round(value::numeric, 3), ', '
                                         ORDER BY value::numeric DESC)
        FROM jsonb_each_text(phase_seconds - 'serial')),
       format('serial share %s%%, workers %s, candidates %s, results %s',
              round(100 * (phase_seconds->>'serial')::numeric
                    / nullif(extract(epoch FROM finished_at - started_at), 0), 1),
              workers, candidates, results),
       (SELECT 'counters: ' || string_agg(key || ' ' || value, ', ' ORDER BY key)
        FROM jsonb_each_text(counters))
FROM spind_runs ORDER BY run_id DESC LIMIT 1
