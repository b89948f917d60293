package run

import (
	"strings"

	"sparkfit/internal/spark"
)

// jobKey is the setting by which a user names a recurring job.
const jobKey = "spark.sparkfit.job"

// Kept reports whether a summary may hold a Spark setting. Any other might hold a secret.
func Kept(key string) bool {
	switch key {
	case spark.Master, spark.DeployMode, spark.Queue, spark.IsPython,
		spark.ExecutorInstances, spark.ExecutorCores, spark.ExecutorMemory, spark.ExecutorGPUs,
		spark.ExecutorOverhead, spark.OldSpelling(spark.ExecutorOverhead),
		spark.ExecutorOverheadFactor, spark.EMROverheadFactor, spark.ExecutorMinOverhead,
		spark.PySparkMemory, spark.OffHeapEnabled, spark.OffHeapSize, spark.MemoryFraction,
		spark.TaskCPUs, spark.TaskGPUs,
		spark.DriverCores, spark.DriverMemory, spark.DriverOverhead, spark.OldSpelling(spark.DriverOverhead),
		spark.DriverOverheadFactor, spark.DriverMinOverhead, spark.AMCores, spark.AMMemory, spark.AMOverhead,
		spark.Dynamic, spark.DynamicMin, spark.DynamicInitial, spark.DynamicMax,
		spark.ShufflePartitions, spark.DefaultParallelism,
		spark.Injected, spark.Generated, spark.Digest, jobKey,
		"spark.sql.adaptive.enabled", "spark.executor.metrics.pollingInterval":
		return true
	}
	return false
}

// Digest gives the mark by which the wrapper identified the job, or "".
func (h Header) Digest() string { return h.Settings[spark.Digest] }

// JobName gives the name that the user gave the recurring job, or "".
func (h Header) JobName() string { return h.Settings[jobKey] }

// Local reports whether the tasks ran inside the driver.
func (h Header) Local() bool {
	master := h.Settings[spark.Master]
	return master == "local" || strings.HasPrefix(master, "local[")
}

// HasSettings reports whether the log recorded Spark's settings. Without them no size is known, not even a default.
func (h Header) HasSettings() bool {
	return h.Settings[spark.Master] != "" || h.Settings[spark.ExecutorMemory] != ""
}
