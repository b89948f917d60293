package audit

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"sparkfit/internal/fault"
)

// Summary sums up a log.
type Summary struct {
	Counts
	Jobs    []Job        `json:"jobs"`   // by label
	Faults  []FaultCount `json:"faults"` // the most frequent first
	Skipped int          `json:"skipped_lines"`
}

// Counts counts submissions.
type Counts struct {
	Submissions int `json:"submissions"`
	Shadow      int `json:"shadow"`  // submitted unchanged whatever the plan
	Changed     int `json:"changed"` // or, in shadow mode, would have been
	// Faulted met a fault: they passed through, were stopped, or were sized from an old snapshot.
	Faulted    int `json:"faulted"`
	FailedOpen int `json:"failed_open"`
	StalePins  int `json:"stale_pins"`
	Rejections int `json:"predicted_rejections"`
}

// Job is the submissions of one recurring job.
type Job struct {
	Job    string    `json:"job"`
	Digest string    `json:"digest"`
	User   string    `json:"user"`
	Queue  string    `json:"queue"`
	Last   time.Time `json:"last"`
	Counts
	// Mode, Changes and Warnings are those of the last submission that had a plan.
	Mode     string    `json:"mode"`
	Changes  []Change  `json:"changes"`
	Warnings []Warning `json:"warnings"`
}

// Change is a setting before and after. Before is empty where the job had left it to Spark.
type Change struct {
	Key    string `json:"key"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// FaultCount is how often a fault was met, and when last.
type FaultCount struct {
	Code    fault.Code `json:"code"`
	Count   int        `json:"count"`
	Last    time.Time  `json:"last"`
	Message string     `json:"message"`
}

// Summarize sums up a log by job and by fault.
func Summarize(log Log) Summary {
	type identity struct{ user, digest, label string }
	s := Summary{Skipped: log.Skipped, Jobs: []Job{}, Faults: []FaultCount{}}
	jobs := map[identity]*Job{}
	faults := map[fault.Code]FaultCount{}
	for _, e := range log.Entries {
		id := identity{user: e.User, digest: e.Digest}
		if e.Digest == "" {
			id.label = e.Job
		}
		if jobs[id] == nil {
			jobs[id] = &Job{Digest: e.Digest, User: e.User, Mode: e.Mode, Changes: []Change{}, Warnings: []Warning{}}
		}
		jobs[id].add(e)
		s.count(e)
		if e.Fault != "" {
			faults[e.Fault] = FaultCount{e.Fault, faults[e.Fault].Count + 1, e.Time, e.Message}
		}
	}
	for _, job := range jobs {
		s.Jobs = append(s.Jobs, *job)
	}
	slices.SortFunc(s.Jobs, func(a, b Job) int {
		return cmp.Or(cmp.Compare(a.Job, b.Job), cmp.Compare(a.User, b.User), cmp.Compare(a.Digest, b.Digest))
	})
	s.Faults = slices.AppendSeq(s.Faults, maps.Values(faults))
	slices.SortFunc(s.Faults, func(a, b FaultCount) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Code, b.Code)) })
	return s
}

func (j *Job) add(e Entry) {
	j.count(e)
	j.Job, j.Queue, j.Last = e.Job, cmp.Or(e.Queue, j.Queue), e.Time
	if e.Outcome == Sized || e.Outcome == Unchanged || len(e.Warnings) > 0 {
		j.Mode, j.Changes, j.Warnings = e.Mode, e.changes(), append([]Warning{}, e.Warnings...)
	}
}

func (c *Counts) count(e Entry) {
	tally := func(counter *int, applies bool) {
		if applies {
			*counter++
		}
	}
	c.Submissions++
	tally(&c.Shadow, e.Mode == "shadow")
	tally(&c.Changed, e.Outcome == Sized && len(e.changes()) > 0)
	tally(&c.Faulted, e.Fault != "")
	tally(&c.FailedOpen, e.Outcome == FailedOpen)
	tally(&c.StalePins, e.warns(StalePin))
	tally(&c.Rejections, e.warns(Rejection))
}

func (e Entry) warns(kind Kind) bool {
	return slices.ContainsFunc(e.Warnings, func(w Warning) bool { return w.Kind == kind })
}

func (e Entry) changes() []Change {
	changes := []Change{}
	for _, key := range slices.Sorted(maps.Keys(e.After)) {
		if e.Before[key] != e.After[key] {
			changes = append(changes, Change{key, e.Before[key], e.After[key]})
		}
	}
	return changes
}
