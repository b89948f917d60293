from pyspark import SparkContext

with SparkContext(appName="report") as spark:
    assert spark.parallelize(range(10), 2).sum() == 45
    print(spark._jvm.Report.of(spark._jsc))
