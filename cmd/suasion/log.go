package main

import (
	"io"
	"os"
	"time"

	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"golang.org/x/term"
)

// newLogger writes JSON, or plain lines for a person at a terminal. A message
// that comes more than ten times a second is thinned to one in a thousand, unless
// it is an error, which may be the only record of a loss.
func newLogger(to io.Writer, level zapcore.Level) *zap.Logger {
	format := zap.NewProductionEncoderConfig()
	format.EncodeTime, format.EncodeDuration = zapcore.ISO8601TimeEncoder, zapcore.StringDurationEncoder
	encoder := zapcore.NewJSONEncoder(format)
	if isTerminal(to) {
		encoder = zapcore.NewConsoleEncoder(format)
	}
	out := zapcore.Lock(zapcore.AddSync(to))
	lesser := zap.LevelEnablerFunc(func(l zapcore.Level) bool { return l >= level && l < zap.ErrorLevel })
	thinned := zapcore.NewSamplerWithOptions(zapcore.NewCore(encoder, out, lesser), time.Second, 10, 1000)
	return zap.New(zapcore.NewTee(thinned, zapcore.NewCore(encoder, out, max(level, zap.ErrorLevel))))
}

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
