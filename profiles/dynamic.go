package profiles

import (
	"sparkfit/internal/fault"
	"sparkfit/internal/spark"
)

// switchToDynamic turns dynamic allocation on, with somewhere for this Spark to keep shuffle data.
func (p *planner) switchToDynamic() error {
	conf := p.Job.Conf
	if p.pinned(spark.Dynamic) && !p.request.Dynamic {
		p.note("the job switches dynamic allocation off, so it is sized as a static one")
		return nil
	}
	usable := func(key string) bool { return conf.IsTrue(key) || !p.pinned(key) }
	switch {
	case conf.IsTrue(spark.ShuffleService):
	case p.Job.Version.AtLeast(3, 0) && usable(spark.ShuffleTracking):
		p.set(spark.ShuffleTracking, true, "keeps an executor while it holds shuffle data, so no shuffle service is needed")
	case p.Cluster.Rules.ShuffleService && usable(spark.ShuffleService):
		p.set(spark.ShuffleService, true, "the NodeManagers' shuffle service keeps the data of executors that leave")
	default:
		return fault.New(fault.BadSetting, "profile %s cannot work here: without shuffle tracking (Spark 3.0 and later) the NodeManagers "+
			"must run Spark's shuffle service, and %s must be true", p.Profile.Name, spark.ShuffleService)
	}
	p.set(spark.Dynamic, true, "the %s profile", p.Profile.Name)
	return nil
}

// boundDynamic sets a maximum only on request, since a bound from today's nodes would stop a cluster growing.
func (p *planner) boundDynamic(most int) {
	r, b := p.request, bound{count: anyCount}
	if p.share().asked || p.Profile.dynamic || p.Profile.share > 0 {
		b = p.allowed(r.Executor, most)
	}
	p.applyCeiling(&b, r.Executor)
	if b.count == anyCount || (r.MaxExecutors > 0 && r.MaxExecutors < b.count && !p.Profile.dynamic && !p.Job.Conf.Pinned(spark.DynamicMax)) {
		return // a share only lowers the site's own maximum
	}
	if b.count < r.Executors {
		b = bound{r.Executors, "the count at the start, which Spark does not let it go below"}
	}
	p.set(spark.DynamicMax, b.count, "bound by %s", b.reason)
}
