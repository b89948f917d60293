package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"sparkfit/internal/fault"
	"sparkfit/internal/job"
	"sparkfit/internal/run"
)

// Each job has a folder, and each fact a file that is only ever replaced whole. So writers need no lock,
// on one host or many, and a damaged file costs only what it held.
const (
	jobsDir         = "jobs"
	jobFile         = "job.json"
	frozenFile      = "frozen.json"
	forgottenFile   = "forgotten.json"
	recordPrefix    = "run-"
	draftPrefix     = "draft-"
	submittedPrefix = "submitted-"
	formatVersion   = 1
)

// Job is a recurring job, with all that it takes to find its runs. It names credentials, and holds none.
type Job struct {
	job.ID
	Owner            string   `json:"owner"`
	ResourceManagers []string `json:"resource_managers"`
	LogDir           string   `json:"log_dir,omitempty"` // "" when the job writes no event log
	HistoryServer    string   `json:"history_server,omitempty"`
	HadoopDirs       []string `json:"hadoop_dirs,omitempty"`
	Principal        string   `json:"principal,omitempty"`
	Keytab           string   `json:"keytab,omitempty"`
	CAFile           string   `json:"ca_file,omitempty"`
}

// Record is one application of a job.
type Record struct {
	AppID         string       `json:"app_id"`
	FinalStatus   string       `json:"final_status,omitempty"`
	MemorySeconds int64        `json:"memory_seconds,omitempty"` // MB x s, as YARN counts them
	Finished      time.Time    `json:"finished"`
	Diagnosed     run.Failures `json:"diagnosed,omitzero"` // from YARN's diagnostics, whose text may quote data
	// Attempts holds a summary for each event log or, without any, one of the sizes and YARN's verdict.
	Attempts []run.Run `json:"attempts"`
	// Draft marks a record whose logs are still to be read, and TooLarge one that outlasted a submission's timeout.
	Draft    bool `json:"draft,omitempty"`
	TooLarge bool `json:"too_large,omitempty"`
}

// Last gives the attempt that decided the outcome.
func (r Record) Last() run.Run { return r.Attempts[len(r.Attempts)-1] }

// Unread reports whether the record stands in for a log that is still to be read.
func (r Record) Unread() bool { return r.Draft && r.Last().TaskCount == 0 }

// Submission is a submission whose application is not yet known.
type Submission struct {
	At       time.Time         `json:"at"`
	Sizes    map[string]string `json:"sizes"`
	Untagged bool              `json:"untagged,omitempty"` // the job had all the tags that YARN allows
	name     string
}

// History is all that is stored about a job.
type History struct {
	Job         Job
	Records     []Record // oldest first
	Submissions []Submission
	Frozen      map[string]string
	Forgotten   time.Time // runs that started earlier are not learned again
	Damaged     []string  // the paths of files that could not be read
}

// Runs gives the attempts of all the records.
func (h History) Runs() []run.Run {
	runs := make([]run.Run, 0, len(h.Records))
	for _, r := range h.Records {
		runs = append(runs, r.Attempts...)
	}
	return runs
}

// Put adds a record, in place of any of the same application.
func (h *History) Put(record Record) {
	h.Records = slices.DeleteFunc(h.Records, func(r Record) bool { return r.AppID == record.AppID })
	at, _ := slices.BinarySearchFunc(h.Records, record, func(a, b Record) int { return a.Last().Start.Compare(b.Last().Start) })
	h.Records = slices.Insert(h.Records, at, record)
}

// Folder is one job's part of the store.
type Folder struct {
	store Store
	name  string
}

// Folder names the folder of the job with this digest.
func (s Store) Folder(digest string) Folder { return Folder{s, filepath.Join(jobsDir, digest)} }

// Digests lists the jobs, in order.
func (s Store) Digests() ([]string, error) {
	names, err := s.list(jobsDir)
	return slices.DeleteFunc(names, func(name string) bool { return !job.IsDigest(name) }), err
}

// list gives the names in a folder, in order; one that is not there is empty.
func (s Store) list(name string) ([]string, error) {
	path, err := s.path(name)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, fault.Wrap(fault.StateDir, err)
}

