"""Three stages of tasks that wait, so that two cores can stand in for many. The argument is the usual wait in ms."""

import sys
import time

from pyspark.sql import DataFrame, SparkSession


def waiting(spark: SparkSession, tasks: int, millis: str) -> DataFrame:
    wait = f"java_method('java.lang.Thread', 'sleep', cast({millis} as bigint)) as waited"
    return spark.range(0, tasks, 1, tasks).selectExpr("id", wait)


def main(usual: int) -> None:
    spark = SparkSession.builder.appName("waits").getOrCreate()
    start = time.monotonic()
    waiting(spark, 32, f"{usual} * (0.5 + id * 7 % 11 / 10)").collect()  # uneven tasks
    waiting(spark, 3, f"{usual} * 2").collect()  # too narrow for the slots
    waiting(spark, 12, f"{usual} * if(id = 9, 3, 1)").collect()  # a late straggler
    print("seconds", time.monotonic() - start)
    spark.stop()


if __name__ == "__main__":
    main(int(sys.argv[1]))
