package profiles

import (
	"cmp"
	"math"
	"slices"

	"sparkfit/internal/cluster"
	"sparkfit/internal/spark"
)

// A shape's score is coreWeight x its share of the cores + its share of the memory as heap - its penalty.
const (
	coreWeight = 2
	// outsidePenalty makes a shape outside the preferred cores gain 7 points of cores, or 14 of heap.
	outsidePenalty = 0.14
	perCorePenalty = 0.02
	oneCorePenalty = 0.35
	// slotWeight trades, for a job whose needs are known, 1% of the slots that it uses against 4% of its memory.
	slotWeight = 4
)

type candidate struct {
	executor spark.Process
	demand   demand
	score    float64
}

// searcher looks for the best shape that meets one demand.
type searcher struct {
	*planner
	shaper shaper
	demand demand
	share  share
	best   candidate
}

func (p *planner) search(d demand) (candidate, bool) {
	s := searcher{planner: p, shaper: p.shaper(), demand: d, share: p.share(), best: candidate{score: math.Inf(-1)}}
	for _, cores := range p.coreChoices() {
		if d.knowsHeap() {
			s.tryLearned(cores)
		} else {
			s.tryPacking(cores)
		}
	}
	return s.best, s.best.executor.Cores > 0
}

// coreChoices lists the core counts that leave no core without a task, the most preferred first.
func (p *planner) coreChoices() []int {
	r := p.request
	if p.pinned(spark.ExecutorCores) {
		return slices.DeleteFunc([]int{r.Executor.Cores}, func(cores int) bool { return r.Slots(cores) == 0 })
	}
	var choices []int
	for slots := 1; slots*r.TaskCPUs <= p.idle.Largest.Cores && r.Slots(slots*r.TaskCPUs) == slots; slots++ {
		if cores := slots * r.TaskCPUs; cores >= p.Profile.minCores && cores <= cmp.Or(p.Profile.maxCores, cores) {
			choices = append(choices, cores)
		}
	}
	slices.SortFunc(choices, func(a, b int) int { return cmp.Or(cmp.Compare(p.penalty(a), p.penalty(b)), b-a) })
	return choices
}

func (p *planner) penalty(cores int) float64 {
	beyond := max(p.Profile.fewestCores-cores, cores-p.Profile.mostCores)
	switch {
	case beyond <= 0:
		return 0
	case cores == 1:
		return oneCorePenalty
	}
	return outsidePenalty + perCorePenalty*float64(beyond-1)
}

// tryPacking walks the sizes at which one more megabyte would cost an executor; every other size wastes memory.
func (s *searcher) tryPacking(cores int) {
	least, ok := s.shaper.least(s.demand, cores, 1)
	if !ok {
		return
	}
	countAt := func(container spark.MB) float64 { return s.count(s.shaper.grow(least, s.demand, container)) }
	total := s.idle.Total
	for size := s.idle.Round(cluster.Of(least)).Memory; size <= s.idle.Largest.Memory; {
		count := countAt(size)
		score := coreWeight*count*float64(cores)/(s.share.part*float64(max(1, total.Cores))) - s.penalty(cores)
		if count == 0 || score+1/(1+s.shaper.rule.Factor) <= s.best.score {
			return // larger containers only get fewer cores
		}
		size = s.largestContainer(size, func(container spark.MB) bool { return countAt(container) >= count })
		e := s.shaper.grow(least, s.demand, size)
		s.consider(e, score+count*float64(e.Heap)/(s.share.part*float64(total.Memory)))
		// Sizes within 0.2% of each other score alike, and a step of 1 MB would make thousands of them.
		size = (size + 1 + size/500).RoundUp(s.idle.Step())
	}
}

// count gives how many executors the job's share holds: 0 if the demand is not met, a little above 0 if one overflows it.
func (s *searcher) count(e spark.Process) float64 {
	if !s.meets(e) {
		return 0
	}
	whole := s.share.of(s.idle, s.ask(e)).Count
	if whole == 0 {
		return 1 / float64(e.Container()) / float64(e.Cores*e.Cores)
	}
	return float64(whole)
}

func (s *searcher) meets(e spark.Process) bool {
	fits := s.idle.Fits(s.ask(e)).Count
	if fits < max(1, s.demand.executors) {
		return false
	}
	switch r := s.request; {
	case r.Dynamic && r.MaxExecutors > 0:
		fits = min(fits, r.MaxExecutors)
	case !r.Dynamic && s.pinned(spark.ExecutorInstances):
		fits = min(fits, r.Executors)
	}
	return fits*s.request.Slots(e.Cores) >= s.demand.slots
}

// tryLearned gives the job the heap that it needs and no more, and prefers the shape that holds least memory for its slots.
func (s *searcher) tryLearned(cores int) {
	if cores > max(s.Profile.mostCores, s.unwrapped.Executor.Cores, s.request.Executor.Cores, s.request.TaskCPUs) {
		return
	}
	slots := s.request.Slots(cores)
	wanted := max(1, int(s.share.part*float64(s.idle.Total.Cores))/s.request.TaskCPUs)
	wanted = min(wanted, cmp.Or(s.Needs.Slots, wanted))
	count := ceilDiv(wanted, slots)
	if s.demand.executors > 0 && !s.request.Dynamic {
		count = s.demand.executors
	}
	// Fewer executors each hold more of a cache, and so are fewer still: repeat until the count holds.
	for {
		least, ok := s.shaper.least(s.demand, cores, count)
		container := s.idle.Round(cluster.Of(least)).Memory
		e := s.shaper.grow(least, s.demand, container)
		if !ok || !s.meets(e) {
			return
		}
		planned := s.executorsFor(e, s.idle.Fits(s.ask(e)).Count).count
		if planned < count {
			count = planned
			continue
		}
		used := float64(min(wanted, count*slots))
		score := slotWeight*used/float64(wanted) - math.Log(float64(container)*float64(count)/used)
		if count > 1 {
			score -= s.penalty(cores)
		}
		s.consider(e, score)
		return
	}
}

func (s *searcher) consider(e spark.Process, score float64) {
	const tie = 1e-9
	if score > s.best.score+tie {
		s.best = candidate{e, s.demand, score}
	}
}
