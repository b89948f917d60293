package profiles

import (
	"fmt"

	"sparkfit/internal/cluster"
)

// mostRivals bounds the masters for which room is kept when the allowance is split.
const mostRivals = 8

// share is the part of the allowance that the job takes.
type share struct {
	part float64
	// asked is set when a setting, not the queue's habits, gave the part.
	asked  bool
	reason string
}

func (p *planner) share() share {
	s := share{part: 1}
	switch given, usual := p.Settings.Share, p.idle.UsualApps; {
	case p.Profile.share > 0: // the recipe has applied it
	case given > 0:
		s = share{given, true, fmt.Sprintf("a share of %.4g%%", 100*given)}
	case usual > 1 && !p.ForSite:
		s = share{1 / float64(usual), false, fmt.Sprintf("an even split among the %d jobs that usually run at once", usual)}
	}
	if ceiling := p.Settings.CeilingShare; ceiling > 0 && ceiling < s.part {
		s = share{ceiling, true, fmt.Sprintf("the site's ceiling of %.4g%%", 100*ceiling)}
	}
	return s
}

// of gives the job's part of the executors that fit when each job that shares the allowance has its own master.
func (s share) of(allowance *cluster.Allowance, ask cluster.Ask) cluster.Grant {
	const rounding = 1e-9
	ask.Jobs = min(mostRivals, int(1/s.part+rounding))
	g := allowance.Room(ask)
	g.Count = int(float64(g.Count)*s.part + rounding)
	return g
}
