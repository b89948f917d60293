package profiles_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"sparkfit/internal/cluster"
	"sparkfit/internal/spark"
	"sparkfit/profiles"
)

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func randomCase(r *rand.Rand) (*cluster.Cluster, string) {
	c := nodes(1, 1, 1, pick[spark.MB](r, 1, 32, 512, 1024, 4096))
	c.Nodes = nil
	for range 1 + r.IntN(3) {
		cores := pick(r, 2, 4, 6, 8, 16, 36, 96)
		c.Nodes = append(c.Nodes, cluster.NodeGroup{Count: 1 + r.IntN(12), Size: R{Memory: spark.MB(8192 + cores*r.IntN(8000)), Cores: cores}})
	}
	total, q := cluster.Sum(c.Nodes).Size, &c.Queues[0]
	c.Cores = pick(r, cluster.CoresEnforced, cluster.CoresIgnored)
	q.MaxContainer, q.UserFactor = R{Memory: pick[spark.MB](r, 8192, 24576, 1<<20), Cores: pick(r, 4, 128)}, pick(r, 0, 1.0, 2)
	q.Quotas[0] = cluster.Quota{Guaranteed: total.Scale(pick(r, 0.3, 1)), Max: total}
	job := "max-cores=0 " + pick(r, "job.jar", "job.py") + pick(r, " version=2.4", " version=3.5", " version=4.1") + pick(r, "", " spark.submit.deployMode=cluster")
	for _, s := range [][]string{
		{spark.ExecutorInstances, "1", "3", "20"}, {spark.ExecutorCores, "2", "4", "7"}, {spark.ExecutorMemory, "700m", "3g", "20g"},
		{spark.ExecutorOverhead, "500", "3g"}, {spark.ExecutorOverheadFactor, "0.05", "0.4"}, {spark.PySparkMemory, "1g"},
		{spark.TaskCPUs, "2"}, {spark.ShufflePartitions, "50", "3000"}, {spark.Dynamic, "true"},
	} {
		if r.IntN(3) == 0 {
			job += fmt.Sprintf(" %s%s=%s", pick(r, "", "site:"), s[0], pick(r, s[1:]...))
		}
	}
	return c, job
}

// Whatever the pins and site defaults, a job that would have run gets no less, keeps its pins, and is granted in full.
func TestAJobIsNeverWorseOffThanUnwrapped(t *testing.T) {
	ran := 0
	for seed := range uint64(3000) {
		c, job := randomCase(rand.New(rand.NewPCG(seed, 0)))
		unwrapped, err := profiles.Make(input(c, job+" kind=interactive"))
		in := input(c, job)
		had, _ := in.Job.Request()
		allowance, _ := c.Allowance(cluster.Tenant{})
		if err != nil || len(unwrapped.Warnings) > 0 || allowance.Fits(cluster.Ask{Master: cluster.Of(had.Master), Executor: cluster.Of(had.Executor)}).Count < max(1, had.Executors) {
			continue
		}
		ran++
		plan := mustPlan(t, in)
		if problem := worseOff(in, had, plan); problem != "" {
			t.Errorf("seed %d: %s\n%s on %v\ngave %v", seed, problem, job, c.Nodes, plan.Settings)
		}
		if again := mustPlan(t, input(c, job)); !reflect.DeepEqual(plan, again) {
			t.Errorf("seed %d: two plans from the same input", seed)
		}
	}
	if ran < 1500 {
		t.Errorf("only %d cases would have run", ran)
	}
}

func worseOff(in profiles.Input, had spark.Request, plan *profiles.Plan) string {
	job := in.Job
	for key, value := range plan.Settings {
		if job.Conf.Pinned(key) {
			return "changed the pin " + key
		}
		job.Conf = job.Conf.With(spark.Setting{Key: key, Value: value, Layer: spark.LayerFlag})
	}
	got, err := job.Request()
	before, after := had.Executor, got.Executor
	slotsBefore, slots := spark.MB(had.Slots(before.Cores)), spark.MB(got.Slots(after.Cores))
	for problem, found := range map[string]bool{
		"unreadable settings":     err != nil,
		"not granted":             len(plan.Warnings) > 0 || plan.Granted < plan.Executors,
		"not sized":               !job.Conf.Pinned(spark.ExecutorMemory) || !job.Conf.Pinned(spark.ShufflePartitions),
		"fewer slots":             spark.MB(plan.Executors)*slots < spark.MB(had.Executors)*slotsBefore,
		"less heap":               after.Heap < before.Heap,
		"less heap for each task": after.Heap*slotsBefore < before.Heap*slots,
		"less overhead":           after.Overhead < before.Overhead,
		"less room for Python":    job.Language() == spark.Python && (after.Overhead+after.PySpark)*slotsBefore < (before.Overhead+before.PySpark)*slots,
		"fewer partitions":        got.ShufflePartitions < had.ShufflePartitions,
		"another allocation mode": got.Dynamic != had.Dynamic || (got.Dynamic && got.Executors != had.Executors),
	} {
		if found {
			return problem
		}
	}
	return ""
}
