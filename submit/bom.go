package submit

import (
	"fmt"
	"slices"
	"strings"

	"sparkfit/internal/spark"
)

const afterBOM = ", after a byte-order mark"

// HiddenByBOM finds the settings that sparkfit has read but Spark will miss, because Java takes a file's
// byte-order mark for part of its first key. Each gets a warning. Those on which a plan's arithmetic rests
// are to be injected with the plan; no other is, since it might be a secret or move the job elsewhere.
func HiddenByBOM(conf spark.Conf) (restate []spark.Setting, warnings []string) {
	for _, s := range conf.WithPrefix("spark.") {
		place, hidden := strings.CutSuffix(s.Origin, afterBOM)
		if !hidden {
			continue
		}
		warnings = append(warnings, fmt.Sprintf("%s: a byte-order mark hides %s from Spark: save the file without one", place, s.Key))
		if shapesPlan(s.Key) {
			restate = append(restate, s)
		}
	}
	return restate, warnings
}

func shapesPlan(key string) bool {
	return slices.ContainsFunc([]string{
		spark.ExecutorInstances, spark.ExecutorCores, spark.ExecutorMemory, spark.ExecutorOverhead, spark.ExecutorOverheadFactor,
		spark.ExecutorMinOverhead, spark.ExecutorLabel, spark.ExecutorGPUs, spark.PySparkMemory, spark.OffHeapEnabled,
		spark.OffHeapSize, spark.TaskCPUs, spark.TaskGPUs, spark.DriverCores, spark.DriverMemory, spark.DriverOverhead,
		spark.DriverOverheadFactor, spark.DriverMinOverhead, spark.AMCores, spark.AMMemory, spark.AMOverhead, spark.AMLabel,
		spark.Dynamic, spark.DynamicMin, spark.DynamicInitial, spark.DynamicMax, spark.ShuffleTracking, spark.ShuffleService,
		spark.ShufflePartitions, spark.DefaultParallelism, spark.Queue, spark.EMROverheadFactor,
	}, func(input string) bool { return key == input || key == spark.OldSpelling(input) })
}
