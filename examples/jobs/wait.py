"""Runs tasks that only wait, as for a remote service, so that slots count on any machine.

Usage: wait.py TASKS SECONDS
"""

import sys

from pyspark.sql import SparkSession

tasks, seconds = int(sys.argv[1]), int(sys.argv[2])
spark = SparkSession.builder.getOrCreate()
calls = spark.range(tasks, numPartitions=tasks).selectExpr(f"reflect('java.lang.Thread', 'sleep', {seconds * 1000}L)")
assert len(calls.collect()) == tasks
spark.stop()
