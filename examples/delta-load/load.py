"""Loads a day's changes from three sources that are out of step into one table.

Each source brings one column for some of the keys. The table is kept as a Parquet folder for each day.
"""

import argparse
from datetime import date, timedelta

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, SparkSession

STAGE = """
    SELECT key, a, NULL AS b, NULL AS c FROM source_a
    UNION ALL SELECT key, NULL, b, NULL FROM source_b
    UNION ALL SELECT key, NULL, NULL, c FROM source_c
"""
COLLAPSE = "SELECT key, max(a) AS a, max(b) AS b, max(c) AS c FROM stage GROUP BY key"
MERGE = """
    SELECT COALESCE(delta.key, final.key) AS key,
           COALESCE(delta.a, final.a) AS a,
           COALESCE(delta.b, final.b) AS b,
           COALESCE(delta.c, final.c) AS c,
           IF(delta.key IS NULL, final.load_time, current_timestamp()) AS load_time
    FROM final FULL JOIN delta ON final.key = delta.key
"""
FINAL_COLUMNS = "key BIGINT, a STRING, b STRING, c STRING, load_time TIMESTAMP"


def generated(spark: SparkSession, column: str, day: date, keys: int) -> DataFrame:
    """A third of the keys, chosen anew for each source and day."""
    chosen = spark.range(keys).where(f"pmod(xxhash64(id, '{column}{day}'), 3) = 0")
    return chosen.selectExpr("id AS key", f"hex(xxhash64(id, '{day}{column}')) AS {column}")


def table_before(spark: SparkSession, table: str, day: date) -> DataFrame:
    try:
        return spark.read.schema(FINAL_COLUMNS).parquet(f"{table}/{day - timedelta(days=1)}")
    except AnalysisException as error:
        if "PATH_NOT_FOUND" not in str(error):
            raise
        return spark.sql(f"SELECT inline(CAST(array() AS ARRAY<STRUCT<{FINAL_COLUMNS}>>))")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--day", type=date.fromisoformat, required=True)
    parser.add_argument("--table", required=True, help="the folder of the final table")
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--sources", help="a folder that holds DAY/a.csv, b.csv and c.csv")
    source.add_argument("--keys", type=int, help="generate the sources, for this many keys")
    args = parser.parse_args()

    spark = SparkSession.builder.appName(f"delta-load {args.day}").getOrCreate()
    for column in "abc":
        if args.sources:
            rows = spark.read.csv(
                f"{args.sources}/{args.day}/{column}.csv", f"key BIGINT, {column} STRING", header=True
            )
        else:
            rows = generated(spark, column, args.day, args.keys)
        rows.createOrReplaceTempView(f"source_{column}")
    spark.sql(STAGE).createOrReplaceTempView("stage")
    spark.sql(COLLAPSE).createOrReplaceTempView("delta")
    table_before(spark, args.table, args.day).createOrReplaceTempView("final")
    spark.sql(MERGE).write.mode("overwrite").parquet(f"{args.table}/{args.day}")

    if args.sources:
        for row in spark.read.parquet(f"{args.table}/{args.day}").orderBy("key").collect():
            print(row.key, row.a, row.b, row.c)
    spark.stop()


if __name__ == "__main__":
    main()
