package consumer

import "time"

// WithLease spares a test the wait for a whole session.
func (c Config) WithLease(lease time.Duration) Config {
	c.lease = lease
	return c
}
