package main

import (
	"fmt"
	"strings"

	"sparkfit/e2e/lab"
)

// score is what one plan got on one cluster.
type score struct {
	inFull, refused, multiCore bool
	cores, heap                float64 // as parts of the allowance
	text                       string
}

// allowance is what the job may have.
type allowance struct{ cores, mb float64 }

// scoreAll starts a scenario's cluster, and submits each planner's plan to it.
func scoreAll(s scenario) (allowance, []score, error) {
	c, err := lab.Start(s.text)
	if err != nil {
		return allowance{}, nil, err
	}
	defer c.Stop()
	for _, master := range s.running {
		if _, err := c.Ask(lab.Request{Queue: s.queue, User: "other", Master: master, Executor: master, Hold: true}); err != nil {
			return allowance{}, nil, err
		}
	}
	allowed, err := measureAllowance(s, c)
	if err != nil {
		return allowed, nil, err
	}
	scores := make([]score, len(planners))
	for i, p := range planners {
		plan, err := p.plan(s, c)
		if err == nil {
			scores[i], err = submit(s, c, plan, allowed)
		}
		if err != nil {
			return allowed, nil, fmt.Errorf("%s: %w", p.name, err)
		}
	}
	return allowed, scores, nil
}

// measureAllowance asks for more small containers than can exist.
func measureAllowance(s scenario, c *lab.Cluster) (allowance, error) {
	got, err := c.Ask(lab.Request{Queue: s.queue, Master: lab.Size{MB: s.step, Cores: 1}, Executor: lab.Size{MB: max(s.step, 1024), Cores: 1}, Count: 100_000})
	if err != nil {
		return allowance{}, err
	}
	if got.Granted == 0 {
		return allowance{}, fmt.Errorf("the job can get nothing: %s %s", got.State, got.Why)
	}
	var mb, cores int
	for _, node := range s.nodes {
		mb, cores = mb+node.MB, cores+node.Cores
	}
	mbPerCore, allowed := float64(mb)/float64(cores), float64(got.Granted)
	if !s.countsCores {
		allowed *= float64(got.ContainerMB) / mbPerCore
	}
	return allowance{allowed, allowed * mbPerCore}, nil
}

func submit(s scenario, c *lab.Cluster, plan settings, allowed allowance) (score, error) {
	r, invalid := s.request(plan)
	if plan == nil || invalid != nil {
		return score{text: "no plan"}, nil
	}
	got, err := c.Ask(lab.Request{Queue: s.queue, Master: lab.SizeOf(r.Master), Executor: lab.SizeOf(r.Executor), Count: r.Executors})
	result := score{multiCore: r.Executor.Cores > 1}
	if got.State != lab.Running {
		result.refused, result.text = true, strings.ToLower(got.State)
		return result, err
	}
	cores := float64(got.Granted*r.Executor.Cores) / allowed.cores
	result.inFull = got.Granted == r.Executors
	// Cores more than 5% beyond the allowance are oversubscribed, and count against the plan.
	result.cores = min(1, cores, 1.05/cores)
	result.heap = min(1, float64(got.Granted)*float64(r.Executor.Heap)/allowed.mb)
	result.text = fmt.Sprintf("%d/%d x %dc, %s, %s", got.Granted, r.Executors, r.Executor.Cores, percent(result.cores), percent(result.heap))
	return result, nil
}