// Load reads the job's files and no others.
func (f Folder) Load() (History, error) {
	var h History
	names, err := f.store.list(f.name)
	for _, name := range names { // in order, so a finished record replaces its draft
		if err := f.load(name, &h); err != nil && !errors.Is(err, fs.ErrNotExist) {
			h.Damaged = append(h.Damaged, filepath.Join(f.store.dir, f.name, name))
		}
	}
	h.Records = slices.DeleteFunc(h.Records, func(r Record) bool { return r.Last().Start.Before(h.Forgotten) })
	return h, err
}

// Job reads only what describes the job.
func (f Folder) Job() (Job, error) {
	var j Job
	err := f.get(jobFile, &j)
	return j, err
}

func (f Folder) load(name string, h *History) error {
	switch {
	case name == jobFile:
		return f.get(name, &h.Job)
	case name == frozenFile:
		return f.get(name, &h.Frozen)
	case name == forgottenFile:
		return f.get(name, &h.Forgotten)
	case strings.HasPrefix(name, submittedPrefix):
		s := Submission{name: name}
		if err := f.get(name, &s); err != nil {
			return err
		}
		h.Submissions = append(h.Submissions, s)
	case strings.HasPrefix(name, recordPrefix), strings.HasPrefix(name, draftPrefix):
		var r Record
		err := f.get(name, &r)
		if id, draft := strings.CutPrefix(name, draftPrefix); draft && errors.Is(err, fs.ErrNotExist) {
			err = f.get(recordPrefix+id, &r) // finished since the folder was listed
		}
		if err != nil {
			return err
		}
		if len(r.Attempts) == 0 {
			return errors.New("no attempts")
		}
		h.Put(r)
	}
	return nil
}

type envelope struct {
	Version int `json:"version"`
	Data    any `json:"data"`
}

func (f Folder) get(name string, value any) error {
	data, err := f.store.read(filepath.Join(f.name, name))
	if err != nil {
		return err
	}
	stored := envelope{Data: value}
	if err := json.Unmarshal(data, &stored); err != nil {
		return err
	}
	if stored.Version != formatVersion {
		return fmt.Errorf("%s has format %d", name, stored.Version)
	}
	return nil
}

func (f Folder) put(name string, value any) error {
	data, err := json.Marshal(envelope{formatVersion, value})
	if err != nil {
		return err
	}
	return f.store.write(filepath.Join(f.name, name), append(data, '\n'))
}

func (f Folder) remove(name string) error {
	path, err := f.store.path(filepath.Join(f.name, name))
	if err != nil {
		return err
	}
	return fault.Wrap(fault.StateDir, os.RemoveAll(path))
}

// SaveJob stores what describes the job.
func (f Folder) SaveJob(j Job) error { return f.put(jobFile, j) }

// SaveRecord stores a record. A draft has a file of its own, so that a slow writer cannot undo a finished record.
func (f Folder) SaveRecord(r Record) error {
	name := filepath.Base(r.AppID) + ".json"
	if r.Draft {
		return f.put(draftPrefix+name, r)
	}
	if err := f.put(recordPrefix+name, r); err != nil {
		return err
	}
	return f.remove(draftPrefix + name)
}

// SaveSubmission notes a submission.
func (f Folder) SaveSubmission(s Submission) error {
	return f.put(fmt.Sprintf("%s%d-%d.json", submittedPrefix, s.At.UnixNano(), os.Getpid()), s)
}

// Settle drops the note of a submission that Load gave.
func (f Folder) Settle(s Submission) error { return f.remove(s.name) }

// Freeze holds the job at these Spark settings, or with none releases it.
func (f Folder) Freeze(sizes map[string]string) error {
	if len(sizes) == 0 {
		return f.remove(frozenFile)
	}
	return f.put(frozenFile, sizes)
}

// Forget drops the job, and leaves only the time, since the ResourceManager would offer the same runs again.
func (f Folder) Forget(now time.Time) error {
	if err := f.put(forgottenFile, now); err != nil {
		return err
	}
	names, err := f.store.list(f.name)
	for _, name := range names {
		if name != forgottenFile {
			err = errors.Join(err, f.remove(name))
		}
	}
	return err
}

// TryLock spares two processes reading the same large log. Nothing else depends on it,
// so where the file system has no locks it always succeeds.
func (f Folder) TryLock() (unlock func(), ok bool) {
	lock := flock.New(filepath.Join(f.store.dir, f.name, "learning.lock"))
	locked, err := lock.TryLock()
	return func() { _ = lock.Unlock() }, locked || err != nil
}
