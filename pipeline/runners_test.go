package pipeline_test

import (
	"runtime"
	"testing"
	"weak"

	"github.com/suasion/suasion/internal/modeltest"
)

func TestIdleGoroutinesHoldNoRecord(t *testing.T) {
	s := options()
	s.Models = modeltest.Toy()
	p := open(t, s)
	var held []weak.Pointer[byte]
	for range 2 { // the second stream gets the goroutines of the first
		values := make([][]byte, 50)
		for i := range values {
			values[i] = post(harmless)
			held = append(held, weak.Make(&values[i][0]))
		}
		stream(t, p, values...)
	}
	for _, value := range held {
		// A goroutine may not have reached its wait yet.
		for tries := 0; value.Value() != nil; tries++ {
			if runtime.GC(); tries == 100 {
				t.Fatal("a finished record is still in memory")
			}
		}
	}
}
