package spark

import (
	"maps"
	"slices"
	"strings"
)

// FormatInjected gives the value of the Injected key: "key=value,key=value" for each size that sparkfit chose.
// An event log keeps it, so a value that differs there was set by the job's code.
func FormatInjected(sizes map[string]string) string {
	if len(sizes) == 0 {
		return "none"
	}
	pairs := make([]string, 0, len(sizes))
	for _, key := range slices.Sorted(maps.Keys(sizes)) {
		pairs = append(pairs, key+"="+sizes[key])
	}
	return strings.Join(pairs, ",")
}

// ParseInjected reverses FormatInjected.
func ParseInjected(value string) map[string]string {
	sizes := map[string]string{}
	for _, pair := range List(value) {
		if key, size, ok := strings.Cut(pair, "="); ok {
			sizes[key] = size
		}
	}
	return sizes
}
