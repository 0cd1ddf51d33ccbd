package kafkatest

import (
	"strings"
	"sync"
	"testing"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
)

// Log is a logger whose JSON lines a test can read and wait for.
type Log struct {
	*zap.Logger
	t     *testing.T
	lines *lines
}

// NewLog returns a log that is printed if the test fails.
func NewLog(t *testing.T) *Log {
	sink := &lines{grew: make(chan struct{})}
	encoder := zapcore.NewJSONEncoder(zap.NewProductionEncoderConfig())
	log := &Log{Logger: zap.New(zapcore.NewCore(encoder, zapcore.AddSync(sink), zap.DebugLevel)), t: t, lines: sink}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log("\n" + log.Text())
		}
	})
	return log
}

// Text is everything logged so far.
func (l *Log) Text() string {
	text, _ := l.lines.snapshot()
	return text
}

// Await returns once the log contains part.
func (l *Log) Await(part string) {
	l.t.Helper()
	for {
		text, grew := l.lines.snapshot()
		if strings.Contains(text, part) {
			return
		}
		Receive(l.t, grew)
	}
}

type lines struct {
	mu   sync.Mutex
	text strings.Builder
	grew chan struct{}
}

func (l *lines) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	close(l.grew)
	l.grew = make(chan struct{})
	return l.text.Write(p)
}

func (l *lines) snapshot() (string, <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String(), l.grew
}
