//go:build e2e

package advise

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"sparkfit/e2e/lab"
	"sparkfit/internal/eventlog/logtest"
)

const markup = `</title></svg></td><script>document.title="ran"</script><img src=x onerror='document.title="ran"'>&amp;"`

func TestPageInChromium(t *testing.T) {
	if _, err := exec.LookPath("chromium"); err != nil && os.Getenv("CI") == "" {
		t.Skip("chromium is not on PATH")
	}
	dir := t.TempDir()
	logs := map[string]string{}
	for i := range 3 {
		tasks := slices.Repeat([]logtest.Task{{Executor: 1, Millis: 60_000, Heap: int64(i+1) << 30, Pool: 1 << 29}}, 6)
		logs[fmt.Sprint("logs/", i)] = logtest.Header(fmt.Sprint(markup, i), markup, "spark.executor.memory", "8g") +
			logtest.Executor(1, 8, 0) + logtest.Executor(2, 8, 0) + logtest.Stage(0, tasks...) + logtest.End(70_000)
	}
	must(t, lab.WriteFiles(dir, logs))
	binary, err := lab.Binary()
	must(t, err)
	page := filepath.Join(dir, "advice.html")
	must(t, lab.Tool(binary, "advise", "--html", page, filepath.Join(dir, "logs")))

	// The page's policy would stop a script that got in, and so hide the fault. The probe reports what was drawn.
	text, err := os.ReadFile(page)
	must(t, err)
	const probe = `<script>document.body.dataset.drawn = ["rect", "circle", "polyline"].map(shape =>
		[...document.querySelectorAll(shape)].filter(e => e.getBoundingClientRect().width > 0).length).join()</script></body>`
	unguarded := strings.NewReplacer("Content-Security-Policy", "none", "</body>", probe).Replace(string(text))
	must(t, os.WriteFile(page, []byte(unguarded), 0o600))

	result, err := lab.Capture(exec.CommandContext(t.Context(), "chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-quic",
		"--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--user-data-dir="+filepath.Join(dir, "profile"), "--dump-dom", "file://"+page))
	must(t, err)
	document, err := html.Parse(strings.NewReader(result.Stdout))
	must(t, err)
	elements := map[string][]*html.Node{}
	for node := range document.Descendants() {
		if node.Type == html.ElementNode {
			elements[node.Data] = append(elements[node.Data], node)
		}
	}
	if len(elements["h2"]) != 1 || len(elements["script"]) != 1 || len(elements["img"]) != 0 {
		t.Fatal(result)
	}
	if heading, title := elements["h2"][0].FirstChild.Data, elements["title"][0].FirstChild.Data; heading != markup+" (etl)" || title != "sparkfit advice" {
		t.Errorf("the heading is %q, and the title %q", heading, title)
	}
	// Two bars for each run and for the advice; two peaks for each run, and two points on the curve.
	if drawn := elements["body"][0].Attr; len(drawn) != 1 || drawn[0].Val != "8,8,1" {
		t.Errorf("drawn: %v", drawn)
	}
}
