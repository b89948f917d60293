"""Loads the classes that most jobs load, for the lab's archive of them."""

import sys

from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
spark.range(1000).selectExpr("id", "id % 7 AS key", "md5(string(id)) AS text").write.parquet(sys.argv[1])
rows = spark.read.parquet(sys.argv[1]).cache()
rows.join(rows.groupBy("key").count(), "key").orderBy("text").write.format("noop").mode("append").save()
spark.sparkContext.parallelize(range(10), 2).map(lambda n: (n % 2, n)).groupByKey().count()
spark.stop()
