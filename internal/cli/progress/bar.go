// Package progress shows a person how far a long command has come.
package progress

import (
	"io"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
)

const (
	drawInterval = 100 * time.Millisecond
	// barSteps stands in for the total, which is not known when the bar is made.
	barSteps = 1000
	// barWidth leaves room for the figures within 80 columns.
	barWidth = 20
)

// Bar is one line of a terminal. Any goroutine may use it.
type Bar struct {
	mu    sync.Mutex
	bar   *progressbar.ProgressBar
	drawn bool
}

// NewBar draws nothing until Show is called.
func NewBar(terminal io.Writer) *Bar { return newBar(terminal, barSteps) }

// NewSpinner is a Bar for work whose total will not be known.
func NewSpinner(terminal io.Writer) *Bar { return newBar(terminal, -1) }

func newBar(terminal io.Writer, steps int) *Bar {
	// The library's own estimate would count a resumed job's earlier work as this run's.
	return &Bar{bar: progressbar.NewOptions(steps, progressbar.OptionSetWriter(terminal), progressbar.OptionSetWidth(barWidth),
		progressbar.OptionSetPredictTime(false), progressbar.OptionShowDescriptionAtLineEnd(), progressbar.OptionSetSpinnerChangeInterval(0))}
}

// Show draws the share that is finished, and then the figures.
func (b *Bar) Show(finished, total int64, figures string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if total > 0 {
		// A full bar is never drawn again. A terminal that has gone away must not stop the work.
		_ = b.bar.Set64(min(finished*barSteps/total, barSteps-1))
	}
	b.bar.Describe(figures)
	b.drawn = true
}

// Erase takes the bar away until the next Show.
func (b *Bar) Erase() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.drawn {
		_ = b.bar.Clear()
		b.drawn = false
	}
}

// Follow calls report often enough for a bar, until stop is called.
func Follow(report func()) (stop func()) {
	stopped := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for ticks := time.Tick(drawInterval); ; {
			select {
			case <-ticks:
				report()
			case <-stopped:
				return
			}
		}
	})
	return func() {
		close(stopped)
		drawing.Wait()
	}
}
