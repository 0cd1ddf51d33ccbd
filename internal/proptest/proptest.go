// Package proptest runs property tests with a fixed seed, so that a test that
// passes once passes always. Pass -rapid.seed=N to explore other cases.
package proptest

import (
	"flag"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

const (
	seedFlag  = "rapid.seed"
	fixedSeed = "20210801"
)

// rapid takes its seed from a flag alone, and reads zero as "pick one at random".
var fixSeed = sync.OnceValue(func() error {
	if flag.Lookup(seedFlag).Value.String() != "0" {
		return nil
	}
	return flag.Set(seedFlag, fixedSeed)
})

// Check is rapid.Check with a fixed seed, unless -rapid.seed gives another.
func Check(t *testing.T, prop func(*rapid.T)) {
	t.Helper()
	if err := fixSeed(); err != nil {
		t.Fatalf("fixing the seed: %v", err)
	}
	rapid.Check(t, prop)
}
