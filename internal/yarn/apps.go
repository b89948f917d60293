package yarn

import (
	"context"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"sparkfit/internal/cluster"
	"sparkfit/internal/spark"
)

// AppQuery selects applications. A zero field selects all.
type AppQuery struct {
	Tag, User                   string
	StartedSince, FinishedSince time.Time
}

// App is an application as the ResourceManager remembers it.
type App struct {
	ID, User, Queue string
	State           string
	// FinalStatus is SUCCEEDED, FAILED, KILLED or, while it runs, UNDEFINED. Judge by this, not by State.
	FinalStatus       string
	Diagnostics       string
	Tags              []string  // in lower case
	Started, Finished time.Time // Finished is zero while it runs
	MemorySeconds     int64     // allocated MB x s, the master included
	VcoreSeconds      int64
}

// Apps lists applications, the newest first.
func (c *Client) Apps(ctx context.Context, query AppQuery) ([]App, error) {
	params := url.Values{"deSelects": {"resourceRequests"}}
	if query.Tag != "" {
		params.Set("applicationTags", query.Tag)
	}
	if query.User != "" {
		params.Set("user", query.User)
	}
	for name, since := range map[string]time.Time{"startedTimeBegin": query.StartedSince, "finishedTimeBegin": query.FinishedSince} {
		if !since.IsZero() {
			params.Set(name, strconv.FormatInt(since.UnixMilli(), 10))
		}
	}
	list, err := c.getField(ctx, api+"/apps?"+params.Encode(), "apps", largeReply)
	var apps []App
	each(list.Get("app"), func(app gjson.Result) { apps = append(apps, parseApp(app.Map())) })
	slices.SortFunc(apps, func(a, b App) int { return b.Started.Compare(a.Started) })
	return apps, err
}

func parseApp(f map[string]gjson.Result) App {
	app := App{
		ID: f["id"].Str, User: f["user"].String(), Queue: f["queue"].String(), State: f["state"].Str, FinalStatus: f["finalStatus"].Str,
		Diagnostics: f["diagnostics"].Str, Tags: spark.List(f["applicationTags"].String()), Started: time.UnixMilli(f["startedTime"].Int()),
		MemorySeconds: f["memorySeconds"].Int(), VcoreSeconds: f["vcoreSeconds"].Int(),
	}
	if finished := f["finishedTime"].Int(); finished > 0 {
		app.Finished = time.UnixMilli(finished)
	}
	return app
}

// usualApps gives how many applications usually ran at once in each queue over the last day.
// Those still running are load, not rivals: a stream that never ends must not halve every job.
// The list can be long, so it gets only part of the time left: a job can be sized without it.
func (c *Client) usualApps(ctx context.Context, now time.Time) (map[string]int, error) {
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Until(deadline)*3/4)
		defer cancel()
	}
	apps, err := c.Apps(ctx, AppQuery{FinishedSince: now.Add(-24 * time.Hour)})
	if err != nil {
		return nil, err
	}
	spans := map[string][]cluster.Span{}
	for _, app := range apps {
		if !app.Finished.IsZero() {
			spans[app.Queue] = append(spans[app.Queue], cluster.Span{Start: app.Started.UnixMilli(), End: app.Finished.UnixMilli()})
		}
	}
	usual := map[string]int{}
	for queue, ran := range spans {
		if n := cluster.UsualConcurrency(ran); n > 1 {
			usual[queue] = n
		}
	}
	return usual, nil
}
