package progress

import (
	"math"
	"time"
)

// paceWindow is long enough to smooth over batches, and short enough to notice
// that a process has joined or left the job.
const paceWindow = 30 * time.Second

// Pace estimates the time left from recent progress.
type Pace struct{ samples []sample }

type sample struct {
	at       time.Time
	finished int64
}

// TimeLeft gives a duration, or "unknown".
func (p *Pace) TimeLeft(now time.Time, finished, total int64) string {
	// The wait before the first progress, such as to join the group, says nothing about the pace.
	if len(p.samples) == 1 && p.samples[0].finished >= finished {
		p.samples = nil
	}
	p.samples = append(p.samples, sample{now, finished})
	for now.Sub(p.samples[0].at) > paceWindow {
		p.samples = p.samples[1:]
	}

	first := p.samples[0]
	if finished <= first.finished {
		return "unknown"
	}
	seconds := now.Sub(first.at).Seconds() * float64(total-finished) / float64(finished-first.finished)
	return (time.Duration(min(math.Ceil(seconds), math.MaxInt32)) * time.Second).String()
}
