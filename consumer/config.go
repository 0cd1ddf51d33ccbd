package consumer

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/suasion/suasion/config"
)

const (
	// DefaultDrainTimeout applies when Config gives none.
	DefaultDrainTimeout = config.DefaultDrainTimeout
	// MaxDrainTimeout leaves time to commit before a rebalance goes on without this member.
	MaxDrainTimeout = config.MaxDrainTimeout

	// burst is the time's worth of records that a rate limit lets pass at once.
	// With none, every late timer would lower the rate.
	burst = 100 * time.Millisecond
)

// Config says what to read, and as which group. It needs either Topics or a Plan.
type Config struct {
	// Topics are read without end, from the group's offsets, or from the
	// earliest offset wherever the group has committed none.
	Topics []string
	// Plan is read to its end. Run advances it in place, so use it only after
	// Run returns, and Status.Plan meanwhile.
	Plan *Plan
	// Group shares the partitions among its members and keeps their offsets. A
	// Plan may go without one: this process then reads it all and commits nothing.
	Group string
	// InstanceID makes this process a static member: it does not leave the group
	// when it stops, and a restart within the session causes no rebalance.
	InstanceID string
	// Rate limits this process to so many records a second. Zero is no limit.
	Rate float64
	// DrainTimeout is how long the handler has to finish on a stop or a
	// rebalance. A short one repeats more work; a long one delays the group.
	DrainTimeout time.Duration
	// Rack, if set, lets the brokers send fetches to a replica in the same rack.
	Rack string
	// MaxRecordBytes is the largest value that the handler accepts. A record far
	// past it is not read, and arrives with Unread set.
	MaxRecordBytes int
	// Status, if set, is kept current while Run runs.
	Status *Status

	// lease is defaultLease, except in tests.
	lease time.Duration
}

func (c Config) validate() error {
	switch {
	case c.Plan != nil && len(c.Topics) > 0:
		return errors.New("both input topics and a plan were given")
	case c.Plan == nil && len(c.Topics) == 0:
		return errors.New("no input topic was given")
	case c.Plan == nil && c.Group == "":
		return errors.New("no consumer group was given")
	case c.DrainTimeout < 0 || c.DrainTimeout > MaxDrainTimeout:
		return fmt.Errorf("drain timeout %s is not between 0s and %s", c.DrainTimeout, MaxDrainTimeout)
	}
	return nil
}

func (c Config) withDefaults() Config {
	if c.DrainTimeout == 0 {
		c.DrainTimeout = DefaultDrainTimeout
	}
	if c.lease == 0 {
		c.lease = defaultLease
	}
	if c.Status == nil {
		c.Status = new(Status)
	}
	if c.Plan != nil {
		c.Topics = c.Plan.topics()
	}
	c.Topics = slices.Compact(slices.Sorted(slices.Values(c.Topics)))
	return c
}

// readLimit leaves room for a key and headers. By default it is well past MaxRecordBytes,
// so that a record a little too large still gets a whole dead letter.
func (c Config) readLimit() int { return max(8<<20, min(c.MaxRecordBytes, math.MaxInt32)+1<<20) }

// limiter is nil when there is no limit.
func (c Config) limiter() *rate.Limiter {
	if c.Rate <= 0 {
		return nil
	}
	return rate.NewLimiter(rate.Limit(c.Rate), 1+int(min(c.Rate*burst.Seconds(), 1e6)))
}
