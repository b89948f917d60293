"""Joins two large tables by sorting both. Usage: join.py ROWS"""

import sys

from pyspark.sql import SparkSession

rows = int(sys.argv[1])
spark = SparkSession.builder.getOrCreate()
orders = spark.range(rows).selectExpr(f"pmod(xxhash64(id), {rows}) AS key", "repeat(hex(id), 12) AS item")
customers = spark.range(rows).selectExpr("id AS key", "repeat(hex(id), 12) AS name")
joined = orders.join(customers.hint("merge"), "key")
matched = joined.selectExpr("count(*)", "sum(length(item) + length(name))").collect()[0][0]
assert matched == rows, matched
spark.stop()
