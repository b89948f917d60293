package main

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"sparkfit/internal/fault"
	"sparkfit/internal/yarn/yarntest"
)

type faultCase struct {
	server  http.HandlerFunc
	prepare func(dir string) error
	env     []string
	want    fault.Code // "" when the job is sized all the same
}

func faultTable() map[string]faultCase {
	good, faults := yarntest.Replay("3.3.6-capacity-idle"), yarntest.Faults()
	write := func(name, content string) func(string) error {
		return func(dir string) error { return os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644) }
	}
	blocked := func(dir string) error {
		if err := os.Remove(dir + "/hadoop/yarn-site.xml"); err != nil {
			return err
		}
		return syscall.Mkfifo(dir+"/hadoop/yarn-site.xml", 0o644)
	}
	table := map[string]faultCase{
		"refused":           {want: fault.Unreachable},
		"standby":           {server: yarntest.Replay("3.3.6-capacity-standby"), want: fault.NoActiveManager},
		"no-nodes":          {server: yarntest.Replay("3.3.6-capacity-no-nodes"), want: fault.NoNodes},
		"broken-xml":        {server: good, prepare: write("hadoop/yarn-site.xml", "<configuration><prop"), want: fault.BadHadoopConf},
		"xml-is-a-pipe":     {server: good, prepare: blocked, want: fault.NoHadoopConf},
		"hanging-spark-env": {server: good, prepare: write("spark/conf/spark-env.sh", "sleep 20"), want: fault.Timeout},
		"no-home":           {server: good, env: []string{"HOME="}},
		"unwritable-home":   {server: good, prepare: write("home/file", ""), env: []string{"HOME=home/file"}},
		"hanging-apps":      {server: yarntest.Except(yarntest.Replay("3.3.6-capacity-busy"), "apps", faults["hang"])},
		"conf-forbidden":    {server: yarntest.Except(good, "conf", yarntest.Answer(http.StatusForbidden, ""))},
	}
	codes := map[string]fault.Code{"hang": fault.Timeout, "slow-drip": fault.Timeout, "401": fault.Unauthorized}
	for name, handler := range faults {
		want, special := codes[name]
		if !special {
			want = fault.BadReply
		}
		table[name] = faultCase{server: handler, want: want}
		if name != "huge-reply" { // 128 MB take long to refuse on a loaded machine
			table[name+"-from-nodes"] = faultCase{server: yarntest.Except(good, "nodes", handler), want: want}
		}
	}
	return table
}

func TestTheJobIsSubmittedWhateverFails(t *testing.T) {
	// The slack is for starting two processes on a loaded machine. Without the deadline, the hanging cases never end.
	const timeout, slack = 2 * time.Second, 3 * time.Second
	for name, c := range faultTable() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			env, err := layOut(dir)
			server := httptest.NewServer(c.server)
			defer server.Close()
			if c.server == nil {
				server.Close()
			}
			if err == nil {
				err = pointHadoopAt(dir, server.Listener.Addr().String())
			}
			if err == nil && c.prepare != nil {
				err = c.prepare(dir)
			}
			if err != nil {
				t.Fatal(err)
			}
			var stderr bytes.Buffer
			job := exec.Command(dir+"/bin/spark-submit", "--master", "yarn", "job.jar")
			job.Dir, job.Stderr, job.Env = dir, &stderr, append(append(env, c.env...), "SPARKFIT_TIMEOUT="+timeout.String())
			began := time.Now()
			stdout, err := job.Output()
			if took := time.Since(began); err != nil || took > timeout+slack {
				t.Fatalf("after %s: %v\n%s", took, err, &stderr)
			}
			const own = "--master\nyarn\njob.jar\n"
			if c.want == "" {
				if !strings.HasPrefix(string(stdout), "--num-executors\n") || !strings.HasSuffix(string(stdout), own) {
					t.Errorf("not sized:\n%s%s", stdout, &stderr)
				}
				return
			}
			if said := stderr.String(); string(stdout) != own || strings.Count(said, "\n") != 1 || !strings.Contains(said, "not sizing ("+string(c.want)+")") {
				t.Errorf("want the job's own arguments and one line with %s, got:\n%s%s", c.want, stdout, said)
			}
		})
	}
}
