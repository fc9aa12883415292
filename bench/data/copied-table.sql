-- A table of :rows rows with no key, and its backup.  Every combination of its columns holds.
SELECT format('CREATE TABLE readings AS SELECT %s FROM generate_series(1, %s) i',
              string_agg(format('abs(hashint8(i * 8::bigint + %1$s) %% 1000000000) AS sensor%1$s', n), ', '), :rows)
FROM generate_series(1, 8) n \gexec
CREATE TABLE readings_backup AS TABLE readings;
