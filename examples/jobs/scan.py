"""Filters and totals CSV files of `store,amount` rows. Usage: scan.py FOLDER"""

import sys

from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
sales = spark.read.csv(sys.argv[1], "store INT, amount INT")
print(len(sales.where("amount > 10").groupBy("store").sum("amount").collect()), "stores")
spark.stop()
