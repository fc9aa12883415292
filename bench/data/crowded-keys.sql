-- Every value is a whole number, and most lie in a small part of their range.
CREATE TABLE accounts AS
SELECT (1e15 * (i / (:scale * 4e6)) ^ 8)::bigint + i AS id FROM generate_series(1, (:scale * 4e6)::int) i;
SELECT format('CREATE TABLE ledger%s AS SELECT id AS account_id FROM accounts WHERE hashint8(id + %1$s) %% 4 <> 0', n)
FROM generate_series(1, 5) n \gexec
