"""Three Spark tasks that set no sizes. The connection spark_default must have the master yarn."""

from datetime import timedelta
from pathlib import Path

from airflow.providers.apache.spark.operators.spark_submit import SparkSubmitOperator
from airflow.sdk import DAG

JOB = str(Path(__file__).resolve().parents[1] / "jobs" / "skew.py")

# In cluster mode the provider needs either durable=False or yarn_track_via_rm_api=True.
with DAG("sparkfit_example", schedule=None, default_args={"deploy_mode": "cluster", "durable": False}):
    # As it was before sparkfit: the link named spark-submit on the worker's PATH sizes it.
    through_link = SparkSubmitOperator(task_id="through_link", application=JOB, application_args=["1000"])

    # Needs no link. sparkfit's settings go in conf.
    by_name = SparkSubmitOperator(
        task_id="by_name",
        application=JOB,
        application_args=["2000"],
        spark_binary="sparkfit",
        conf={"spark.sparkfit.share": "50%"},
    )

    # Too large for its first executors on a small cluster: sparkfit gives the retry more memory.
    outgrown = SparkSubmitOperator(
        task_id="outgrown",
        application=JOB,
        application_args=["2500000"],
        conf={"spark.sparkfit.share": "50%"},
        retries=2,
        retry_delay=timedelta(seconds=5),
    )

    through_link >> by_name >> outgrown
