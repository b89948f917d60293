//go:build e2e

// Package find tests that the built sparkfit never takes itself for Spark.
package find

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sparkfit/e2e/lab"
)

// The real program prints the trail of programs that sparkfit became on the way to it.
const program = "#!/bin/sh\necho \"$SPARKFIT_NESTED $*\"\n"

func TestNeverFindsItself(t *testing.T) {
	binary, err := lab.Binary()
	if err != nil {
		t.Fatal(err)
	}
	code, err := os.ReadFile(binary)
	if err != nil {
		t.Fatal(err)
	}
	root := t.TempDir()
	at := func(dir string) string { return filepath.Join(root, dir, "spark-submit") }
	write := func(path, text string) error {
		return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o700))
	}
	err = errors.Join(
		write(at("first"), string(code)), write(at("copy"), string(code)), write(at("rebuilt"), string(code)+"other bytes"),
		os.Mkdir(root+"/link", 0o700), os.Symlink(at("first"), at("link")),
		os.Mkdir(root+"/hard", 0o700), os.Link(at("first"), at("hard")),
		write(at("stub"), "#!/bin/sh\nSPARKFIT_SPARK_SUBMIT=$0.real exec '"+binary+"' submit \"$@\"\n"), write(at("stub")+".real", program),
		write(at("alias"), "#!/bin/sh\nexec '"+binary+"' submit \"$@\"\n"), write(at("real"), program),
	)
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{
		"@/first:@/link:@/hard:@/copy:@/rebuilt:@/real": "@/real/spark-submit --version\n",
		"@/first:@/stub:@/real":                         "@/stub/spark-submit:@/stub/spark-submit.real --version\n",
		"@/first:@/alias:@/real":                        strings.Repeat("@/alias/spark-submit:", 4) + "@/real/spark-submit --version\n",
		"@/first:@/copy":                                "",
	} {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		cmd := exec.CommandContext(ctx, at("first"), "--version")
		cmd.Env = []string{"PATH=" + strings.ReplaceAll(path, "@", root)}
		result, err := lab.Capture(cmd)
		cancel()
		if err != nil || strings.ReplaceAll(result.Stdout, root, "@") != want || (want == "") != (result.Status == 127) {
			t.Errorf("PATH=%s: %v, %s", path, err, result)
		}
	}
}
