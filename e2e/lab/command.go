package lab

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Command prepares a command as the site's user would type it: name is looked
// up on the site's PATH. It gets SIGTERM when ctx ends.
func (s *Site) Command(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "env", append([]string{name}, args...)...)
	cmd.Dir, cmd.Env = s.Dir, slices.Clone(s.Env)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 10 * time.Second
	return cmd
}

// Run runs a Command to its end.
func (s *Site) Run(ctx context.Context, name string, args ...string) (Result, error) {
	return Capture(s.Command(ctx, name, args...))
}

// Result is how a command ended.
type Result struct {
	Stdout, Stderr string
	Status         int // -1 if a signal ended it
	Elapsed        time.Duration
}

// Capture runs cmd to its end. A status other than 0 is not an error.
func Capture(cmd *exec.Cmd) (Result, error) {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	began := time.Now()
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		err = nil
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode(), time.Since(began)}, err
}

// AppID is the application that spark-submit reported, or "".
func (r Result) AppID() string {
	return regexp.MustCompile(`application_\d+_\d+`).FindString(r.Stderr)
}

// Said returns the lines that sparkfit wrote on stderr.
func (r Result) Said() string {
	return strings.Join(regexp.MustCompile(`(?m)^sparkfit: .*$`).FindAllString(r.Stderr, -1), "\n")
}

func (r Result) String() string {
	return fmt.Sprintf("status %d\n%s\nstdout:\n%s\nstderr:\n%s", r.Status, r.Said(), Tail(r.Stdout), Tail(r.Stderr))
}
