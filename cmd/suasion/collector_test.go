package main

import "testing"

func TestAUsersPaceForTheCollectorWins(t *testing.T) {
	t.Cleanup(func() { ballast = nil })
	for _, c := range []struct {
		gogc, limit string
		bytes       int
	}{{"50", "", 0}, {"", "200MiB", 0}, {"", "", ballastBytes}} {
		t.Setenv("GOGC", c.gogc)
		t.Setenv("GOMEMLIMIT", c.limit)
		if paceCollector(); len(ballast) != c.bytes {
			t.Errorf("%+v: the ballast has %d bytes", c, len(ballast))
		}
	}
}
