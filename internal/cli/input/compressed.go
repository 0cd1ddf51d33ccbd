package input

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"

	"github.com/klauspost/compress/zstd"
)

const (
	// maxZstdWindow is that of Reddit's dumps, and the most that the zstd program writes.
	maxZstdWindow = 2 << 30
	// From this window on, the collector must not wait for as much garbage as there is live memory.
	largeZstdWindow, largeWindowGCPercent = 128 << 20, 10
)

// decompress goes by the first bytes, since standard input has no name.
func decompress(r *bufio.Reader) (io.Reader, error) {
	start, err := r.Peek(4)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case bytes.HasPrefix(start, []byte("\x1f\x8b")):
		members, err := gzip.NewReader(r)
		return &archive{"gzip", members, explain("gzip", err)}, nil
	case isZstd(start):
		var header zstd.Header
		start, _ = r.Peek(zstd.HeaderMaxSize)
		if os.Getenv("GOGC") == "" && header.Decode(start) == nil && (header.WindowSize >= largeZstdWindow || header.SingleSegment && header.FrameContentSize >= largeZstdWindow) {
			debug.SetGCPercent(largeWindowGCPercent)
		}
		// With a concurrency of 1 it starts no goroutine, and so needs no closing.
		frames, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxZstdWindow))
		return &archive{kind: "zstd", content: frames}, err
	}
	return r, nil
}

// isZstd knows the skippable frame too, with which pzstd starts.
func isZstd(start []byte) bool {
	return string(start) == "\x28\xb5\x2f\xfd" || len(start) == 4 && start[0]&0xf0 == 0x50 && string(start[1:]) == "\x2a\x4d\x18"
}

// archive says what is wrong with a compressed file, once all before the fault has been read.
type archive struct {
	kind    string
	content io.Reader
	err     error
}

func (a *archive) Read(p []byte) (n int, err error) {
	if a.err == nil {
		n, err = a.content.Read(p)
		a.err = explain(a.kind, err)
	}
	return n, a.err
}

func explain(kind string, err error) error {
	switch {
	case err == nil, errors.Is(err, io.EOF):
		return err
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("the %s file is cut short, so only what came before the cut was read", kind)
	}
	return fmt.Errorf("the %s file is damaged, so it was not read to its end: %w", kind, err)
}
