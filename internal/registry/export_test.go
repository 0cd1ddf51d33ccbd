package registry

import "time"

// SetClock replaces the clock by which a missing schema is forgotten.
func (r *Registry) SetClock(now func() time.Time) { r.now = now }
