package profiles

import (
	"slices"
	"strings"

	"sparkfit/internal/settings"
	"sparkfit/internal/spark"
)

// streamingLibraries are parts of the names of packages that mostly streams use.
var streamingLibraries = []string{"spark-streaming", "spark-sql-kafka", "kinesis", "eventhubs", "pulsar"}

// longLived says why the job will hold what it gets for a long time, or gives "".
func (p *planner) longLived() string {
	switch kind := p.Settings.Kind; {
	case p.ForSite || kind == settings.KindBatch:
		return ""
	case kind != settings.KindDetected:
		return "its kind is " + string(kind)
	case p.Job.Shell:
		return "it is an interactive session"
	case p.Needs.Streaming:
		return "an earlier run was a stream"
	}
	// What the site sets for every job says nothing about this one.
	conf := p.Job.Conf.Without(func(s spark.Setting) bool { return !s.Layer.FromJob() })
	if keys := slices.Concat(conf.WithPrefix("spark.streaming."), conf.WithPrefix("spark.sql.streaming.")); len(keys) > 0 {
		return "it looks like a stream, since it sets " + keys[0].Key + " (kind=batch says otherwise)"
	}
	libraries := strings.ToLower(conf.Get(spark.Packages) + "," + conf.Get(spark.Jars))
	for _, library := range streamingLibraries {
		if strings.Contains(libraries, library) {
			return "it looks like a stream, since it uses " + library + " (kind=batch says otherwise)"
		}
	}
	return ""
}
