package cluster

import (
	"slices"

	"sparkfit/internal/spark"
)

// userLimit is the Capacity scheduler's limit on one user of a queue.
type userLimit struct {
	limit Resources // as the scheduler holds it
	room  Resources // the most of each resource that stays within it
	used  Resources
	all   Resources // the whole cluster, against which shares are compared
}

func (c *Cluster) userLimit(quota Quota, factor float64, user string) *userLimit {
	step := c.Rules.Step
	limit := quota.Guaranteed
	if limit.Memory < c.Rules.Min.Memory {
		limit = limit.Max(c.Rules.Min)
	}
	limit = limit.Scale(float64(float32(factor)))
	limit.Memory = limit.Memory.RoundUp(step.Memory)
	limit.Cores = (limit.Cores + step.Cores - 1) / step.Cores * step.Cores
	u := &userLimit{limit: limit, room: limit, used: quota.usage(user).Used, all: Sum(c.Nodes).Size}
	if c.Cores == CoresIgnored {
		return u
	}
	// The dominant calculator compares largest shares, so every resource may reach the limit's largest.
	const rounding = 1 + 1e-12
	u.room = u.all.Scale(u.shares(limit)[0] * rounding)
	if c.Cores == CoresUnknown {
		u.room.Memory = limit.Memory
	}
	return u
}

// shares gives each resource's part of the cluster, the largest first.
func (u *userLimit) shares(r Resources) []float64 {
	parts := []float64{
		float64(r.Memory) / float64(max(spark.MB(1), u.all.Memory)),
		float64(r.Cores) / float64(max(1, u.all.Cores)),
		float64(r.GPUs) / float64(max(1, u.all.GPUs)),
	}
	slices.Sort(parts)
	slices.Reverse(parts)
	return parts
}

// grants gives how many executors the user gets beside the masters.
// The limit is tested before each grant, so the last one may cross it.
func (u *userLimit) grants(masters, executor Resources) (int, string) {
	held := u.used.Plus(masters)
	if executor.Cores == 0 {
		held = Resources{Memory: held.Memory}
	}
	if u.room.Holds(held) == 0 {
		return 0, "memory and vcores"
	}
	n, scarce := u.room.Minus(held).holds(executor)
	if executor.Cores > 0 && slices.Compare(u.shares(held.Plus(executor.Times(n))), u.shares(u.limit)) > 0 {
		return n, scarce
	}
	return n + 1, scarce
}
