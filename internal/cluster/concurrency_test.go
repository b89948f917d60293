package cluster_test

import (
	"testing"

	"sparkfit/internal/cluster"
)

func TestUsualConcurrency(t *testing.T) {
	for name, c := range map[string]struct {
		spans [][2]int64
		want  int
	}{
		"one after another":     {[][2]int64{{0, 10}, {10, 20}, {20, 30}}, 1},
		"ends that overlap":     {[][2]int64{{0, 12}, {10, 22}, {20, 30}}, 1},
		"one chance overlap":    {[][2]int64{{0, 10}, {0, 10}}, 1},
		"three at once":         {[][2]int64{{0, 10}, {1, 11}, {2, 12}, {50, 60}}, 3},
		"a burst in a long day": {[][2]int64{{0, 10}, {0, 10}, {20, 30}, {40, 50}, {60, 70}}, 1},
	} {
		var spans []cluster.Span
		for _, s := range c.spans {
			spans = append(spans, cluster.Span{Start: s[0], End: s[1]})
		}
		if got := cluster.UsualConcurrency(spans); got != c.want {
			t.Errorf("%s: got %d", name, got)
		}
	}
}
