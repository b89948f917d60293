package cluster

import (
	"fmt"
	"math"

	"sparkfit/internal/spark"
)

// Resources is an amount of what YARN hands out.
type Resources struct {
	Memory spark.MB `json:"memory_mb"`
	Cores  int      `json:"vcores"`
	GPUs   int      `json:"gpus,omitempty"`
}

// unbounded is the count of something that nothing limits.
const unbounded = math.MaxInt32

// Of gives what Spark asks YARN for to run a process.
func Of(p spark.Process) Resources { return Resources{p.Container(), p.Cores, p.GPUs} }

// Plus adds.
func (r Resources) Plus(o Resources) Resources {
	return Resources{r.Memory + o.Memory, r.Cores + o.Cores, r.GPUs + o.GPUs}
}

// Minus subtracts; the result may be negative.
func (r Resources) Minus(o Resources) Resources { return r.Plus(o.Times(-1)) }

// Times multiplies.
func (r Resources) Times(n int) Resources {
	return Resources{r.Memory * spark.MB(n), r.Cores * n, r.GPUs * n}
}

// Scale multiplies and truncates, as Hadoop does.
func (r Resources) Scale(f float64) Resources {
	return Resources{spark.MB(float64(r.Memory) * f), int(float64(r.Cores) * f), int(float64(r.GPUs) * f)}
}

// Min gives the lesser of each resource.
func (r Resources) Min(o Resources) Resources {
	return Resources{min(r.Memory, o.Memory), min(r.Cores, o.Cores), min(r.GPUs, o.GPUs)}
}

// Max gives the greater of each resource.
func (r Resources) Max(o Resources) Resources {
	return Resources{max(r.Memory, o.Memory), max(r.Cores, o.Cores), max(r.GPUs, o.GPUs)}
}

// Holds gives how many of each fit in r. A resource that each does not use sets no bound.
func (r Resources) Holds(each Resources) int {
	n, _ := r.holds(each)
	return n
}

// holds also names the resource that runs out first.
func (r Resources) holds(each Resources) (int, string) {
	n, scarce := unbounded, "memory"
	if each.Memory > 0 {
		n = int(r.Memory / each.Memory)
	}
	if each.Cores > 0 && r.Cores < n*each.Cores+each.Cores {
		n, scarce = r.Cores/each.Cores, "vcores"
	}
	if each.GPUs > 0 && r.GPUs < n*each.GPUs+each.GPUs {
		n, scarce = r.GPUs/each.GPUs, "GPUs"
	}
	return max(0, n), scarce
}

func (r Resources) String() string {
	text := fmt.Sprintf("%s, %s", r.Memory.Human(), spark.Count(r.Cores, "vcore"))
	if r.GPUs > 0 {
		text += ", " + spark.Count(r.GPUs, "GPU")
	}
	return text
}
