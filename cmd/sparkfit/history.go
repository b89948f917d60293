package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/go-multierror"
	"github.com/urfave/cli/v2"

	"sparkfit/internal/learn"
	"sparkfit/internal/report"
	"sparkfit/internal/spark"
	"sparkfit/internal/store"
)

func historyCommand() *cli.Command {
	flags := func(own ...cli.Flag) []cli.Flag { return append(own, settingFlags("state-dir")...) }
	release := &cli.BoolFlag{Name: "release", Usage: "let the job be sized from its runs again", DisableDefaultText: true}
	return &cli.Command{
		Name:            "history",
		Usage:           "show and manage what has been learned about each job",
		Description:     "JOB is a job's name or digest, or the start of its digest, as the list shows them.",
		HideHelpCommand: true,
		Flags:           flags(jsonFlag()),
		Action:          onHistory(0, 0, history.list),
		Subcommands: []*cli.Command{
			{Name: "list", Usage: "list the jobs, with their sizes and savings", Flags: flags(jsonFlag()), Action: onHistory(0, 0, history.list)},
			{
				Name: "show", Usage: "show a job's runs, and what it needs and why", ArgsUsage: "JOB",
				Flags: flags(jsonFlag()), Action: onHistory(1, 1, history.show),
			},
			{
				Name: "learn", Usage: "read the finished runs of one job or of all, with no deadline", ArgsUsage: "[JOB]",
				Flags: flags(), Action: onHistory(0, 1, history.learn),
			},
			{
				Name: "freeze", Usage: "hold a job at the size of its last run, or of an earlier one", ArgsUsage: "JOB [APPLICATION-ID]",
				Flags: flags(release), Action: onHistory(1, 2, history.freeze),
			},
			{Name: "forget", Usage: "drop all that is known of a job", ArgsUsage: "JOB", Flags: flags(), Action: onHistory(1, 1, history.forget)},
		},
	}
}

// history is one call of a history command.
type history struct {
	*cli.Context
	store store.Store
}

func onHistory(fewestArgs, mostArgs int, action func(history) error) cli.ActionFunc {
	return func(c *cli.Context) error {
		if c.NArg() < fewestArgs || c.NArg() > mostArgs || slices.ContainsFunc(c.Args().Slice(), func(a string) bool { return strings.HasPrefix(a, "--") }) {
			return fmt.Errorf("usage: %s [FLAGS] %s: see `sparkfit history --help`", c.Command.HelpName, c.Command.ArgsUsage)
		}
		s, err := loadSubmission(c, nil)
		if err != nil {
			return err
		}
		return action(history{c, s.Store})
	}
}

func (h history) load(digest string) (store.History, error) {
	stored, err := h.store.Folder(digest).Load()
	stored.Job.Digest = digest
	for _, path := range stored.Damaged {
		// report.Say would break up the application id in the path.
		fmt.Fprintf(h.App.ErrWriter, "sparkfit: warning: skipped %s: it is damaged, or from a later release\n", report.Printable(path))
	}
	return stored, err
}

// named loads the job that the first argument names.
func (h history) named() (store.History, error) {
	digest, err := h.store.Find(h.Args().First())
	if err != nil {
		return store.History{}, err
	}
	return h.load(digest)
}

func (h history) list() error {
	digests, err := h.store.Digests()
	if err != nil {
		return err
	}
	jobs := []report.JobHistory{}
	for _, digest := range digests {
		stored, err := h.load(digest)
		if err != nil {
			return err
		}
		if stored.Job.Owner != "" || len(stored.Records) > 0 {
			jobs = append(jobs, report.HistoryOf(stored))
		}
	}
	slices.SortStableFunc(jobs, func(a, b report.JobHistory) int { return strings.Compare(a.Label, b.Label) })
	switch {
	case h.Bool("json"):
		return report.JSON(h.App.Writer, map[string]any{"jobs": jobs})
	case len(jobs) == 0:
		return h.say("no jobs in %s", h.store.Dir())
	}
	return report.HistoryList(h.App.Writer, jobs)
}

func (h history) show() error {
	stored, err := h.named()
	if err != nil {
		return err
	}
	job, needs := report.HistoryOf(stored), learn.NeedsOf(stored, time.Now())
	if job.Needs = &needs; h.Bool("json") {
		return report.JSON(h.App.Writer, job)
	}
	return report.History(h.App.Writer, job)
}

func (h history) learn() error {
	digests, err := h.store.Digests()
	if h.Args().Present() {
		digests = make([]string, 1)
		digests[0], err = h.store.Find(h.Args().First())
	}
	if err != nil {
		return err
	}
	var problems *multierror.Error
	runs := 0
	for _, digest := range digests {
		learned, err := learn.CatchUp(h.Context.Context, h.store, digest, os.Getenv)
		if runs += learned; errors.Is(err, learn.ErrBusy) {
			report.Say(h.App.ErrWriter, "skipped %s: %s", digest, err)
		} else if err != nil {
			problems = multierror.Append(problems, fmt.Errorf("job %s: %w", digest, err))
		}
	}
	return multierror.Append(problems, h.say("learned %s", spark.Count(runs, "run"))).ErrorOrNil()
}

func (h history) freeze() error {
	stored, err := h.named()
	if err != nil {
		return err
	}
	folder := h.store.Folder(stored.Job.Digest)
	if h.Bool("release") {
		if err := folder.Freeze(nil); err != nil {
			return err
		}
		return h.say("released %s", stored.Job.Label)
	}
	sizes, err := learn.SizesToFreeze(stored, h.Args().Get(1))
	if err != nil {
		return err
	}
	if err := folder.Freeze(sizes); err != nil {
		return err
	}
	return h.say("froze %s at %s", stored.Job.Label, report.Sizes(sizes))
}

func (h history) forget() error {
	stored, err := h.named()
	if err != nil {
		return err
	}
	if err := h.store.Folder(stored.Job.Digest).Forget(time.Now()); err != nil {
		return err
	}
	return h.say("forgot %s and its %s", stored.Job.Label, spark.Count(len(stored.Records), "run"))
}

func (h history) say(format string, args ...any) error {
	_, err := fmt.Fprintln(h.App.Writer, report.Printable(fmt.Sprintf(format, args...)))
	return err
}
