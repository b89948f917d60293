package submit

import (
	"cmp"
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"sparkfit/internal/fault"
)

// sourceScript sources its argument as Spark's load-spark-env.sh does, then prints the environment.
const sourceScript = `set -a
. "$1" >/dev/null 2>&1
set +aeu
trap - EXIT
unset IFS
for sparkfit_name in $(compgen -e); do printf '%s=%s\0' "$sparkfit_name" "${!sparkfit_name}"; done`

// siteEnv gives the environment that Spark will have once it has sourced spark-env.sh.
func siteEnv(ctx context.Context, installation Installation, env Env) (Env, error) {
	if home := installation.Home(); home != "" {
		env = env.With("SPARK_HOME", home)
	}
	if installation.ConfDir() == "" {
		return env, nil
	}
	env = env.With("SPARK_CONF_DIR", installation.ConfDir())
	script := filepath.Join(installation.ConfDir(), "spark-env.sh")
	if env.Get("SPARK_ENV_LOADED") != "" || !exists(script) {
		return env, nil
	}

	bash := exec.CommandContext(ctx, cmp.Or(lookPath("bash", env), "/bin/bash"), "-c", sourceScript, "bash", script)
	bash.Env = env.With("SPARK_ENV_LOADED", "1")
	// In a group of its own, whatever the script waits for ends with it.
	bash.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	bash.Cancel = func() error { return syscall.Kill(-bash.Process.Pid, syscall.SIGKILL) }
	// A job that the script leaves in the background holds the pipe open.
	bash.WaitDelay = 100 * time.Millisecond
	output, err := bash.Output()
	switch {
	case ctx.Err() != nil:
		return env, fault.New(fault.Timeout, "%s did not finish in time", script)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return env, fault.New(fault.BadSparkConf, "%s: %w", script, err)
	case len(output) == 0:
		return env, fault.New(fault.BadSparkConf, "%s exits instead of returning", script)
	}
	return strings.Split(strings.TrimSuffix(string(output), "\x00"), "\x00"), nil
}
