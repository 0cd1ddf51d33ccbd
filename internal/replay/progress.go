package replay

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/suasion/suasion/consumer"
)

const (
	drawInterval = 100 * time.Millisecond
	logInterval  = 10 * time.Second
	// barSteps stands in for the offsets, whose total is not known when the bar is made.
	barSteps = 1000
	// barWidth leaves room for the figures within 80 columns.
	barWidth = 20
)

// Display shows progress, and keeps other output from running into the bar.
type Display struct {
	out io.Writer
	log *zap.Logger

	mu       sync.Mutex
	bar      *progressbar.ProgressBar
	drawn    bool
	pace     pace
	loggedAt time.Time
}

// NewDisplay draws a bar on terminal or, if that is nil, logs the progress now
// and then. Lines that belong with the summary go to out.
func NewDisplay(out, terminal io.Writer, log *zap.Logger) *Display {
	d := &Display{out: out, log: log}
	if terminal != nil {
		// The bar's own estimate would count a resumed job's earlier work as this run's.
		d.bar = progressbar.NewOptions(barSteps, progressbar.OptionSetWriter(terminal), progressbar.OptionSetWidth(barWidth),
			progressbar.OptionSetPredictTime(false), progressbar.OptionShowDescriptionAtLineEnd(), progressbar.OptionClearOnFinish())
		d.log = log.WithOptions(zap.WrapCore(func(core zapcore.Core) zapcore.Core { return erasingCore{core, d} }))
	}
	return d
}

// Log is the logger to use while the display is.
func (d *Display) Log() *zap.Logger { return d.log }

// follow shows the progress until stop is called, which also takes the bar away.
func (d *Display) follow(progress func() consumer.Plan) (stop func()) {
	stopped := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for ticks := time.Tick(drawInterval); ; {
			select {
			case <-ticks:
				d.report(progress())
			case <-stopped:
				return
			}
		}
	})
	return func() {
		close(stopped)
		drawing.Wait()
		d.erase()
	}
}

func (d *Display) report(plan consumer.Plan) {
	finished, total := plan.Offsets()
	if total == 0 {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	now := time.Now()
	left := "unknown"
	if estimate, known := d.pace.timeLeft(now, finished, total); known {
		left = estimate.String()
	}

	switch {
	case d.bar != nil:
		_ = d.bar.Set64(finished * barSteps / total) // a terminal that has gone away must not stop the work
		d.bar.Describe(fmt.Sprintf("%d/%d offsets, time left %s", finished, total, left))
		d.drawn = true
	case d.loggedAt.IsZero():
		d.loggedAt = now
	case now.Sub(d.loggedAt) >= logInterval:
		d.loggedAt = now
		d.log.Info("progress", zap.Int64("finished", finished), zap.Int64("offsets", total), zap.String("time_left", left))
	}
}

// erase takes the bar away until the next report.
func (d *Display) erase() {
	if d.bar == nil {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.drawn {
		_ = d.bar.Clear()
		d.drawn = false
	}
}

func (d *Display) println(line string) error {
	d.erase()
	_, err := fmt.Fprintln(d.out, line)
	return err
}

// erasingCore makes room for each log line.
type erasingCore struct {
	zapcore.Core
	display *Display
}

func (c erasingCore) With(fields []zapcore.Field) zapcore.Core {
	return erasingCore{c.Core.With(fields), c.display}
}

func (c erasingCore) Check(entry zapcore.Entry, checked *zapcore.CheckedEntry) *zapcore.CheckedEntry {
	c.display.erase()
	return c.Core.Check(entry, checked)
}
