"""Prints the executors that have registered, and the sizes that Spark read."""

from pyspark import SparkContext

with SparkContext() as spark:
    count = spark._jsc.sc().getExecutorMemoryStatus().size() - 1  # the driver is one of them
    heap = spark.getConf().get("spark.executor.memory")
    print(f"executors={count} slots={spark.defaultParallelism} heap={heap}")
