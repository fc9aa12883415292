-- Tables that lack their keys.  Each of "wanted" is to get one.
CREATE SCHEMA "Shop Floor";
CREATE SCHEMA listed;
SET search_path = "Shop Floor";
CREATE TABLE "Customers" ("Id" int PRIMARY KEY, "BestOrderId" int);
CREATE TABLE "Orders" ("Id" int PRIMARY KEY, "CustomerId" int, "Tenant" int, "select" int,
                       UNIQUE ("Tenant", "select"));
CREATE TABLE "Größe 日本" ("Tenant" int, "select" int);
INSERT INTO "Customers" SELECT 100 + i, 1000 + i FROM generate_series(1, 60) i;
INSERT INTO "Orders" SELECT 1000 + i, 101 + i % 60, i % 3, 7 * (i / 3) FROM generate_series(1, 120) i;
INSERT INTO "Größe 日本" SELECT "Tenant", "select" FROM "Orders", generate_series(1, 2);

-- The way down must give one partition its index again, and another its key.
CREATE TABLE "Events" ("OrderId" int, year int) PARTITION BY LIST (year);
CREATE TABLE "Events 1" PARTITION OF "Events" FOR VALUES IN (1);
CREATE TABLE "Events 2" PARTITION OF "Events" FOR VALUES IN (2) PARTITION BY HASH ("OrderId");
CREATE TABLE "Events 2a" PARTITION OF "Events 2" FOR VALUES WITH (MODULUS 1, REMAINDER 0);
CREATE TABLE "Events 3" PARTITION OF "Events" FOR VALUES IN (3);
INSERT INTO "Events" SELECT "Id", year FROM "Orders", generate_series(1, 3) year;
CREATE INDEX "My Own" ON "Events 1" ("OrderId");
COMMENT ON INDEX "My Own" IS 'mine';
ALTER TABLE "Events 2a" ADD CONSTRAINT "My Key" FOREIGN KEY ("OrderId") REFERENCES "Orders"
    DEFERRABLE INITIALLY DEFERRED;

-- Here keys are checked at once.  A player has two parents, and a fan has none.
SET search_path = public;
CREATE TABLE teams (id int PRIMARY KEY, parent_id int REFERENCES teams);
INSERT INTO teams SELECT generate_series(5001, 5060);
CREATE TABLE "Players" AS SELECT id AS team_id FROM teams, generate_series(1, 2);
CREATE TABLE clubs (id int PRIMARY KEY);
INSERT INTO clubs SELECT id FROM teams;
CREATE TABLE fans AS TABLE "Players" UNION ALL SELECT 9;

CREATE TABLE listed.wanted (dep regclass, dep_columns text[], ref regclass, ref_columns text[], is_deferred boolean);
INSERT INTO listed.wanted VALUES
    ('"Shop Floor"."Customers"', '{BestOrderId}', '"Shop Floor"."Orders"', '{Id}', true),
    ('"Shop Floor"."Orders"', '{CustomerId}', '"Shop Floor"."Customers"', '{Id}', true),
    ('"Shop Floor"."Größe 日本"', '{Tenant, select}', '"Shop Floor"."Orders"', '{Tenant, select}', true),
    ('"Shop Floor"."Events"', '{OrderId}', '"Shop Floor"."Orders"', '{Id}', true),
    ('"Players"', '{team_id}', 'clubs', '{id}', false),
    ('"Players"', '{team_id}', 'teams', '{id}', false);

CREATE SCHEMA "odd ""schema"".x";
DO $do$
DECLARE
    name text;
    place int = 0;
BEGIN
    FOREACH name IN ARRAY ARRAY[
        $$it's "q" '''"""\N\$$, '#{1 / 0} #$x %s %(a)s :name \: ?', E'two\nlines\r\t; -- $$ \x01'] LOOP
        place = place + 1;
        EXECUTE format('CREATE TABLE %1$s.%2$I AS SELECT md5(%3$L || i) AS %2$I FROM generate_series(1, 60) i;'
                       'ALTER TABLE %1$s.%2$I ADD PRIMARY KEY (%2$I);'
                       'CREATE TABLE %1$s.child_%3$s AS SELECT %2$I FROM %1$s.%2$I, generate_series(1, 2)',
                       '"odd ""schema"".x"', name, place);
        INSERT INTO listed.wanted VALUES (('"odd ""schema"".x".child_' || place)::regclass, ARRAY[name],
                                          format('"odd ""schema"".x".%I', name)::regclass, ARRAY[name], true);
    END LOOP;
END $do$;

-- These keys share a routine.  Their names are also words of its code, and ends of its escapes.
CREATE SCHEMA "{a} #{b}";
DO $$
DECLARE
    name text;
BEGIN
    FOREACH name IN ARRAY '{first, second, n, oid, name, index, u0001}'::text[] LOOP
        EXECUTE format('CREATE TABLE "{a} #{b}".%1$I AS SELECT md5(%1$L || i) AS code FROM generate_series(1, 60) i;'
                       'ALTER TABLE "{a} #{b}".%1$I ADD PRIMARY KEY (code);'
                       'CREATE TABLE "{a} #{b}".of_%1$s AS SELECT code AS %1$s_code FROM "{a} #{b}".%1$I', name);
        INSERT INTO listed.wanted VALUES (('"{a} #{b}".of_' || name)::regclass, ARRAY[name || '_code'],
                                          format('"{a} #{b}".%I', name)::regclass, '{code}', true);
    END LOOP;
END $$;

-- Those with no valid key of the right timing, or no valid index.
CREATE VIEW listed.missing AS
SELECT dep FROM listed.wanted
WHERE 1 <> (SELECT count(*) FROM pg_constraint
            WHERE (conrelid, confrelid, condeferred) = (dep, ref, is_deferred) AND convalidated)
   OR NOT EXISTS (SELECT FROM pg_index JOIN pg_attribute ON (attrelid, attnum) = (indrelid, indkey[0])
                  WHERE indrelid = dep AND attname = dep_columns[1] AND indisvalid);
