package lab

import "testing"

// StartFor starts a cluster that stops when the test ends.
func StartFor(t testing.TB, properties string) *Cluster {
	t.Helper()
	c, err := Start(properties)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Stop)
	return c
}

// SiteFor is NewSite for a test.
func (c *Cluster) SiteFor(t testing.TB, options SiteOptions) *Site {
	t.Helper()
	site, err := c.NewSite(options)
	if err != nil {
		t.Fatal(err)
	}
	return site
}

// Succeed runs a command that must end with status 0.
func (s *Site) Succeed(t testing.TB, name string, args ...string) Result {
	t.Helper()
	result, err := s.Run(t.Context(), name, args...)
	if err != nil || result.Status != 0 {
		t.Fatalf("%s %q: %v\n%s", name, args, err, result)
	}
	return result
}
