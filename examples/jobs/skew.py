"""Collects each user's events into a list, where one user has half of them. Usage: skew.py ROWS"""

import sys

from pyspark.sql import SparkSession
from pyspark.sql import functions as sql

rows = int(sys.argv[1])
spark = SparkSession.builder.getOrCreate()
events = spark.range(rows).selectExpr(
    "IF(id % 2 = 0, 0, id % 100) AS user", "repeat(lpad(hex(id), 8, '0'), 25) AS event"
)
lists = events.repartition("user").groupBy("user").agg(sql.collect_list("event").alias("events"))
longest = lists.selectExpr("max(size(events))").collect()[0][0]
assert longest == (rows + 1) // 2, longest
spark.stop()
