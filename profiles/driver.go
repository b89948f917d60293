package profiles

import (
	"cmp"

	"sparkfit/internal/cluster"
	"sparkfit/internal/spark"
)

// sizeDriver changes the driver only with a reason: history, or a limit that would reject the job.
func (p *planner) sizeDriver() {
	reason := "from history: " + cmp.Or(p.Needs.Why.Driver, "its earlier runs")
	if p.Needs.DriverHeap > p.unwrappedDriverHeap() {
		p.set(spark.DriverMemory, p.Needs.DriverHeap, "%s", reason)
	}
	if !p.Job.ClusterMode() {
		return
	}
	want, rule := p.request.Master, p.request.MasterOverhead
	if p.Needs.DriverOverhead > want.Overhead && p.adjustable(driverOverhead, rule) {
		want.Overhead = min(p.Needs.DriverOverhead, max(want.Overhead, p.idle.Largest.Memory-want.Heap))
		p.setOverhead(driverOverhead, rule, want, reason)
	}
	p.trimDriver()
}

// trimDriver brings a cluster-mode driver under the largest container, and under what may start on an idle queue.
func (p *planner) trimDriver() {
	driver, most := p.request.Master, p.idle.Largest
	reason := "the most that the queue's largest container takes"
	if wait, waits := p.idle.Waits(cluster.Of(driver).Min(most)); waits && wait.Room.Memory > 0 {
		most.Memory, reason = wait.Room.Memory, "the most that starts even on an idle queue: "+wait.Cause
		most.Cores = min(most.Cores, max(1, wait.Room.Cores))
	}
	if driver.Cores > most.Cores {
		p.set(spark.DriverCores, most.Cores, "%s", reason)
	}
	if heap := p.request.MasterOverhead.LargestHeap(most.Memory); driver.Heap > heap && heap >= spark.MinHeap {
		p.set(spark.DriverMemory, heap, "%s", reason)
	}
}

// unwrappedDriverHeap holds in client mode too, where the driver is no container.
func (p *planner) unwrappedDriverHeap() spark.MB {
	heap, err := spark.ParseMB(p.Job.Conf.Get(spark.DriverMemory))
	if err != nil {
		return spark.DefaultHeap
	}
	return heap
}
