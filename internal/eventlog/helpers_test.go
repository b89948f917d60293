package eventlog

import (
	"testing"

	"sparkfit/internal/run"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t testing.TB, uri string, access Access) Folder {
	t.Helper()
	folder, err := OpenFolder(t.Context(), uri, access)
	must(t, err)
	t.Cleanup(func() { must(t, folder.Close()) })
	return folder
}

// only gives the one log at a path.
func only(t testing.TB, path string) Log {
	t.Helper()
	logs, err := open(t, path, Access{}).List(t.Context())
	must(t, err)
	if len(logs) != 1 {
		t.Fatalf("%s holds %d logs", path, len(logs))
	}
	return logs[0]
}

func mustRead(t testing.TB, path string) run.Run {
	t.Helper()
	r, err := only(t, path).Read(t.Context())
	must(t, err)
	return r
}
