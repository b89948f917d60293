package main

import (
	"os"
	"path/filepath"

	"sparkfit/e2e/lab"
)

func passThrough() ([]row, error) {
	dir, err := os.MkdirTemp("", "sparkfit-bench-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	e, err := newEdge(dir, "")
	if err != nil {
		return nil, err
	}
	bare := filepath.Join(dir, "bare")
	if err := lab.Tool("go", "build", "-o", bare, "sparkfit/e2e/bench/bare"); err != nil {
		return nil, err
	}
	args := []string{"--master", "local[2]", "job.jar"}
	times, err := inTurns(900, timeOf(e.env, e.link(), args...), timeOf(e.env, bare, args...))
	if err != nil {
		return nil, err
	}
	return []row{compared("passing a non-YARN command through", "bare Go exec", times, 2)}, nil
}
