//go:build slow

package advice

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"sparkfit/internal/run"
	"sparkfit/internal/spark"
)

// drawJob gives a job and its input on each night of a year.
func drawJob(seed uint64) (model, []float64) {
	random := rand.New(rand.NewPCG(seed, 0))
	between := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
	spread := func(low, high float64) float64 { return math.Exp(between(math.Log(low), math.Log(high))) }
	m := model{
		perTask: spark.MB(spread(100, 800)), inPool: seed%3 > 0, spills: seed%3 == 2,
		garbage: between(0.05, 0.4), tasks: int(spread(10, 400)), taskSeconds: spread(30, 600),
	}
	growth, monthEnd := between(1, 1.6), between(1.2, 2)
	inputs := make([]float64, 365)
	for n := range inputs {
		inputs[n] = math.Pow(growth, float64(n)/365) * math.Exp(0.05*random.NormFloat64())
		if night(n+1).Day() == 1 {
			inputs[n] *= monthEnd
		} else if random.IntN(180) == 0 {
			inputs[n] *= between(1.5, 2.5)
		}
	}
	m.gcShare = between(0.02, 0.1)
	return m, inputs
}

// underTheRule applies the single-run rule after each good run. The rule is blind to failures,
// so someone doubles the heap after each.
func (m model) underTheRule(inputs []float64) []run.Run {
	var runs []run.Run
	g := clusterSized()
	for n, input := range inputs {
		for try := 0; try == 0 || runs[len(runs)-1].Failed; try++ {
			r := m.run(night(n).Add(time.Duration(try)*time.Hour), input, g)
			runs = append(runs, r)
			if advised := SingleRunRule(r, r.End).Heap; r.Failed {
				g.heap *= 2
			} else if advised > 0 {
				g.heap = advised
			}
			g.overhead = max(spark.DefaultMinOverhead, g.heap/10)
		}
	}
	return runs
}

type totals struct {
	failures, spills int
	gbHours, hours   float64
}

func (t *totals) add(runs []run.Run) {
	for _, r := range runs {
		t.gbHours, t.hours = t.gbHours+r.GBHours(), t.hours+r.Duration().Hours()
		if r.Failed {
			t.failures++
		} else if r.DiskSpillBytes > 0 {
			t.spills++
		}
	}
}

func TestSimulatedYear(t *testing.T) {
	const jobs = 150
	var rule, eagerRule, ours, never totals
	for seed := range uint64(jobs) {
		m, inputs := drawJob(seed)
		rule.add(m.underTheRule(inputs))
		ours.add(m.loop(inputs, Policy{Observe: 35 * 24 * time.Hour}))
		for n, input := range inputs {
			never.add([]run.Run{m.run(night(n), input, clusterSized())})
		}
		m.gcShare = 0 // the rule leaves alone a job whose tasks collect for over ten minutes in all
		eagerRule.add(m.underTheRule(inputs))
	}
	t.Logf("never resized:   %+v", never)
	t.Logf("single-run rule: %+v", rule)
	t.Logf("  with no GC:    %+v", eagerRule)
	t.Logf("sparkfit:        %+v", ours)
	if ours.failures*10 > rule.failures {
		t.Errorf("%d failures are more than a tenth of the rule's %d", ours.failures, rule.failures)
	}
	if ours.gbHours > rule.gbHours {
		t.Errorf("%.0f GB-hours are more than the rule's %.0f", ours.gbHours, rule.gbHours)
	}
}
