package submit

import (
	"bytes"
	"debug/buildinfo"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"sparkfit/internal/fault"
)

const (
	mainPackage = "sparkfit/cmd/sparkfit"
	// maxVisits is how often one program may be on a process's trail. A job may submit a job,
	// but a script that comes back this often is only calling sparkfit again.
	maxVisits = 4
)

// Find gives the real program of this name: the one that the stub names, else the first on PATH,
// else the one in SPARK_HOME. It never gives sparkfit.
func Find(name string, env Env) (Installation, error) {
	var candidates []string
	if original := env.Get(OriginalVariable); original != "" && name == "spark-submit" {
		candidates = append(candidates, original)
	}
	candidates = append(candidates, onPath(name, env)...)
	if home := env.Get("SPARK_HOME"); home != "" {
		candidates = append(candidates, filepath.Join(home, "bin", name))
	}
	for _, candidate := range candidates {
		if !isExecutable(candidate) || IsSparkfit(candidate) {
			continue
		}
		if path := runnable(candidate); !leadsBack(path, env) {
			return newInstallation(path, env), nil
		}
	}
	if name == "spark2-submit" || name == "spark3-submit" {
		// A script that probes for these names finds sparkfit's link, where it would have gone on to spark-submit.
		return Find("spark-submit", env)
	}
	return Installation{}, fault.New(fault.NoSpark, "no %s other than sparkfit itself on PATH or in SPARK_HOME", name)
}

// onPath gives the places where a shell would look for a command.
func onPath(name string, env Env) []string {
	var paths []string
	for _, dir := range filepath.SplitList(env.Get("PATH")) {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}

// lookPath is exec.LookPath for an environment other than the process's. It gives "" for no match.
func lookPath(name string, env Env) string {
	if strings.Contains(name, "/") {
		return name
	}
	for _, path := range onPath(name, env) {
		if isExecutable(path) {
			return path
		}
	}
	return ""
}

func isExecutable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && unix.Access(path, unix.X_OK) == nil
}

// IsSparkfit reports whether path is this program, a link to it, a copy or another build of it.
func IsSparkfit(path string) bool {
	if self, err := os.Executable(); err == nil && sameFile(self, path) {
		return true
	}
	if !isProgramFile(path) {
		return false
	}
	build, err := buildinfo.ReadFile(path)
	return err == nil && build.Path == mainPackage
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// isProgramFile tells machine code from a script as shells do, by a NUL near the start.
func isProgramFile(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, 64)
	n, _ := file.Read(start)
	return bytes.IndexByte(start[:n], 0) >= 0
}

// runnable follows a link to one of Spark's own scripts, which look for their neighbours without following it.
// Any other link stays, since a vendor's script or a shim may go by the name under which it was called.
func runnable(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if _, err := os.Readlink(path); err == nil {
		if target := resolve(path); exists(filepath.Dir(target), "find-spark-home") {
			return target
		}
	}
	return path
}

func leadsBack(path string, env Env) bool {
	visits := 0
	for _, visited := range filepath.SplitList(env.Get(NestedVariable)) {
		if visited == path {
			visits++
		}
	}
	return visits >= maxVisits
}

func resolve(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}

func exists(elements ...string) bool {
	_, err := os.Stat(filepath.Join(elements...))
	return err == nil
}
