package main

import (
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"

	"github.com/suasion/suasion/internal/cli/progress"
)

// scoring is the input of `score`, with counts of how far it has come.
type scoring struct {
	input                            io.Reader
	bytesRead, recordsRead, finished atomic.Int64
}

func (s *scoring) Read(p []byte) (int, error) {
	n, err := s.input.Read(p)
	s.bytesRead.Add(int64(n))
	return n, err
}

// follow shows the progress until stop is called.
func (s *scoring) follow(terminal io.Writer) (stop func()) {
	size, bar := sizeOf(s.input), progress.NewSpinner(terminal)
	if size > 0 {
		bar = progress.NewBar(terminal)
	}
	var pace progress.Pace
	stopDrawing := progress.Follow(func() {
		finished := s.finished.Load()
		// Reading runs ahead of scoring, by the whole of a small file.
		bytesFinished := int64(float64(s.bytesRead.Load()) * float64(finished) / float64(max(1, s.recordsRead.Load())))
		figures := fmt.Sprintf("%d records", finished)
		if size > 0 {
			figures += ", time left " + pace.TimeLeft(time.Now(), min(bytesFinished, size), size)
		}
		bar.Show(bytesFinished, size, figures)
	})
	return func() {
		stopDrawing()
		bar.Erase()
	}
}

// sizeOf is 0 for a pipe.
func sizeOf(input io.Reader) int64 {
	if file, ok := input.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return info.Size()
		}
	}
	return 0
}
