//go:build slow

package learning

import (
	"strings"
	"testing"

	"sparkfit/e2e/lab"
)

// TestRecovery submits each command until it succeeds. Each must fail first, for the reason given.
func TestRecovery(t *testing.T) {
	const (
		heap, pool     = "ran out of heap", "exhausted Spark's pool"
		killed, driver = "killed for its size", "the driver ran out of heap"
		inCluster      = "--deploy-mode cluster "
	)
	trials := []struct {
		name, command, cause string
		noLogs               bool
	}{
		{"heap/list", "examples/jobs/skew.py 2500000", heap, false},
		{"heap/longer-list", inCluster + "examples/jobs/skew.py 4000000", heap, false},
		{"heap/hash-join", "e2e/learning/testdata/hashjoin.py 700", pool, false},
		{"heap/no-logs", inCluster + "examples/jobs/skew.py 2500000", heap, true},
		{"kill/python", "examples/jobs/model.py 2200 1", killed, false},
		{"kill/larger-python", inCluster + "examples/jobs/model.py 3500 1", killed, false},
		{"kill/no-logs", inCluster + "examples/jobs/model.py 2200 1", killed, true},
		{"driver/collect", "e2e/learning/testdata/collect.py collect 1100", driver, false},
		{"driver/collect-in-cluster", inCluster + "e2e/learning/testdata/collect.py collect 1100", driver, false},
		{"driver/broadcast", "e2e/learning/testdata/collect.py broadcast 500", driver, false},
	}
	cluster := lab.StartFor(t, smallExecutors)
	for _, trial := range trials {
		t.Run(trial.name, func(t *testing.T) {
			site := cluster.SiteFor(t, oneExecutor(!trial.noLogs))
			arguments := strings.Fields(trial.command)
			for i, argument := range arguments {
				if strings.HasSuffix(argument, ".py") {
					arguments[i] = inProject(t, argument)
				}
			}
			recovers(t, site, arguments, trial.cause)
		})
	}
}
