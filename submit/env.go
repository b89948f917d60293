package submit

import (
	"slices"
	"strings"
)

// Env is an environment in the form of os.Environ.
type Env []string

// Lookup gives a variable's value, and whether it is set.
func (e Env) Lookup(name string) (string, bool) {
	for _, pair := range e {
		if key, value, ok := strings.Cut(pair, "="); ok && key == name {
			return value, true
		}
	}
	return "", false
}

// Get gives a variable's value, or "".
func (e Env) Get(name string) string {
	value, _ := e.Lookup(name)
	return value
}

// With gives a copy in which the variable has this value.
func (e Env) With(name, value string) Env { return append(e.Without(name), name+"="+value) }

// Without gives a copy that lacks the variable.
func (e Env) Without(name string) Env {
	return slices.DeleteFunc(slices.Clone(e), func(pair string) bool { return strings.HasPrefix(pair, name+"=") })
}
