"""Counts primes, and reports what YARN gave it. It sets no size."""

from math import isqrt

from pyspark.sql import SparkSession

LIMIT = 200_000

spark = SparkSession.builder.appName("primes").getOrCreate()
context = spark.sparkContext
primes = context.range(2, LIMIT).filter(lambda n: all(n % d for d in range(2, isqrt(n) + 1))).count()
executors = len(context._jsc.sc().statusTracker().getExecutorInfos()) - 1  # the driver is listed too
print(f"{primes} primes below {LIMIT}")
print(
    f"ran on {executors} executors with {context.defaultParallelism} cores in all, "
    f"{spark.conf.get('spark.executor.memory')} of heap each, "
    f"and {spark.conf.get('spark.sql.shuffle.partitions')} shuffle partitions"
)
spark.stop()
