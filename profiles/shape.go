package profiles

import (
	"sort"

	"sparkfit/internal/spark"
)

// pythonPart is the least part of a container that Python or R gets, where memory is plentiful.
const pythonPart = 0.25

// shaper builds executors around the job's pins.
type shaper struct {
	base       spark.Process // the pinned parts, and those that are only input
	rule       spark.OverheadRule
	heapPinned bool
	adjustable bool
	slotsOf    func(cores int) int
}

func (p *planner) shaper() shaper {
	return shaper{
		base: p.request.Executor, rule: p.executorRule(), slotsOf: p.request.Slots,
		heapPinned: p.pinned(spark.ExecutorMemory), adjustable: p.adjustable(executorOverhead, p.request.ExecutorOverhead),
	}
}

// least gives the smallest executor of so many cores that meets the demand, if the pins allow one.
func (s shaper) least(d demand, cores, executors int) (spark.Process, bool) {
	e, slots := s.base, s.slotsOf(cores)
	e.Cores = cores
	heap, overhead := d.heap(slots, executors), d.overhead(slots)
	if !s.heapPinned {
		e.Heap = heap
	}
	if !s.heapPinned && !s.adjustable && s.rule.Fixed == 0 && s.rule.Factor > 0 && s.rule.For(e.Heap) < overhead {
		e.Heap = spark.MB(float64(overhead)/s.rule.Factor) + 1 // under a pinned factor only more heap brings more overhead
	}
	if e.Overhead = s.rule.For(e.Heap); s.adjustable {
		e.Overhead = max(e.Overhead, overhead)
	}
	// A floor that was rounded up for each slot may pass the job's own value by a few megabytes.
	slack := spark.MB(slots)
	enough := (e.Heap+slack > heap || heap == spark.MinHeap) && e.Overhead+slack > overhead
	return e, enough && (d.mostSlots == 0 || slots <= d.mostSlots)
}

// grow fills a container, starting from the least executor. What YARN would round up goes to the job.
func (s shaper) grow(least spark.Process, d demand, container spark.MB) spark.Process {
	if s.heapPinned {
		return least
	}
	e, room := least, container-least.OffHeap-least.PySpark
	e.Heap = s.rule.LargestHeap(room)
	e.Overhead = s.rule.For(e.Heap)
	if !s.adjustable {
		return e
	}
	overhead := least.Overhead
	if d.outsidePerSlot > 0 && d.learned.Overhead(1) == 0 {
		overhead = max(overhead, min(spark.MB(pythonPart*float64(room)), room-least.Heap))
	}
	if overhead > e.Overhead {
		e.Heap, e.Overhead = room-overhead, overhead
	}
	return e
}

// largestContainer gives the largest container from least up for which holds is true; holds must be true of least.
func (p *planner) largestContainer(least spark.MB, holds func(container spark.MB) bool) spark.MB {
	step, most := p.idle.Step(), p.idle.Largest.Memory
	size := func(i int) spark.MB { return min(least.RoundDown(step)+spark.MB(i)*step, most) }
	steps := int(ceilDiv(most-least.RoundDown(step), step))
	return max(least, size(sort.Search(steps, func(i int) bool { return !holds(size(i + 1)) })))
}

// shrinkUntil gives e with the largest heap, and then the most cores, at which so many executors are granted.
func (p *planner) shrinkUntil(e spark.Process, rule spark.OverheadRule, count int) (spark.Process, bool) {
	sized := func(container spark.MB) spark.Process {
		smaller := e
		smaller.Heap = min(e.Heap, rule.LargestHeap(container-e.OffHeap-e.PySpark))
		smaller.Overhead = rule.For(smaller.Heap)
		return smaller
	}
	granted := func(container spark.MB) bool { return p.idle.Grant(p.ask(sized(container))).Count >= count }
	heap := min(e.Heap, spark.MinHeap)
	least := heap + rule.For(heap) + e.OffHeap + e.PySpark
	for e.Cores = min(e.Cores, p.idle.Largest.Cores); e.Cores >= p.request.TaskCPUs; e.Cores-- {
		if granted(least) {
			return sized(p.largestContainer(least, granted)), true
		}
	}
	return e, false
}
