package producer

import (
	"context"
	"sync"
	"time"

	"go.uber.org/zap"
)

const throttleLogInterval = time.Minute

// throttle keeps the pauses that quotas ask for. A broker answers at once and then
// reads nothing from that connection, so a request sent meanwhile would time out here.
type throttle struct {
	mu       sync.Mutex
	until    map[int32]time.Time
	loggedAt time.Time
}

func (t *throttle) wait(ctx context.Context, broker int32) error {
	t.mu.Lock()
	until := t.until[broker]
	t.mu.Unlock()
	if time.Now().Before(until) {
		select {
		case <-time.After(time.Until(until)):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

func (p *Producer) noteThrottle(broker int32, pause time.Duration) {
	if pause <= 0 {
		return
	}
	p.stats.update(func(s *Stats) { s.Throttled += pause })
	t := &p.throttle
	t.mu.Lock()
	defer t.mu.Unlock()
	t.until[broker] = time.Now().Add(pause)
	if time.Since(t.loggedAt) >= throttleLogInterval {
		t.loggedAt = time.Now()
		p.log.Warn("a quota is slowing the output", zap.Int32("broker", broker), zap.Duration("pause", pause))
	}
}
