"""Scores rows with a model that each Python worker holds in memory. Usage: model.py MEGABYTES TASKS"""

import sys
import time
from collections.abc import Iterable

from pyspark.sql import SparkSession

megabytes, tasks = int(sys.argv[1]), int(sys.argv[2])


def score(rows: Iterable[int]) -> list[int]:
    model = b"\1" * (megabytes << 20)
    time.sleep(4)  # stands for the scoring
    return [model[row] for row in rows]


spark = SparkSession.builder.getOrCreate()
total = spark.sparkContext.parallelize(range(1000), tasks).mapPartitions(score).sum()
assert total == 1000, total
spark.stop()
