package profiles

import (
	"fmt"
	"strings"

	"sparkfit/internal/cluster"
	"sparkfit/internal/spark"
)

// check warns of all that Spark or YARN will do to the job as it now stands, with the nearest values that work.
func (p *planner) check() {
	r := p.request
	ask := p.ask(r.Executor)
	idle, now := p.idle.Grant(ask), p.now.Grant(ask)
	switch {
	case idle.Limit.Kind == cluster.MasterTooLarge:
		p.warn(Rejected, "the job will be rejected: %s exceeds %s; %s", p.describeMaster(), idle.Limit, p.smallerMaster(p.idle.Largest))
	case idle.Rejected():
		p.warn(Rejected, "the job will be rejected: an executor of %s exceeds %s%s", r.Executor.Describe(), idle.Limit, p.nearest(1, "it passes"))
	case idle.Count < r.Executors:
		remedy := p.nearest(r.Executors, "all fit")
		if remedy == "" && idle.Count > 0 {
			remedy = fmt.Sprintf("; no size fits that many, but --num-executors %d is granted", idle.Count)
		}
		p.warn(CutShort, "only %d of %d executors fit, for lack of %s%s", idle.Count, r.Executors, idle.Limit, remedy)
	case now.Count < r.Executors && p.plan.Settings[spark.ExecutorInstances] == "":
		p.warn(Busy, "only %d of %d executors fit until other jobs free %s", now.Count, r.Executors, now.Limit)
	case p.idle.Fits(ask).Count < r.Executors:
		p.note("YARN ignores vcores here, and will put more of the job's cores on the nodes than they have")
	}
	if wait, waits := p.now.Waits(ask.Master); waits && !idle.Rejected() {
		p.warn(Waits, "the job will wait in ACCEPTED: %s, and %s needs %d MB; %s", wait.Cause, p.masterName(), p.plan.Master.Rounded.Memory, p.smallerMaster(wait.Room))
	}
	p.checkSettings()
	p.checkPinsAgainstHistory()
}

// nearest names the least change of shape at which so many executors are granted.
func (p *planner) nearest(count int, result string) string {
	e := p.request.Executor
	smaller, ok := p.shrinkUntil(e, p.request.ExecutorOverhead, count)
	if !ok {
		return ""
	}
	return "; " + result + " with " + flagsFor("executor", e, smaller)
}

func flagsFor(role string, from, to spark.Process) string {
	var flags []string
	if to.Cores != from.Cores {
		flags = append(flags, fmt.Sprintf("--%s-cores %d", role, to.Cores))
	}
	if to.Heap != from.Heap {
		flags = append(flags, fmt.Sprintf("--%s-memory %s", role, to.Heap))
	}
	return strings.Join(flags, " ")
}

func (p *planner) masterName() string {
	if p.Job.ClusterMode() {
		return "the driver"
	}
	return "its application master"
}

func (p *planner) describeMaster() string {
	return p.masterName() + ", of " + p.request.Master.Describe() + ","
}

// smallerMaster names the largest master that fits in room.
func (p *planner) smallerMaster(room cluster.Resources) string {
	master := p.request.Master
	smaller := master
	smaller.Heap = min(master.Heap, p.request.MasterOverhead.LargestHeap(room.Memory))
	if p.Cluster.Cores != cluster.CoresIgnored || master.Cores > p.idle.Largest.Cores {
		smaller.Cores = min(master.Cores, room.Cores)
	}
	switch {
	case smaller.Heap < spark.MinHeap || smaller.Cores < 1:
		return "no size would start now"
	case p.Job.ClusterMode():
		return "it would start now with " + flagsFor("driver", master, smaller)
	}
	return fmt.Sprintf("it would start now with %s=%s and %s=%d", spark.AMMemory, smaller.Heap, spark.AMCores, smaller.Cores)
}

func (p *planner) checkSettings() {
	r, conf := p.request, p.Job.Conf
	if r.Slots(r.Executor.Cores) == 0 {
		p.warn(Rejected, "Spark will refuse to start: an executor of %s has no room for one task", r.Executor.Describe())
	}
	if r.Dynamic && r.MaxExecutors > 0 && r.Executors > r.MaxExecutors {
		p.warn(Rejected, "Spark will refuse to start: dynamic allocation starts with %d executors, above %s=%d; lower the one or raise the other",
			r.Executors, spark.DynamicMax, r.MaxExecutors)
	}
	if r.Dynamic && conf.Pinned(spark.ExecutorInstances) {
		p.note("dynamic allocation is on, so --num-executors is only the count at the start, not a cap: %s or a share caps it", spark.DynamicMax)
	}
	onEMR := conf.Has(spark.EMROverheadFactor) || len(conf.WithPrefix("spark.emr.")) > 0
	if conf.IsTrue(spark.EMRHeterogeneous) || onEMR && !conf.Has(spark.EMRHeterogeneous) {
		p.note("EMR 5.32 and 6.2 on take this shape as a minimum, and may merge a node's executors into larger ones; %s=false stops that", spark.EMRHeterogeneous)
	}
}

// checkPinsAgainstHistory calls a pin stale when it is short of the need, or more than twice it.
func (p *planner) checkPinsAgainstHistory() {
	r := p.request
	slots := r.Slots(r.Executor.Cores)
	if need := p.Needs.Heap(slots, r.Executors); need > 0 && p.pinnedByJob(spark.ExecutorMemory) && (r.Executor.Heap < need || r.Executor.Heap > 2*need) {
		p.plan.StalePins = append(p.plan.StalePins, fmt.Sprintf("%s is %s, and history shows a need for %s", spark.ExecutorMemory, r.Executor.Heap, need))
	}
	if need := p.Needs.Slots; need > 0 && p.pinnedByJob(spark.ExecutorInstances) && (r.Executors-1)*slots > 2*need {
		p.plan.StalePins = append(p.plan.StalePins, fmt.Sprintf("%s is %d, and history shows a use for %d", spark.ExecutorInstances, r.Executors, ceilDiv(need, slots)))
	}
}
