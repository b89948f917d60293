//go:build e2e || slow

// Package advise proves the log reader and the advise command on real HDFS, Spark and Chromium.
package advise

import (
	"path/filepath"
	"testing"

	"sparkfit/internal/eventlog"
	"sparkfit/internal/run"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func waitsJob(t *testing.T) string {
	t.Helper()
	path, err := filepath.Abs("testdata/waits.py")
	must(t, err)
	return path
}

// find reads the one log of an application.
func find(t *testing.T, uri, appID string, access eventlog.Access) run.Run {
	t.Helper()
	folder, err := eventlog.OpenFolder(t.Context(), uri, access)
	must(t, err)
	defer folder.Close()
	logs, err := folder.Find(t.Context(), appID)
	must(t, err)
	if len(logs) != 1 {
		t.Fatalf("%s has %d logs of %s", uri, len(logs), appID)
	}
	r, err := logs[0].Read(t.Context())
	must(t, err)
	return r
}
