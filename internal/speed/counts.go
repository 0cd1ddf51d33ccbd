package speed

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/suasion/suasion/pipeline"
)

// counts observes a pipeline's padding and tiers.
type counts struct {
	pipeline.Unobserved

	mu               sync.Mutex
	tokens, computed int
	settled          map[string]map[int]int // by task, then by tier
}

func (c *counts) reset() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tokens, c.computed = 0, 0
	clear(c.settled)
}

func (c *counts) Batch(_, tokens, computed int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.tokens, c.computed = c.tokens+tokens, c.computed+computed
}

func (c *counts) Settled(task string, tier int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.settled[task] == nil {
		c.settled[task] = map[int]int{}
	}
	c.settled[task][tier]++
}

func (c *counts) isEmpty() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.computed == 0
}

func (c *counts) padding() float64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return 1 - float64(c.tokens)/float64(c.computed)
}

// tiers describes, for each task, the share of the texts that ended in each tier.
func (c *counts) tiers() (lines []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, task := range slices.Sorted(maps.Keys(c.settled)) {
		all, shares := 0, []string{}
		for _, texts := range c.settled[task] {
			all += texts
		}
		for _, tier := range slices.Sorted(maps.Keys(c.settled[task])) {
			shares = append(shares, fmt.Sprintf("%.0f%% in tier %d", 100*float64(c.settled[task][tier])/float64(all), tier))
		}
		lines = append(lines, task+": "+strings.Join(shares, ", "))
	}
	return lines
}
