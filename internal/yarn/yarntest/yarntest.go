// Package yarntest plays a ResourceManager for quick tests: it replays a real one's replies, or fails in a named way.
package yarntest

import (
	"bytes"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"time"
)

// Captures gives the folder of recorded replies.
func Captures() string {
	_, source, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(source), "../../../testdata/yarn")
}

// Replay serves the replies of one capture, such as "3.3.6-capacity-idle".
func Replay(capture string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		reply, err := os.ReadFile(filepath.Join(Captures(), capture, path.Base(r.URL.Path)+".json"))
		if err != nil {
			http.NotFound(w, r)
			return
		}
		_, _ = w.Write(reply)
	}
}

// Except serves one endpoint, named by the last part of its path, differently.
func Except(usual http.HandlerFunc, endpoint string, instead http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if path.Base(r.URL.Path) == endpoint {
			instead(w, r)
		} else {
			usual(w, r)
		}
	}
}

// Answer always gives this reply.
func Answer(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = w.Write([]byte(body))
	}
}

// Faults gives the ways in which a server can fail, by name.
func Faults() map[string]http.HandlerFunc {
	endless := func(chunk []byte, pause time.Duration) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			for r.Context().Err() == nil {
				_, _ = w.Write(chunk)
				_ = http.NewResponseController(w).Flush()
				time.Sleep(pause)
			}
		}
	}
	return map[string]http.HandlerFunc{
		"hang":       func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() },
		"slow-drip":  endless([]byte(" "), 20*time.Millisecond),
		"huge-reply": endless(bytes.Repeat([]byte(" "), 1<<20), 0),
		"cut-reply": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Length", "1000")
			_, _ = w.Write([]byte(`{"clusterInfo":{"haState":"ACT`))
		},
		"html":       Answer(http.StatusOK, "<html><body>Sign in</body></html>"),
		"other-json": Answer(http.StatusOK, `{"status":"ok"}`),
		"deep-json":  Answer(http.StatusOK, string(bytes.Repeat([]byte("["), 1<<20))),
		"401":        Answer(http.StatusUnauthorized, ""),
		"500":        Answer(http.StatusInternalServerError, "application_1_2 went wrong"),
		"redirect-loop": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, r.URL.Path, http.StatusTemporaryRedirect)
		},
	}
}
