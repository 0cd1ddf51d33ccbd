package replay

import (
	"fmt"
	"io"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/suasion/suasion/consumer"
	"github.com/suasion/suasion/internal/cli/progress"
)

const logInterval = 10 * time.Second

// Display shows progress, and keeps other output from running into the bar.
type Display struct {
	out io.Writer
	log *zap.Logger

	bar      *progress.Bar
	pace     progress.Pace
	loggedAt time.Time
}

// NewDisplay draws a bar on terminal or, if that is nil, logs the progress now
// and then. Lines that belong with the summary go to out.
func NewDisplay(out, terminal io.Writer, log *zap.Logger) *Display {
	d := &Display{out: out, log: log}
	if terminal != nil {
		d.bar = progress.NewBar(terminal)
		d.log = log.WithOptions(zap.WrapCore(func(core zapcore.Core) zapcore.Core { return erasingCore{core, d} }))
	}
	return d
}

// Log is the logger to use while the display is.
func (d *Display) Log() *zap.Logger { return d.log }

// follow shows the progress until stop is called, which also takes the bar away.
func (d *Display) follow(plan func() consumer.Plan) (stop func()) {
	stopReports := progress.Follow(func() { d.report(plan()) })
	return func() {
		stopReports()
		d.erase()
	}
}

func (d *Display) report(plan consumer.Plan) {
	finished, total := plan.Offsets()
	if total == 0 {
		return
	}
	now := time.Now()
	left := d.pace.TimeLeft(now, finished, total)
	switch {
	case d.bar != nil:
		d.bar.Show(finished, total, fmt.Sprintf("%d/%d offsets, time left %s", finished, total, left))
	case d.loggedAt.IsZero():
		d.loggedAt = now
	case now.Sub(d.loggedAt) >= logInterval:
		d.loggedAt = now
		d.log.Info("progress", zap.Int64("finished", finished), zap.Int64("offsets", total), zap.String("time_left", left))
	}
}

// erase takes the bar away until the next report.
func (d *Display) erase() {
	if d.bar != nil {
		d.bar.Erase()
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
