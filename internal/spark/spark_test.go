package spark_test

import (
	"strings"
	"testing"

	"sparkfit/internal/fault"
	"sparkfit/internal/spark"
)

func TestSizes(t *testing.T) {
	for text, want := range map[string]spark.MB{"4g": 4096, "4GB": 4096, "4096": 4096, "1535k": 1, "1t": 1 << 20, "2097151b": 1, "4GiB": 4096} {
		if got, err := spark.ParseMB(" " + text + " "); got != want || err != nil {
			t.Errorf("%q: got %d, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "g", "1.5g", "4 g", "-1g", "+1g", "4x", "4gg", "99999999999p", "4g # note"} {
		if got, err := spark.ParseMB(text); err == nil {
			t.Errorf("%q: got %d", text, got)
		}
	}
	if got, _ := spark.ParseBytes("1073741824"); got != 1024 {
		t.Errorf("got %d", got)
	}
}

func FuzzParseMB(f *testing.F) {
	f.Add("12gb")
	f.Fuzz(func(t *testing.T, text string) {
		if size, err := spark.ParseMB(text); err == nil {
			if again, err := spark.ParseMB(size.String()); again != size || err != nil || size < 0 {
				t.Errorf("%q is %d, then %d, %v", text, size, again, err)
			}
		}
	})
}

func TestLargestHeapIsTheLastThatFits(t *testing.T) {
	for _, rule := range []spark.OverheadRule{{Factor: 0.1, Min: 384}, {Factor: 0.1875, Min: 384}, {Fixed: 512}, {Min: 384}} {
		for room := spark.MB(896); room < 70000; room += 7 {
			if heap := rule.LargestHeap(room); heap+rule.For(heap) > room || heap+1+rule.For(heap+1) <= room {
				t.Fatalf("%+v: %d in %d", rule, heap, room)
			}
		}
	}
}

func TestAKeyBeatsItsOldSpellingFromAnyLayer(t *testing.T) {
	conf := spark.NewConf(
		spark.Setting{Key: "spark.yarn.executor.memoryOverhead", Value: "2g", Layer: spark.LayerConf},
		spark.Setting{Key: spark.ExecutorOverhead, Value: "1g", Layer: spark.LayerSiteDefaults})
	if got := conf.Get(spark.ExecutorOverhead); got != "1g" || !conf.Pinned(spark.ExecutorOverhead) {
		t.Errorf("got %s", got)
	}
}

func TestContainersByRelease(t *testing.T) {
	conf := spark.ConfOf(map[string]string{
		spark.ExecutorMemory: "2g", spark.ExecutorOverheadFactor: "0.25", spark.ExecutorMinOverhead: "1g",
		spark.OffHeapEnabled: "true", spark.OffHeapSize: "100m", spark.PySparkMemory: "10",
	})
	for release, want := range map[string]spark.MB{"2.3": 2432, "2.4": 2442, "3.2": 2542, "3.3": 2670, "4.0": 3182} {
		version, _ := spark.ParseVersion(release)
		r, err := spark.Job{Conf: conf, Version: version, Resource: "job.py"}.Request()
		if got := r.Executor.Container(); got != want || err != nil || r.Master.Container() != 896 {
			t.Errorf("%s: got %d and %d, %v", release, got, r.Master.Container(), err)
		}
	}
}

func TestEveryUnreadableValueIsNamed(t *testing.T) {
	_, err := spark.Job{Conf: spark.ConfOf(map[string]string{spark.ExecutorCores: "0", spark.ExecutorMemory: "1.5g", spark.ExecutorOverheadFactor: "NaN"})}.Request()
	if problems := fault.Problems(err); len(problems) != 3 || !strings.Contains(fault.Line(err), `spark.executor.cores: "0"`) {
		t.Errorf("got %q", problems)
	}
}
