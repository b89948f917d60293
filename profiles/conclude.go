package profiles

import (
	"cmp"
	"slices"

	"sparkfit/internal/cluster"
	"sparkfit/internal/spark"
)

// shown lists the keys that a plan speaks of, in the order in which it does.
var shown = []string{
	spark.ExecutorInstances, spark.Dynamic, spark.DynamicMax, spark.ShuffleService, spark.ShuffleTracking,
	spark.ExecutorCores, spark.ExecutorMemory, spark.ExecutorOverhead, spark.ExecutorOverheadFactor, spark.EMROverheadFactor,
	spark.DriverCores, spark.DriverMemory, spark.DriverOverhead, spark.DriverOverheadFactor,
	spark.ShufflePartitions, spark.DefaultParallelism,
}

// conclude describes the job as Spark will read it with the decisions made, and checks that against the grant model.
func (p *planner) conclude() {
	r, plan := p.request, &p.plan
	ask := p.ask(r.Executor)
	room := p.idle.Room(ask)
	count := r.Executors
	if r.Dynamic {
		count = max(r.Executors, min(room.Count, cmp.Or(r.MaxExecutors, room.Count)))
	}
	plan.Outcome, plan.Master, plan.Dynamic = p.outcome(r.Executor, count), p.container(r.Master), r.Dynamic
	plan.Limit = cmp.Or(plan.Limit, room.Limit.String())
	plan.Allowance, plan.Cluster = p.idle.Total, cluster.Sum(p.idle.Nodes()).Size
	plan.Held = plan.Master.Rounded.Plus(plan.Executor.Rounded.Times(min(count, p.idle.Grant(ask).Count)))
	plan.Fill = p.idle.Fills(ask)
	plan.LongLived, plan.Runs = p.longLived() != "", p.Needs.Runs
	p.listPins()
	p.noteHistory()
	p.check()
}

func (p *planner) outcome(executor spark.Process, count int) Outcome {
	return Outcome{Executors: count, Granted: min(count, p.now.Grant(p.ask(executor)).Count), Executor: p.container(executor)}
}

func (p *planner) container(process spark.Process) Container {
	return Container{Process: process, Asked: process.Container(), Rounded: p.idle.Round(cluster.Of(process))}
}

func (p *planner) listPins() {
	position := map[string]int{}
	for i, key := range shown {
		spelled := p.Job.Version.Spelling(key)
		position[spelled] = i
		if _, injected := p.plan.Settings[spelled]; !injected && p.Job.Conf.Pinned(key) {
			s, _ := p.Job.Conf.Lookup(key)
			p.plan.Decisions = append(p.plan.Decisions, Decision{Key: spelled, Value: s.Value, Action: Kept, Reason: "set by " + s.Origin})
		}
	}
	slices.SortStableFunc(p.plan.Decisions, func(a, b Decision) int { return position[a.Key] - position[b.Key] })
}

// noteHistory passes on why history has not changed a size.
func (p *planner) noteHistory() {
	needs := p.Needs
	if needs.Runs > 0 {
		p.note("history holds %s of this job", spark.Count(needs.Runs, "run"))
	}
	if needs.Heap(1, 1) == 0 && needs.Why.Heap != "" {
		p.note("heap: %s", needs.Why.Heap)
	}
	if needs.Slots == 0 && needs.Why.Slots != "" {
		p.note("count: %s", needs.Why.Slots)
	}
}
