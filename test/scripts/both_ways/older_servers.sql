-- What PostgreSQL 13 or 14 lacks, or keeps otherwise in its catalogs.
CREATE TABLE products (id int PRIMARY KEY);
INSERT INTO products SELECT generate_series(1001, 1200);

-- There is no string_to_table().
CREATE TABLE baskets AS SELECT concat(id, ',', id + 1) AS product_ids FROM products;

-- A numeric cannot be infinite.
CREATE TABLE readings AS SELECT id::float8 AS product_id FROM products UNION ALL VALUES ('Infinity'::float8), ('-Infinity');

-- A generated column itself depends on the column whose type has to change.
CREATE TABLE labels (product_id text, shown text GENERATED ALWAYS AS ('#' || product_id) STORED);
INSERT INTO labels SELECT id FROM products;

-- A partition's copy of a trigger is internal.  It alone fires here.
CREATE TABLE sales (product_id int) PARTITION BY RANGE (product_id);
CREATE TABLE all_sales PARTITION OF sales DEFAULT;
INSERT INTO sales SELECT id + 1 FROM products;
CREATE TRIGGER quiet BEFORE UPDATE ON sales FOR EACH ROW EXECUTE FUNCTION suppress_redundant_updates_trigger();
ALTER TABLE sales DISABLE TRIGGER quiet;
ALTER TABLE all_sales ENABLE TRIGGER quiet;
