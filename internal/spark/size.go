// Package spark models Spark's settings and the containers that they make it ask YARN for.
package spark

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// MB is an amount of memory in mebibytes, the unit of both Spark and YARN.
type MB int64

// GB is one gibibyte.
const GB MB = 1024

const bytesPerMB = 1 << 20

// FromBytes rounds a byte count up to whole mebibytes.
func FromBytes(bytes int64) MB { return MB(bytes/bytesPerMB) + MB(min(1, bytes%bytesPerMB)) }

// Bytes gives the size in bytes.
func (m MB) Bytes() int64 { return int64(m) * bytesPerMB }

// String gives the one spelling that every Spark setting reads alike.
func (m MB) String() string { return strconv.FormatInt(int64(m), 10) + "m" }

// Human gives the size for a reader: "896 MB", "19 GB", "3.4 GB".
func (m MB) Human() string {
	if m < GB {
		return fmt.Sprintf("%d MB", m)
	}
	return strconv.FormatFloat(math.Round(float64(m)/float64(GB)*10)/10, 'f', -1, 64) + " GB"
}

// RoundUp gives the least multiple of step that is at least m.
func (m MB) RoundUp(step MB) MB { return (m + step - 1) / step * step }

// RoundDown gives the greatest multiple of step that is at most m.
func (m MB) RoundDown(step MB) MB { return m / step * step }

// ParseMB reads a Spark size in which a bare number means mebibytes.
func ParseMB(text string) (MB, error) { return parseSize(text, 20) }

// ParseBytes reads a Spark size in which a bare number means bytes, as spark.memory.offHeap.size is.
func ParseBytes(text string) (MB, error) { return parseSize(text, 0) }

func parseSize(text string, bareShift int) (MB, error) {
	lower := strings.ToLower(strings.TrimSpace(text))
	unit := strings.TrimLeft(lower, "0123456789")
	number, err := strconv.ParseInt(strings.TrimSuffix(lower, unit), 10, 64)
	shift, known := unitShift(unit, bareShift)
	if err != nil || !known || number > math.MaxInt64>>shift {
		return 0, fmt.Errorf("%q is not a size: write a whole number and a unit, such as 512m or 4g", text)
	}
	return MB(number << shift / bytesPerMB), nil
}

func unitShift(unit string, bareShift int) (int, bool) {
	switch unit {
	case "":
		return bareShift, true
	case "b":
		return 0, true
	}
	power := strings.IndexByte("kmgtp", unit[0]) + 1
	suffix := unit[1:]
	return 10 * power, power > 0 && (suffix == "" || suffix == "b" || suffix == "i" || suffix == "ib")
}

// Count gives a number with its noun: "1 core", "5 cores".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}
