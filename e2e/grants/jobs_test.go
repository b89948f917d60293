//go:build e2e

package grants

import (
	"fmt"
	"strconv"

	"sparkfit/e2e/lab"
)

// job is a random submission, and what runs on the cluster when it is made.
type job struct {
	args         []string
	queue, label string
	pinned       bool
	running      []lab.Request
}

func (l *layout) newJob() job {
	j := job{queue: lab.Pick(l.r, l.queues...)}
	mode := lab.Pick(l.r, "client", "cluster")
	j.args = []string{"--master", "yarn", "--deploy-mode", mode, "--queue", j.queue,
		"--conf", "spark.sparkfit.share=" + lab.Pick(l.r, "100%", "100%", "100%", "auto", "50%")}
	if l.kind == "labels" && j.queue == "etl" && l.chance(60) {
		j.label = label
		j.args = append(j.args, "--conf", "spark.yarn.executor.nodeLabelExpression="+label)
	}
	if l.chance(55) {
		for !j.pinned {
			l.addPins(&j, mode)
		}
	}
	j.args = append(j.args, lab.Pick(l.r, "job.jar", "job.jar", "job.py"))
	if l.chance(40) {
		for range 1 + l.r.IntN(3) {
			j.running = append(j.running, lab.Request{
				Queue: lab.Pick(l.r, j.queue, lab.Pick(l.r, l.queues...)), User: lab.Pick(l.r, "etl", "ada", "bo"), Hold: true,
				Master:   lab.Size{MB: lab.Pick(l.r, 896, 1408, 2432), Cores: 1},
				Executor: lab.Size{MB: 1024 + l.r.IntN(5000), Cores: 1 + l.r.IntN(2)},
				Count:    l.r.IntN(2 + l.total.Cores/8), FirstNode: l.r.IntN(l.nodes),
			})
		}
	}
	return j
}

// addPins draws values on both sides of the cluster's limits.
func (l *layout) addPins(j *job, mode string) {
	pin := func(percent int, flag, value string) {
		if l.chance(percent) {
			j.args, j.pinned = append(j.args, flag, value), true
		}
	}
	pin(60, "--num-executors", strconv.Itoa(1+l.r.IntN(lab.Pick(l.r, 6, 4*l.nodes))))
	pin(50, "--executor-cores", strconv.Itoa(lab.Pick(l.r, 1, 2, 2, 3, 4, 5, 8)))
	pin(50, "--executor-memory", fmt.Sprintf("%dm", 1024+l.r.IntN(lab.Pick(l.r, 4096, 8192, l.largest.MB))))
	pin(15, "--conf", fmt.Sprintf("spark.executor.memoryOverhead=%d", 384+l.r.IntN(3000)))
	if mode == "cluster" {
		pin(35, "--driver-memory", fmt.Sprintf("%dg", lab.Pick(l.r, 2, 3, 4, 8, 16)))
		pin(15, "--driver-cores", strconv.Itoa(lab.Pick(l.r, 2, 4)))
	}
}
