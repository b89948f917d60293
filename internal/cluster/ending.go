package cluster

import (
	"slices"
	"strings"
)

// Ending is an application that has finished and is about to give its containers back.
type Ending struct {
	Queue, User string
	Held        Resources
}

// Without gives the cluster as it will be once these applications are gone.
func (c *Cluster) Without(ending []Ending) *Cluster {
	if len(ending) == 0 {
		return c
	}
	var freed Resources
	for _, e := range ending {
		freed = freed.Plus(e.Held)
	}
	if freed.Memory >= Sum(c.Nodes).Used.Memory {
		return c.Idle()
	}
	// Among other jobs' containers there is no telling which nodes these are on, so only the queues get them back.
	after := c.withQuotas(func(q *Quota) { q.Users = slices.Clone(q.Users) })
	for _, e := range ending {
		i := slices.IndexFunc(after.Queues, func(q Queue) bool { return q.Leaf && (q.Path == e.Queue || q.Name() == e.Queue) })
		if i < 0 {
			continue
		}
		leaf := &after.Queues[i]
		leaf.Apps = max(0, leaf.Apps-1)
		for _, q := range after.Queues {
			if strings.HasPrefix(leaf.Path+".", q.Path+".") {
				q.release(e)
			}
		}
	}
	return after
}

// release takes what is held to be the master's alone, as it is once Spark has stopped.
func (q Queue) release(e Ending) {
	less := func(r *Resources) { *r = r.Minus(e.Held).Max(Resources{}) }
	i := slices.IndexFunc(q.Quotas, func(quota Quota) bool { return quota.Used.Memory >= e.Held.Memory })
	if i < 0 {
		return
	}
	quota := &q.Quotas[i]
	less(&quota.Used)
	less(&quota.MastersUsed)
	if u := slices.IndexFunc(quota.Users, func(u Usage) bool { return u.User == e.User }); u >= 0 {
		less(&quota.Users[u].Used)
		less(&quota.Users[u].Masters)
	}
}
