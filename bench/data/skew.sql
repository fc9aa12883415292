-- One value fills half of each of lineitem's largest columns, a text and two numbers.
ALTER TABLE lineitem
    ALTER l_comment TYPE varchar(44) USING CASE WHEN l_suppkey % 2 = 0 THEN 'none' ELSE l_comment END,
    ALTER l_partkey TYPE integer USING CASE WHEN l_suppkey % 2 = 0 THEN 1 ELSE l_partkey END,
    ALTER l_extendedprice TYPE numeric(15, 2) USING l_extendedprice * (l_suppkey % 2);
