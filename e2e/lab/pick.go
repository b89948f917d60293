package lab

import "math/rand/v2"

// Pick gives one of the choices, for the seeded generators of test cases.
func Pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }
