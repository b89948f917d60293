"""Builds one hash table of about MEGABYTES in Spark's pool, which cannot spill."""

import sys

from pyspark.sql import SparkSession

count = int(sys.argv[1]) * 100
spark = SparkSession.builder.config("spark.sql.shuffle.partitions", 1).getOrCreate()
build = spark.range(count).selectExpr("hex(id) AS key", "repeat(lpad(hex(id), 8, '0'), 1310) AS text")
probe = spark.range(count).selectExpr("hex(id) AS key")
assert probe.join(build.hint("shuffle_hash"), "key").selectExpr("count(*)", "sum(length(text))").first()[0] == count
spark.stop()
