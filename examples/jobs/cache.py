"""Caches a table, and queries it three times. Usage: cache.py ROWS"""

import sys

from pyspark.sql import SparkSession

rows = int(sys.argv[1])
spark = SparkSession.builder.getOrCreate()
events = spark.range(rows, numPartitions=20).selectExpr("id", "repeat(hex(xxhash64(id)), 16) AS payload").cache()
thirds = [events.where(f"id % 3 = {rest} AND length(payload) > 0").count() for rest in range(3)]
assert sum(thirds) == rows, thirds
spark.stop()
