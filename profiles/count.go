package profiles

import (
	"cmp"
	"fmt"

	"sparkfit/internal/spark"
)

// bound is a number of executors and what sets it.
type bound struct {
	count  int
	reason string
}

func (b *bound) lower(count int, format string, args ...any) {
	if count = max(1, count); count < b.count {
		*b = bound{count, fmt.Sprintf(format, args...)}
	}
}

// allowed gives how many of these executors the job's share of an idle cluster holds.
func (p *planner) allowed(e spark.Process, most int) bound {
	share := p.share()
	g := share.of(p.idle, p.ask(e))
	b := bound{max(1, g.Count), g.Limit.String()}
	if share.part < 1 {
		b.reason = share.reason
	}
	if b.count >= most {
		b = bound{most, "the " + p.Profile.Name + " recipe"}
		b.lower(int(float64(most)*share.part), "%s", share.reason)
	}
	return b
}

// executorsFor gives how many of these executors the job should have on an idle cluster.
func (p *planner) executorsFor(e spark.Process, most int) bound {
	if !p.request.Dynamic && p.pinned(spark.ExecutorInstances) {
		return bound{p.request.Executors, ""}
	}
	b, slots := p.allowed(e, most), max(1, p.request.Slots(e.Cores))
	if p.Needs.Slots > 0 && p.Profile.recipe == nil {
		b.lower(ceilDiv(p.Needs.Slots, slots), "history: %s", cmp.Or(p.Needs.Why.Slots, "its earlier runs"))
	} else if p.Settings.MaxCores > 0 {
		b.lower(p.Settings.MaxCores/e.Cores, "max-cores, %d", p.Settings.MaxCores)
	}
	if floor := p.floorCount(e); floor > b.count {
		b = bound{floor, "the task slots that the job would have had"}
	}
	p.applyCeiling(&b, e)
	return b
}

// floorCount keeps the job's unwrapped task slots, unless a share was asked for.
func (p *planner) floorCount(e spark.Process) int {
	if share := p.share(); p.Profile.recipe != nil || share.asked && share.part < 1 {
		return 0
	}
	return min(ceilDiv(p.floor().slots, max(1, p.request.Slots(e.Cores))), p.idle.Fits(p.ask(e)).Count)
}

func (p *planner) applyCeiling(b *bound, e spark.Process) {
	if ceiling := p.Settings.CeilingCores; ceiling > 0 {
		b.lower(ceiling/e.Cores, "the site's ceiling of %d cores", ceiling)
	}
}

// setCount chooses the count, or the bound of dynamic allocation, and gives the executors of the idle-cluster plan.
func (p *planner) setCount(most int) int {
	e := p.request.Executor
	idle := p.executorsFor(e, most)
	if p.request.Dynamic {
		p.boundDynamic(most)
		return min(idle.count, cmp.Or(p.request.MaxExecutors, idle.count))
	}
	if p.pinned(spark.ExecutorInstances) {
		return min(idle.count, max(1, p.idle.Grant(p.ask(e)).Count))
	}
	now := idle
	free := p.now.Room(p.ask(e))
	// YARN grants a queue's guarantee as it frees up, so a busy moment need not decide a whole run.
	fairPart := p.now.Guaranteed.Scale(1 / float64(p.now.Apps+1)).Minus(p.idle.Round(p.ask(e).Master)).Holds(p.idle.Round(p.ask(e).Executor))
	if least := max(fairPart, p.floorCount(e)); least > free.Count {
		now.lower(least, "a busy cluster: this much is the job's due, and YARN grants it as it frees up")
	} else {
		now.lower(free.Count, "a busy cluster: what is free now of %s", free.Limit)
	}
	p.plan.Limit = now.reason
	p.set(spark.ExecutorInstances, now.count, "bound by %s", now.reason)
	return idle.count
}
