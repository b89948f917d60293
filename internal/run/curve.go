package run

import "slices"

// Point is the run time that the replay gives for a number of task slots.
type Point struct {
	Slots   int     `json:"slots"`
	Seconds float64 `json:"seconds"` // of the whole application, with the time that the driver spent alone
}

// Curve holds points in order of slots, from one slot to where more would not help. The run's own count is among them.
type Curve []Point

// Seconds gives the run time on so many slots, or 0 for an empty curve.
func (c Curve) Seconds(slots int) float64 {
	if len(c) == 0 {
		return 0
	}
	i, exact := slices.BinarySearchFunc(c, slots, func(p Point, slots int) int { return p.Slots - slots })
	if exact || i == 0 || i == len(c) {
		return c[min(i, len(c)-1)].Seconds
	}
	// Work divides among slots, so between two points time is close to linear in 1/slots.
	few, many := c[i-1], c[i]
	part := (1/float64(slots) - 1/float64(many.Slots)) / (1/float64(few.Slots) - 1/float64(many.Slots))
	return many.Seconds + part*(few.Seconds-many.Seconds)
}

// Enough gives the fewest slots of any point whose time is within tolerance (0.1 for 10%) of the best,
// or 0 for an empty curve. Tasks run in waves, so only a replayed point is known to be fast enough.
func (c Curve) Enough(tolerance float64) int {
	if len(c) == 0 {
		return 0
	}
	best := c[0].Seconds
	for _, p := range c {
		best = min(best, p.Seconds)
	}
	return c[slices.IndexFunc(c, func(p Point) bool { return p.Seconds <= best*(1+tolerance) })].Slots
}
