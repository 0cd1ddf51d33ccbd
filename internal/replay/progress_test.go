package replay

import (
	"strings"
	"testing"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/suasion/suasion/consumer"
	"github.com/suasion/suasion/internal/cluster"
	"github.com/suasion/suasion/internal/kafkatest"
)

func at(next int64) consumer.Plan {
	return consumer.Plan{Ranges: []consumer.Range{{Partition: cluster.Partition{Topic: "posts"}, Start: 100, Next: next, End: 300}}}
}

// visible gives the lines that a terminal would be left showing.
func visible(output string) []string {
	var lines []string
	for line := range strings.SplitSeq(output, "\n") {
		var shown []rune
		for pass := range strings.SplitSeq(line, "\r") {
			over := []rune(pass)
			shown = append(over, shown[min(len(over), len(shown)):]...)
		}
		lines = append(lines, strings.TrimSpace(string(shown)))
	}
	return lines
}

func TestTheBarShowsTimeLeftAndMakesRoomForOtherLines(t *testing.T) {
	var screen strings.Builder
	log := zap.New(zapcore.NewCore(zapcore.NewConsoleEncoder(zapcore.EncoderConfig{MessageKey: "m"}), zapcore.AddSync(&screen), zap.InfoLevel))
	d := NewDisplay(&screen, &screen, log)

	d.report(at(100))
	d.Log().With(zap.Skip()).Info("a log line")
	d.report(at(150))
	kafkatest.Must(t, d.println("a finding"))
	d.report(at(200))

	lines := visible(screen.String())
	if len(lines) != 3 || lines[0] != "a log line" || lines[1] != "a finding" ||
		!strings.HasPrefix(lines[2], "50%") || !strings.Contains(lines[2], "100/200 offsets, time left") {
		t.Fatalf("the screen shows %q", lines)
	}
	d.report(at(300))
	d.erase()
	if last := visible(screen.String())[2]; last != "" {
		t.Errorf("%q is left", last)
	}
}

func TestWithoutATerminalProgressIsLoggedNowAndThen(t *testing.T) {
	log := kafkatest.NewLog(t)
	d := NewDisplay(nil, nil, log.Logger)
	d.report(at(110))
	d.loggedAt = d.loggedAt.Add(-logInterval)
	d.report(at(120))
	d.loggedAt = d.loggedAt.Add(time.Hour)
	d.report(at(130))

	if text := log.Text(); strings.Count(text, "\n") != 1 || !strings.Contains(text, `"finished":20,"offsets":200,"time_left"`) {
		t.Errorf("the log is %s", text)
	}
}
