package spark

// Spark's own keys.
const (
	Master     = "spark.master"
	DeployMode = "spark.submit.deployMode"
	AppName    = "spark.app.name"
	Queue      = "spark.yarn.queue"
	Tags       = "spark.yarn.tags"
	Principal  = "spark.kerberos.principal"
	Keytab     = "spark.kerberos.keytab"
	Packages   = "spark.jars.packages"
	Jars       = "spark.jars"
	IsPython   = "spark.yarn.isPython"

	ExecutorInstances      = "spark.executor.instances"
	ExecutorCores          = "spark.executor.cores"
	ExecutorMemory         = "spark.executor.memory"
	ExecutorOverhead       = "spark.executor.memoryOverhead"
	ExecutorOverheadFactor = "spark.executor.memoryOverheadFactor"
	ExecutorMinOverhead    = "spark.executor.minMemoryOverhead"
	ExecutorLabel          = "spark.yarn.executor.nodeLabelExpression"
	ExecutorGPUs           = "spark.executor.resource.gpu.amount"
	PySparkMemory          = "spark.executor.pyspark.memory"
	OffHeapEnabled         = "spark.memory.offHeap.enabled"
	OffHeapSize            = "spark.memory.offHeap.size"
	MemoryFraction         = "spark.memory.fraction"
	TaskCPUs               = "spark.task.cpus"
	TaskGPUs               = "spark.task.resource.gpu.amount"

	DriverCores          = "spark.driver.cores"
	DriverMemory         = "spark.driver.memory"
	DriverOverhead       = "spark.driver.memoryOverhead"
	DriverOverheadFactor = "spark.driver.memoryOverheadFactor"
	DriverMinOverhead    = "spark.driver.minMemoryOverhead"
	AMCores              = "spark.yarn.am.cores"
	AMMemory             = "spark.yarn.am.memory"
	AMOverhead           = "spark.yarn.am.memoryOverhead"
	AMLabel              = "spark.yarn.am.nodeLabelExpression"

	Dynamic         = "spark.dynamicAllocation.enabled"
	DynamicMin      = "spark.dynamicAllocation.minExecutors"
	DynamicInitial  = "spark.dynamicAllocation.initialExecutors"
	DynamicMax      = "spark.dynamicAllocation.maxExecutors"
	ShuffleTracking = "spark.dynamicAllocation.shuffleTracking.enabled"
	ShuffleService  = "spark.shuffle.service.enabled"

	ShufflePartitions  = "spark.sql.shuffle.partitions"
	DefaultParallelism = "spark.default.parallelism"

	EventLogEnabled = "spark.eventLog.enabled"
	EventLogDir     = "spark.eventLog.dir"
)

// Keys that only EMR's build of Spark reads.
const (
	EMROverheadFactor = "spark.yarn.executor.memoryOverheadFactor"
	EMRHeterogeneous  = "spark.yarn.heterogeneousExecutors.enabled"
)

// Keys by which sparkfit marks its work.
const (
	// Injected lists what sparkfit added to a submission; see FormatInjected.
	Injected = "spark.sparkfit.injected"
	// Generated lists, with commas, the keys that sparkfit wrote into a spark-defaults.conf.
	Generated = "spark.sparkfit.generated"
	// Replaced holds, in the form of Injected, the site's own values that Generated took the place of.
	Replaced = "spark.sparkfit.replaced"
	// Digest identifies a recurring job.
	Digest = "spark.sparkfit.digest"
)

// OldSpelling gives the earlier name that Spark still accepts for a key, or "".
func OldSpelling(key string) string {
	switch key {
	case ExecutorOverhead:
		return "spark.yarn.executor.memoryOverhead"
	case DriverOverhead:
		return "spark.yarn.driver.memoryOverhead"
	case Principal:
		return "spark.yarn.principal"
	case Keytab:
		return "spark.yarn.keytab"
	}
	return ""
}

// Spelling gives the name under which a release reads a key.
func (v Version) Spelling(key string) string {
	if (key == ExecutorOverhead || key == DriverOverhead) && !v.AtLeast(2, 3) {
		return OldSpelling(key)
	}
	return key
}
