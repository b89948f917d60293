package cluster

import (
	"slices"
	"sort"
)

// Span is when a finished application ran, in any one unit of time.
type Span struct{ Start, End int64 }

// UsualConcurrency gives how many applications usually ran at once: the median, over the applications,
// of the number running halfway through each. Jobs that only touch at their ends do not count as together.
func UsualConcurrency(spans []Span) int {
	const fewest = 3 // one chance overlap is no habit
	if len(spans) < fewest {
		return 1
	}
	starts, ends := make([]int64, len(spans)), make([]int64, len(spans))
	for i, s := range spans {
		starts[i], ends[i] = s.Start, s.End
	}
	slices.Sort(starts)
	slices.Sort(ends)
	together := make([]int, len(spans))
	for i, s := range spans {
		middle := s.Start + (s.End-s.Start)/2
		started := sort.Search(len(starts), func(j int) bool { return starts[j] > middle })
		ended, _ := slices.BinarySearch(ends, middle)
		together[i] = started - ended
	}
	slices.Sort(together)
	return max(1, together[len(together)/2])
}

// UsualAppsIn gives how many applications usually run at once in a queue. Older releases report a leaf by its name alone.
func (c *Cluster) UsualAppsIn(q Queue) int { return max(1, c.UsualApps[q.Path], c.UsualApps[q.Name()]) }
