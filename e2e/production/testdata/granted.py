"""Waits for every executor that was asked for, runs a task in each slot, and prints what it got."""

import json
import time

from pyspark import SparkContext

context = SparkContext.getOrCreate()
conf = context.getConf()
asked = int(conf.get("spark.executor.instances", "0"))
cores = int(conf.get("spark.executor.cores", "1"))


def registered():
    return context._jsc.sc().getExecutorMemoryStatus().size() - 1


deadline = time.time() + 120
while registered() < asked and time.time() < deadline:
    time.sleep(0.2)
total = context.range(1000, numSlices=max(asked * cores, 2)).sum()
java = context._jvm.System.getProperty("java.version")
report = {
    "asked": asked,
    "registered": registered(),
    "cores": cores,
    "sum": total,
    "spark": context.version,
    "java": java,
}
print("granted", json.dumps(report))
context.stop()
