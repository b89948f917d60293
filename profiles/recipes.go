package profiles

import (
	"cmp"
	"fmt"

	"sparkfit/internal/cluster"
	"sparkfit/internal/spark"
)

// recipe is the result of a classic formula, before the grant model has seen it.
type recipe struct {
	count    int
	executor spark.Process // an overhead of 0 leaves Spark's own
	driver   spark.Process // zero where the recipe leaves it alone
	working  string
}

// usable gives a node's cores and whole gigabytes, less what the recipe keeps back.
func (p *planner) usable(size cluster.Resources) (cores int, gb spark.MB) {
	return max(1, size.Cores-p.Profile.reservedCores), max(1, (size.Memory-p.Profile.reservedMemory)/spark.GB)
}

// fiveCore shapes the executor for the commonest node, and counts node by node.
func fiveCore(p *planner) recipe {
	kinds := cluster.Kinds(p.idle.Nodes())
	cores, gb := p.usable(kinds[0].Size)
	each := min(p.Profile.mostCores, cores)
	const smallest = 2 // GB: one of heap, one of overhead
	perNode := max(1, min(cores/each, int(gb/smallest)))
	part := gb / spark.MB(perNode)
	overhead := ceilDiv(part*spark.MB(p.Profile.overheadPercent), 100)
	r := recipe{executor: spark.Process{Cores: each, Heap: (part - overhead) * spark.GB, Overhead: overhead * spark.GB},
		working: fmt.Sprintf("%s a node of %d GB, %d%% of it as overhead", spark.Count(perNode, "executor"), part, p.Profile.overheadPercent)}
	if r.executor.Heap <= 0 {
		r.executor.Heap, r.executor.Overhead = spark.MinHeap, spark.DefaultMinOverhead
	}
	for _, kind := range kinds {
		cores, gb := p.usable(kind.Size)
		r.count += kind.Count * min(cores/each, int(gb/part))
	}
	return r
}

// partialShare gives the commonest node's part to the driver, and the others' cores to one-core executors.
func partialShare(p *planner) recipe {
	share := cmp.Or(p.Settings.Share, p.Profile.share)
	partOf := func(kind cluster.NodeGroup) (int, spark.MB) { return p.usable(kind.Size.Scale(share + 1e-9)) }
	kinds := cluster.Kinds(p.idle.Nodes())
	var allCores int
	var allGB spark.MB
	for _, kind := range kinds {
		cores, gb := partOf(kind)
		allCores, allGB = allCores+kind.Count*cores, allGB+spark.MB(kind.Count)*gb
	}
	driverCores, driverGB := partOf(kinds[0])
	heapGB := max(1, allGB*9/10)
	count := max(1, min(allCores-driverCores, int(heapGB)))
	return recipe{
		count:    count,
		executor: spark.Process{Cores: 1, Heap: heapGB / spark.MB(count) * spark.GB, Overhead: spark.GB},
		driver:   spark.Process{Cores: driverCores, Heap: max(1, driverGB-1) * spark.GB, Overhead: spark.GB},
		working:  fmt.Sprintf("%.4g%% of each node leaves %d cores and %d GB, %d GB of it for heap", 100*share, allCores, allGB, heapGB),
	}
}

// onePerNode takes the smallest node, less the application master, which may land on any.
func onePerNode(p *planner) recipe {
	nodes := p.idle.Nodes()
	size := p.idle.Largest
	for _, g := range nodes {
		size = size.Min(g.Size)
	}
	count := cluster.Sum(nodes).Count
	e := p.request.Executor
	e.Cores, e.Heap = size.Cores, size.Memory
	e, _ = p.shrinkUntil(e, p.request.ExecutorOverhead, count)
	e.Overhead = 0
	return recipe{count: count, executor: e, working: "the largest executor that each node takes beside the application master"}
}

// followRecipe applies a recipe around the job's pins, and trims what YARN would refuse.
func (p *planner) followRecipe() (most int, ok bool) {
	p.sizeDriver()
	r := p.Profile.recipe(p)
	reason := "the " + p.Profile.Name + " recipe: " + r.working
	if r.driver.Heap > 0 {
		p.apply(r.driver, spark.DriverCores, spark.DriverMemory, driverOverhead, "the "+p.Profile.Name+" recipe: one node's part")
		if p.Job.ClusterMode() {
			p.trimDriver()
		}
	}
	r.executor.Cores = max(r.executor.Cores, p.request.TaskCPUs)
	p.apply(r.executor, spark.ExecutorCores, spark.ExecutorMemory, executorOverhead, reason)
	e := p.request.Executor
	if fits := p.idle.Room(p.ask(e)); fits.Count < r.count {
		asked := Outcome{Executors: r.count, Granted: min(r.count, p.idle.Grant(p.ask(e)).Count), Executor: p.container(e)}
		p.plan.Recipe = &asked
	}
	if g := p.idle.Grant(p.ask(e)); g.Count == 0 {
		trimmed, ok := p.trim(e)
		if !ok {
			return 0, false
		}
		p.apply(trimmed, spark.ExecutorCores, spark.ExecutorMemory, executorOverhead, reason+"; trimmed to "+g.Limit.String())
	}
	return max(1, r.count), true
}

// trim shrinks a recipe's executor, and its overhead in proportion, until YARN grants one.
func (p *planner) trim(e spark.Process) (spark.Process, bool) {
	rule := p.request.ExecutorOverhead
	if rule.Fixed > 0 && !p.pinned(spark.ExecutorOverhead) {
		rule = spark.OverheadRule{Factor: float64(e.Overhead) / float64(e.Heap), Min: spark.DefaultMinOverhead}
	}
	trimmed, ok := p.shrinkUntil(e, rule, 1)
	if p.request.ExecutorOverhead.Fixed == 0 {
		trimmed.Overhead = 0
	}
	return trimmed, ok
}

// apply leaves the overhead alone where the heap is pinned, since the recipe worked it out for another heap.
func (p *planner) apply(process spark.Process, coresKey, heapKey string, overhead overheadKeys, reason string) {
	p.set(coresKey, process.Cores, "%s", reason)
	p.set(heapKey, process.Heap, "%s", reason)
	if process.Overhead > 0 && !p.pinned(heapKey) && !p.pinned(overhead.factor) {
		p.set(overhead.fixed, process.Overhead, "%s", reason)
	}
}
