package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"math"
	"os/exec"
	"path/filepath"
	"strconv"

	"sparkfit/e2e/lab"
	"sparkfit/internal/spark"
)

// settings are a planner's Spark settings; nil if it has none to give.
type settings = map[string]string

type planner struct {
	name string
	plan func(scenario, *lab.Cluster) (settings, error)
}

var planners = []planner{
	{"Spark's defaults", formula(func(scenario) settings { return settings{} })},
	{"five-core", formula(fiveCore)},
	{"scopt", scopt},
	{"one per node", formula(onePerNode)},
	{"two per node", formula(twoPerNode)},
	{"sparkfit", sparkfit},
}

func formula(f func(scenario) settings) func(scenario, *lab.Cluster) (settings, error) {
	return func(s scenario, _ *lab.Cluster) (settings, error) { return f(s), nil }
}

func executors(count, cores, heapMB, overheadMB int) settings {
	return settings{
		spark.ExecutorInstances: strconv.Itoa(count), spark.ExecutorCores: strconv.Itoa(cores),
		spark.ExecutorMemory: fmt.Sprintf("%dm", heapMB), spark.ExecutorOverhead: fmt.Sprintf("%dm", overheadMB),
	}
}

// fiveCore is the usual recipe: spare a core and a gigabyte on each node, and give executors five cores.
func fiveCore(s scenario) settings {
	node := s.commonestNode()
	perNode := max(1, (node.Cores-1)/5)
	gb := (node.MB/1024 - 1) / perNode
	overhead := int(math.Ceil(float64(gb) * 0.07))
	return executors(perNode*len(s.nodes), min(5, node.Cores-1), (gb-overhead)*1024, overhead*1024)
}

// onePerNode approximates EMR's maximizeResourceAllocation.
func onePerNode(s scenario) settings {
	node, count := s.commonestNode(), len(s.nodes)
	if s.mode == "cluster" {
		count--
	}
	heap := int(float64(node.MB-1024) / 1.1875)
	return executors(count, node.Cores, heap, int(float64(heap)*0.1875))
}

// twoPerNode approximates Dataproc's defaults.
func twoPerNode(s scenario) settings {
	node := s.commonestNode()
	half := node.MB / 2
	heap := min(int(float64(half)/1.1), half-384)
	return executors(2*len(s.nodes)-1, max(1, node.Cores/2), heap, half-heap)
}

//go:embed scopt_plan.py
var scoptPlan string

func scopt(s scenario, _ *lab.Cluster) (settings, error) {
	venv, err := lab.Venv("scopt==0.0.5")
	if err != nil {
		return nil, err
	}
	node := s.commonestNode()
	result, err := lab.Capture(exec.Command(filepath.Join(venv, "bin", "python"), "-c", scoptPlan,
		strconv.Itoa(len(s.nodes)), strconv.Itoa(node.MB/1024), strconv.Itoa(node.Cores), s.mode))
	if err != nil {
		return nil, err
	}
	var plan settings
	if err := json.Unmarshal([]byte(result.Stdout), &plan); err != nil {
		return nil, fmt.Errorf("scopt: %s", result)
	}
	return plan, nil
}

// sparkfit is told nothing but where the ResourceManager is.
func sparkfit(s scenario, c *lab.Cluster) (settings, error) {
	site, err := c.NewSite(lab.SiteOptions{})
	if err != nil {
		return nil, err
	}
	site.Env = append(site.Env, "SPARKFIT_SHARE=100%", "SPARKFIT_MAX_CORES=0")
	plan, err := site.Plan(context.Background(), "--master", "yarn", "--deploy-mode", s.mode, "--queue", s.queue, "--class", "Job", "job.jar")
	if err != nil {
		return nil, err
	}
	request, err := s.request(plan.Settings)
	if err != nil || !atLeastSparksDefaults(request) {
		return nil, err
	}
	return plan.Settings, nil
}

// atLeastSparksDefaults keeps sparkfit from scoring with executors too thin to use.
func atLeastSparksDefaults(r spark.Request) bool {
	e := r.Executor
	return e.Heap >= spark.DefaultHeap*spark.MB(e.Cores) && e.Overhead >= max(spark.DefaultMinOverhead, e.Heap/10) &&
		r.ShufflePartitions >= spark.DefaultPartitions
}
