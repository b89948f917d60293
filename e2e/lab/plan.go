package lab

import (
	"context"
	"encoding/json"
	"fmt"

	"sparkfit/internal/spark"
	"sparkfit/profiles"
)

// Plan is what `sparkfit plan --json` prints for spark-submit's arguments.
func (s *Site) Plan(ctx context.Context, args ...string) (*profiles.Plan, error) {
	// A manager that shares two cores with its clients can take longer than the default allows.
	result, err := s.Run(ctx, "sparkfit", append([]string{"plan", "--json", "--timeout", "1m", "--"}, args...)...)
	if err != nil {
		return nil, err
	}
	if result.Status != 0 {
		return nil, fmt.Errorf("no plan: %s", result.Stderr)
	}
	plan := new(profiles.Plan)
	return plan, json.Unmarshal([]byte(result.Stdout), plan)
}

// SizeOf is the container that Spark asks for to run a process.
func SizeOf(p spark.Process) Size { return Size{int(p.Container()), p.Cores} }
