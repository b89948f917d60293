package cluster

import "fmt"

// fairMasterShare is Fair's default maxAMShare, assumed until a queue has had an application and reports its own.
const fairMasterShare = 0.5

// Wait is why an application would stay in ACCEPTED.
type Wait struct {
	Cause string
	// Room is the largest master that would start now; zero if none would.
	Room Resources
}

// Waits reports whether an application with this master would stay in ACCEPTED, and why.
func (a *Allowance) Waits(master Resources) (Wait, bool) {
	if a.leaf.MaxApps > 0 && a.Apps >= a.leaf.MaxApps {
		return Wait{Cause: fmt.Sprintf("queue %s runs %d applications, its limit", a.Queue, a.Apps)}, true
	}
	need := a.counted(a.Round(master))
	wait, waits := Wait{Room: a.Largest}, false
	check := func(room Resources, cause string) {
		wait.Room = wait.Room.Min(room)
		if !waits && room.Holds(need) == 0 {
			wait.Cause, waits = cause, true
		}
	}
	a.checkMasterLimits(check)
	for _, c := range a.master.caps {
		check(c.max.Minus(c.used), fmt.Sprintf("queue %s holds %s of its maximum of %s", c.queue, c.used, c.max))
	}
	if u := a.master.user; u != nil && u.room.Holds(a.counted(u.used)) == 0 {
		check(Resources{}, fmt.Sprintf("the user is past the user limit of queue %s (%s)", a.Queue, u.limit))
	}
	check(a.roomiestNode(need), "no node has room for the application master")
	wait.Room.Memory = wait.Room.Memory.RoundDown(a.Step())
	if wait.Room.Holds(a.counted(a.Round(Resources{}))) == 0 {
		wait.Room = Resources{}
	}
	return wait, waits
}

func (a *Allowance) checkMasterLimits(check func(room Resources, cause string)) {
	quota, _ := a.leaf.Quota(a.master.label)
	limit, fair := quota.MasterLimit, a.cluster.Scheduler == Fair
	if fair && limit.Memory == 0 {
		limit = a.Total.Plus(Resources{Memory: 1, Cores: 1}).Scale(fairMasterShare)
	}
	describe := func(whose string, limit, used Resources) string {
		return fmt.Sprintf("%s application masters in queue %s may hold %s and hold %s", whose, a.Queue, a.amount(limit), a.amount(used))
	}
	// Capacity exempts a queue's first application, though not a user's. Fair exempts none.
	if !fair && quota.MastersUsed.Memory == 0 {
		return
	}
	if limit.Memory > 0 {
		check(limit.Minus(quota.MastersUsed), describe("the", limit, quota.MastersUsed))
	}
	if own := quota.usage(a.user).Masters; quota.UserMasterLimit.Memory > 0 {
		check(quota.UserMasterLimit.Minus(own), describe("this user's", quota.UserMasterLimit, own))
	}
}

// amount is exact, and leaves out the vcores where they do not count.
func (a *Allowance) amount(r Resources) string {
	if a.cluster.Cores == CoresIgnored {
		return fmt.Sprintf("%d MB", r.Memory)
	}
	return fmt.Sprintf("%d MB/%d vcores", r.Memory, r.Cores)
}

func (a *Allowance) roomiestNode(need Resources) Resources {
	var best Resources
	for _, g := range a.master.nodes {
		if free := g.free(); (need.Cores == 0 || free.Cores >= need.Cores) && free.Memory > best.Memory {
			best = free
		}
	}
	return best
}
