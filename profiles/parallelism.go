package profiles

import (
	"cmp"

	"sparkfit/internal/spark"
)

// setParallelism fills whole waves of the idle-cluster plan's slots, and never narrows the job.
func (p *planner) setParallelism(executors int) {
	if p.longLived() != "" && !p.Job.Shell {
		return // a stream's partitions are frozen into its checkpoints
	}
	had := p.unwrapped
	slots := max(1, executors*p.request.Slots(p.request.Executor.Cores))
	waves := func(least int) int { return max(p.Profile.waves, ceilDiv(least, slots)) }

	least, why := had.ShufflePartitions, "the job would have had"
	if p.Needs.ShufflePartitions > least {
		least, why = p.Needs.ShufflePartitions, "history asks for: "+cmp.Or(p.Needs.Why.Partitions, "its shuffles")
	}
	if p.Job.Conf.Get(spark.ShufflePartitions) != "auto" {
		p.set(spark.ShufflePartitions, waves(least)*slots, "%d whole waves of %d task slots, no fewer than the %d that %s", waves(least), slots, least, why)
	}

	// Once set, this key replaces an RDD shuffle's own width, which may be far greater.
	switch widest := p.Needs.WidestRDDShuffle; {
	case p.Profile.recipe != nil:
		p.set(spark.DefaultParallelism, p.Profile.waves*slots, "%d for each of %d task slots", p.Profile.waves, slots)
	case had.DefaultParallelism > 0:
		p.set(spark.DefaultParallelism, waves(had.DefaultParallelism)*slots, "%d whole waves, no fewer than the %d that the job would have had",
			waves(had.DefaultParallelism), had.DefaultParallelism)
	case widest > 0 && widest <= p.Profile.waves*slots:
		p.set(spark.DefaultParallelism, p.Profile.waves*slots, "%d whole waves; history shows no RDD shuffle wider than %d", p.Profile.waves, widest)
	}
}
