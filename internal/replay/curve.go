package replay

import (
	"maps"
	"math"
	"slices"
	"sort"

	"sparkfit/internal/run"
)

// Curve replays the run on a ladder of slot counts, up to where more do not help. It adds the run's own count,
// and the fewest slots that come within 10% and within 5% of the best time.
func (t Trace) Curve(own int) run.Curve {
	if len(t.phases) == 0 {
		return nil
	}
	millis := map[int]int64{}
	on := func(slots int) int64 {
		if _, known := millis[slots]; !known {
			millis[slots] = t.Millis(slots)
		}
		return millis[slots]
	}
	best := t.Millis(math.MaxInt)
	ladder := []int{1}
	for slots := 1; on(slots) > best; ladder = append(ladder, slots) {
		slots *= 2
	}
	on(max(1, own))
	kept := maps.Clone(millis)
	for _, tolerance := range []float64{0.1, 0.05} {
		enough := func(slots int) bool { return float64(on(slots)) <= float64(best)*(1+tolerance) }
		rung := ladder[slices.IndexFunc(ladder, enough)]
		least := rung/2 + 1
		knee := least + sort.Search(rung-least, func(i int) bool { return enough(least + i) })
		// The point just below shows the step, which a line between two rungs would hide.
		kept[knee], kept[max(1, knee-1)] = on(knee), on(max(1, knee-1))
	}
	curve := make(run.Curve, 0, len(kept))
	for _, slots := range slices.Sorted(maps.Keys(kept)) {
		curve = append(curve, run.Point{Slots: slots, Seconds: float64(kept[slots]) / 1000})
	}
	return curve
}
