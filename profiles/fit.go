package profiles

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"sparkfit/internal/cluster"
	"sparkfit/internal/spark"
)

// anyCount is the bound of a profile that has no count of its own.
const anyCount = math.MaxInt32

// fit sizes the driver where there is a reason to, and the executor by the packing search.
func (p *planner) fit() (most int, ok bool) {
	p.sizeDriver()
	floor := p.floor()
	best, ok := p.searchAll(floor)
	// A factor on a learned heap would be learned in turn, and compound.
	if ok && p.Profile.heapFactor > 1 && !floor.knowsHeap() && !p.pinned(spark.ExecutorMemory) {
		floor.heapPerSlot = spark.MB(p.Profile.heapFactor * float64(best.executor.Heap) / float64(p.request.Slots(best.executor.Cores)))
		floor.slots = 0
		best, ok = p.searchAll(floor)
	}
	if !ok {
		if best, ok = p.largestThatFits(floor); !ok {
			return 0, false
		}
	}
	p.setShape(best)
	return anyCount, true
}

func (p *planner) searchAll(floor demand) (candidate, bool) {
	for _, d := range p.demands(floor) {
		if best, ok := p.search(d); ok {
			return best, true
		}
	}
	return candidate{}, false
}

// largestThatFits is for a demand that no shape meets: one task slot, with all the memory that YARN allows.
func (p *planner) largestThatFits(unmet demand) (candidate, bool) {
	choices := p.coreChoices()
	if len(choices) == 0 {
		return candidate{}, false
	}
	shaper, cores := p.shaper(), slices.Min(choices)
	slots := p.request.Slots(cores)
	fits := func(e spark.Process) bool { return p.idle.Fits(p.ask(e)).Count > 0 }
	least, _ := shaper.least(demand{}, cores, 1)
	if !fits(least) {
		return candidate{}, false
	}
	container := p.largestContainer(least.Container(), func(size spark.MB) bool { return fits(shaper.grow(least, demand{}, size)) })
	// Heap and overhead share the shortfall, since either may be what the job lacks.
	heap, overhead := unmet.heap(slots, 1), unmet.overhead(slots)
	if shaper.adjustable {
		part := (container - least.OffHeap - least.PySpark) * overhead / (heap + overhead)
		least.Overhead += max(0, min(min(part, overhead)-least.Overhead, container-least.Container()))
	}
	e := shaper.grow(least, demand{}, container)
	if unmet.knowsHeap() && (e.Heap < heap || e.Overhead < unmet.learned.Overhead(slots)) {
		p.warn(UnmetNeed, "earlier runs show a need for %s of heap and %s of overhead, but the job's own values and YARN's limits allow %s and %s",
			heap, max(overhead, shaper.rule.For(heap)), e.Heap, e.Overhead)
	}
	return candidate{executor: e}, true
}

func (p *planner) setShape(best candidate) {
	e, d, why := best.executor, best.demand, p.Needs.Why
	slots, rule := p.request.Slots(e.Cores), p.request.ExecutorOverhead
	container := p.idle.Round(cluster.Of(e)).Memory
	coresReason := "packs the nodes best"
	heapReason := fmt.Sprintf("fills a %s container: %s for each task slot", container.Human(), (e.Heap / spark.MB(slots)).Human())
	switch {
	case d.knowsHeap():
		coresReason, heapReason = "holds least memory for what history shows", "from history: "+cmp.Or(why.Heap, "its earlier runs")
	case best.score == 0:
		coresReason, heapReason = "the fewest, since memory is short", "the most that YARN's limits allow"
	case p.pinned(spark.ExecutorMemory):
		coresReason += ", with no less heap for each task than the job would have had"
	}
	overheadReason := "keeps up with the heap"
	switch {
	case d.learned.Overhead(slots) > 0:
		overheadReason = "from history: " + cmp.Or(why.Overhead, "its earlier runs")
	case d.overhead(slots) > 0:
		overheadReason = "room outside the heap for " + spark.Count(slots, "worker") + " in Python or R"
	}
	p.set(spark.ExecutorCores, e.Cores, "%s", coresReason)
	p.set(spark.ExecutorMemory, e.Heap, "%s", heapReason)
	p.setOverhead(executorOverhead, rule, e, overheadReason)
}
