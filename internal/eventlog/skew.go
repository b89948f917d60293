package eventlog

import (
	"cmp"
	"math"
	"slices"

	"sparkfit/internal/run"
)

// A task stands out when it reads, and takes, this many times what the median task does, for long enough to matter.
const (
	skewRatio       = 4
	skewLeastMillis = 5000
	skewLeastTasks  = 4
)

// skew reports whether one task of the stage stood out. It reorders the timings.
func (st *stage) skew(id int) (run.Skew, bool) {
	byTime := func(a, b timing) int { return cmp.Compare(a.millis, b.millis) }
	byRecords := func(a, b timing) int { return cmp.Compare(a.records, b.records) }
	longest := slices.MaxFunc(st.timings, byTime)
	if st.width < skewLeastTasks || longest.millis < skewLeastMillis && !st.outOfMemory {
		return run.Skew{}, false
	}
	median := func(order func(a, b timing) int) timing {
		slices.SortFunc(st.timings, order)
		return st.timings[len(st.timings)/2]
	}
	ratio := func(most, usual float64) float64 { return math.Round(10*most/max(1, usual)) / 10 }
	skew := run.Skew{
		Stage:     id,
		TimeRatio: ratio(float64(longest.millis), float64(median(byTime).millis)),
		DataRatio: ratio(float64(longest.records), float64(median(byRecords).records)),
	}
	uneven := skew.TimeRatio >= skewRatio && skew.DataRatio >= skewRatio
	// A task that dies reports little of what it read, so there the sign is that most of the others passed.
	fewFailed := st.succeeded < st.width && 4*st.succeeded >= 3*st.width
	skew.OutOfMemory = st.outOfMemory && (uneven || fewFailed)
	return skew, uneven || skew.OutOfMemory
}

func worse(a, b run.Skew) bool {
	if a.OutOfMemory != b.OutOfMemory {
		return a.OutOfMemory
	}
	return a.TimeRatio > b.TimeRatio
}
