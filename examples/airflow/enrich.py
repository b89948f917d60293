"""Joins orders with a catalogue that the driver broadcasts. Usage: enrich.py MEGABYTES"""

import sys

from pyspark.sql import SparkSession

items = int(sys.argv[1]) * 100
spark = SparkSession.builder.getOrCreate()
catalogue = spark.range(items).selectExpr("hex(id) AS item", "repeat(lpad(hex(id), 8, '0'), 1310) AS description")
orders = spark.range(100).selectExpr("hex(id) AS item")
enriched = orders.join(catalogue.hint("broadcast"), "item")
matched = enriched.selectExpr("count(*)", "sum(length(description))").collect()[0][0]
assert matched == 100, matched
spark.stop()
