-- A day's work on TPC-H: one order in a hundred is new, with its lines, and five are cancelled.
SELECT max(o_orderkey) AS last FROM orders \gset
INSERT INTO orders
SELECT o_orderkey + :last, o_custkey, o_orderstatus, o_totalprice, o_orderdate, o_orderpriority, o_clerk,
       o_shippriority, left(md5(o_orderkey + :last || o_comment), length(o_comment))
FROM orders WHERE o_orderkey <= :last / 100;
INSERT INTO lineitem
SELECT l_orderkey + :last, l_partkey, l_suppkey, l_linenumber, l_quantity, l_extendedprice + :last % 997 / 100.0,
       l_discount, l_tax, l_returnflag, l_linestatus, l_shipdate, l_commitdate, l_receiptdate, l_shipinstruct,
       l_shipmode, left(md5(l_orderkey + :last || l_comment), length(l_comment))
FROM lineitem WHERE l_orderkey <= :last / 100;
WITH cancelled AS (
    DELETE FROM orders WHERE o_orderkey IN (SELECT o_orderkey FROM orders ORDER BY hashint8(o_orderkey + :last) LIMIT 5)
    RETURNING o_orderkey)
DELETE FROM lineitem WHERE l_orderkey IN (TABLE cancelled);
VACUUM orders, lineitem;
CHECKPOINT;
