-- A few rows point into a large table by a composite key, of which one column is unique.
CREATE TABLE events AS
SELECT md5('event' || i)::uuid AS id, 'device-' || i * 7919::bigint % 100003 AS device
FROM generate_series(1, (:scale * 6000000)::int) i;
ALTER TABLE events ADD PRIMARY KEY (id);
CREATE TABLE alarms AS SELECT id AS event_id, device FROM events WHERE hashtext(id::text) % 100 = 0;
