"""Print, as JSON, the task totals that DuckDB finds in the logs that match a pattern.

Arguments: the pattern, and the compression. It also prints the nanoseconds that the query took, which leave out the
start of Python and of DuckDB.
"""

import json
import sys
import time

import duckdb

QUERY = """
select count(*) filter (ended) as task_count,
       count(*) filter (ended and why.Reason not in ('Success', 'TaskKilled', 'TaskCommitDenied')) as failed_tasks,
       sum(task."Executor Run Time") as total_task_run_ms,
       sum(task."JVM GC Time") as total_task_gc_ms,
       sum(task."Disk Bytes Spilled") as total_disk_spill_bytes,
       sum(task."Memory Bytes Spilled") as total_memory_spill_bytes,
       max(task."Peak Execution Memory") as max_task_peak_execution_bytes,
       max(coalesce(of_task.JVMHeapMemory, of_stage.JVMHeapMemory)) as peak_jvm_heap_bytes
from (select *, event = 'SparkListenerTaskEnd' as ended
      from read_json($pattern, format = 'newline_delimited', compression = $compression, columns = {
        'Event': 'VARCHAR',
        'Task End Reason': 'STRUCT(Reason VARCHAR)',
        'Task Metrics': 'STRUCT("Executor Run Time" BIGINT, "JVM GC Time" BIGINT, "Disk Bytes Spilled" BIGINT,
                                "Memory Bytes Spilled" BIGINT, "Peak Execution Memory" BIGINT)',
        'Task Executor Metrics': 'STRUCT(JVMHeapMemory BIGINT)',
        'Executor Metrics': 'STRUCT(JVMHeapMemory BIGINT)',
        'Executor ID': 'VARCHAR'}) as log(event, why, task, of_task, of_stage, executor))
where ended and why.Reason <> 'Resubmitted' or event = 'SparkListenerStageExecutorMetrics' and executor <> 'driver'
"""


def main(pattern: str, compression: str) -> None:
    connection = duckdb.connect()
    connection.execute("set enable_progress_bar = false")
    connection.execute("select $warm", {"warm": 1}).fetchall()
    clock, cpu = time.monotonic_ns(), time.process_time_ns()
    cursor = connection.execute(QUERY, {"pattern": pattern, "compression": compression})
    totals = dict(zip((column[0] for column in cursor.description), cursor.fetchall()[0], strict=True))
    print(json.dumps({"totals": totals, "clock": time.monotonic_ns() - clock, "cpu": time.process_time_ns() - cpu}))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2])
