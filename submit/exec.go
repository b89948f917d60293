package submit

import (
	"errors"
	"path/filepath"
	"syscall"

	"sparkfit/internal/fault"
)

const (
	// OriginalVariable names the real spark-submit. The stub that replaces Spark's own script sets it.
	OriginalVariable = "SPARKFIT_SPARK_SUBMIT"
	// NestedVariable lists, as PATH does, the programs that sparkfit has become on the way to this process.
	NestedVariable = "SPARKFIT_NESTED"
)

// Nested reports whether this process descends from a pass through sparkfit, as pyspark's second pass does.
func Nested(env Env) bool { return env.Get(NestedVariable) != "" }

// Exec becomes the program at path, which so inherits the process id, streams, umask and limits,
// and an ignored SIGINT or SIGHUP. It returns only on failure.
// env is the process's own environment, not the one that Load gives: Spark sources spark-env.sh itself.
func Exec(path string, args []string, env Env) error {
	trail := path
	if Nested(env) {
		trail = env.Get(NestedVariable) + string(filepath.ListSeparator) + path
	}
	// The stub's variable speaks for one call: a descendant may run another Spark.
	env = env.Without(OriginalVariable).With(NestedVariable, trail)
	err := syscall.Exec(path, append([]string{path}, args...), env)
	if errors.Is(err, syscall.ENOEXEC) && !isProgramFile(path) {
		// A script without #! runs from a shell, so it must run from here.
		err = syscall.Exec("/bin/sh", append([]string{"sh", path}, args...), env)
	}
	return fault.New(fault.NoSpark, "cannot run %s: %w", path, err)
}
