package profiles

import (
	"strconv"

	"sparkfit/internal/spark"
)

// overheadKeys are the two ways to give one role's overhead.
type overheadKeys struct{ fixed, factor string }

var (
	executorOverhead = overheadKeys{spark.ExecutorOverhead, spark.ExecutorOverheadFactor}
	driverOverhead   = overheadKeys{spark.DriverOverhead, spark.DriverOverheadFactor}
)

// adjustable reports whether the overhead is sparkfit's to raise. Site defaults never get an absolute one from the search.
func (p *planner) adjustable(keys overheadKeys, rule spark.OverheadRule) bool {
	factorPinned := p.pinned(keys.factor) && p.Job.Version.HasOverheadFactor() || keys == executorOverhead && p.pinned(spark.EMROverheadFactor)
	return !p.pinned(keys.fixed) && (rule.Fixed > 0 || !factorPinned) && !p.ForSite
}

// executorRule gives the least overhead for a heap. An absolute one that is not pinned is a floor: it grows with the heap.
func (p *planner) executorRule() spark.OverheadRule {
	rule := p.request.ExecutorOverhead
	if rule.Fixed > 0 && p.adjustable(executorOverhead, rule) && !p.pinned(spark.ExecutorMemory) {
		rule.Min, rule.Fixed = rule.Fixed, 0
	}
	return rule
}

// setOverhead makes a process's overhead exactly so much. It uses a factor where Spark has one,
// so that the overhead keeps up if the job's code changes the heap.
func (p *planner) setOverhead(keys overheadKeys, rule spark.OverheadRule, want spark.Process, reason string) {
	switch {
	case rule.For(want.Heap) == want.Overhead:
	case rule.Fixed > 0 || !p.Job.Version.HasOverheadFactor():
		p.set(keys.fixed, want.Overhead, "%s", reason)
	default:
		factor := shortestFactor(want.Heap, want.Overhead)
		p.set(keys.factor, factor, "%s: %s", want.Overhead.Human(), reason)
		if keys == executorOverhead && p.sized.Has(spark.EMROverheadFactor) {
			p.set(spark.EMROverheadFactor, factor, "EMR's name for the same factor")
		}
	}
}

// shortestFactor gives the shortest decimal that Spark, truncating, turns into exactly this overhead.
func shortestFactor(heap, overhead spark.MB) string {
	middle := (float64(overhead) + 0.5) / float64(heap)
	for digits := 1; ; digits++ {
		text := strconv.FormatFloat(middle, 'f', digits, 64)
		if factor, _ := strconv.ParseFloat(text, 64); (spark.OverheadRule{Factor: factor}).For(heap) == overhead {
			return text
		}
	}
}
