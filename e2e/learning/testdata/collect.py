"""Brings MEGABYTES of rows to the driver's JVM, by collect or by broadcast."""

import sys

from pyspark.sql import SparkSession

how, megabytes = sys.argv[1], int(sys.argv[2])
spark = SparkSession.builder.config("spark.driver.maxResultSize", "0").getOrCreate()
rows = spark.range(megabytes * 10, numPartitions=16).selectExpr("id", "repeat(lpad(hex(id), 8, '0'), 13107) AS text")
if how == "collect":
    assert rows._jdf.collectAsList().size() == megabytes * 10
else:
    spark.range(100).join(rows.hint("broadcast"), "id").selectExpr("sum(length(text))").collect()
spark.stop()
