package eventlog

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

	"sparkfit/internal/run"
)

// Result is what came of reading one log.
type Result struct {
	Run run.Run
	Err error
}

// ReadAll reads logs side by side, and gives their results in the same order. It calls done, from any goroutine,
// after each.
func ReadAll(ctx context.Context, logs []Log, done func()) []Result {
	const mostAtOnce = 8 // bounds the memory, and the load on a server
	results := make([]Result, len(logs))
	var group errgroup.Group
	group.SetLimit(min(mostAtOnce, runtime.GOMAXPROCS(0)+1))
	for i, log := range logs {
		group.Go(func() error {
			results[i].Run, results[i].Err = log.Read(ctx)
			done()
			return nil
		})
	}
	_ = group.Wait() // errors are in the results, so that one does not stop the rest
	return results
}
