package httpapi

import (
	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/semaphore"
)

const (
	// leastSharedBytes is what all requests may hold together, unless the limits on one request call for more.
	leastSharedBytes = 32 << 20
	// ownBytes of each request are not charged, so that large requests never shut out short posts.
	// The limit on connections bounds their sum.
	ownBytes = 16 << 10
	// bytesPerRecord stands for a record's answer, which can be far longer than the record.
	bytesPerRecord = 2 << 10
)

// room bounds the requests in progress, by their number and by their bytes. Nothing waits for it.
type room struct {
	places, bytes *semaphore.Weighted
	inProgress    prometheus.Gauge
}

func newRoom(s *Server) *room {
	largest := int64(s.MaxBodyBytes) + int64(s.MaxArrayLength)*bytesPerRecord
	return &room{semaphore.NewWeighted(int64(s.MaxRequests)), semaphore.NewWeighted(max(leastSharedBytes, 2*largest)), s.Requests.InProgress}
}

// claim is what one request holds of the room.
type claim struct {
	room    *room
	bytes   int64
	entered bool
}

func (r *room) newClaim() *claim { return &claim{room: r} }

func charged(bytes int64) int64 { return max(0, bytes-ownBytes) }

func (c *claim) take(bytes int) bool {
	total := c.bytes + int64(bytes)
	if !c.room.bytes.TryAcquire(charged(total) - charged(c.bytes)) {
		return false
	}
	c.bytes = total
	return true
}

func (c *claim) enter(records int) bool {
	if c.entered = c.take(records*bytesPerRecord) && c.room.places.TryAcquire(1); c.entered {
		c.room.inProgress.Inc()
	}
	return c.entered
}

// release may be called again.
func (c *claim) release() {
	c.room.bytes.Release(charged(c.bytes))
	if c.entered {
		c.room.places.Release(1)
		c.room.inProgress.Dec()
	}
	c.bytes, c.entered = 0, false
}
