-- A copy on which someone has added a key and an index by hand, under the plan's names and another.
SET search_path = "Shop Floor", public;
CREATE INDEX ON "Orders" ("CustomerId");
ALTER TABLE "Orders" ADD FOREIGN KEY ("CustomerId") REFERENCES "Customers" DEFERRABLE INITIALLY DEFERRED;
ALTER TABLE "Players" ADD CONSTRAINT by_hand FOREIGN KEY (team_id) REFERENCES teams;
