// Package lines reads files of one record a line.
package lines

import (
	"bytes"

	"github.com/suasion/suasion/internal/cli/input"
)

// Each calls use for each line that is not blank, without its line ending or NULs at its ends.
// Numbers start at 1. A line of more than limit bytes arrives cut, but still
// over the limit, so that memory stays bounded and the lines after it are read.
func Each(w *input.Window, limit int, use func(number int, line []byte) error) error {
	for skipPadding(w) {
		number, line := w.Line(), w.PeekLine(0, limit+len("\r\n")+1)
		if !w.DropLine() {
			break
		}
		if len(line) <= limit+len("\r\n") {
			// Files that were joined keep their byte-order marks, and DOS ends a file with Ctrl-Z.
			line = bytes.TrimPrefix(bytes.TrimRight(line, "\r\n\x00\x1a"), []byte("\ufeff"))
		}
		if len(line) > limit || len(bytes.TrimSpace(line)) > 0 {
			// A copy, or a record in flight would hold the window's whole buffer.
			if err := use(number, bytes.Clone(line)); err != nil {
				return err
			}
		}
	}
	return w.Err()
}

// skipPadding drops the NULs that a crashed writer leaves. In a dump of a topic,
// a NUL starts the five bytes that name a JSON record's schema, and they go too.
func skipPadding(w *input.Window) (more bool) {
	const prefix = 5
	if string(w.Peek(1)) == "\x00" {
		if start := w.Peek(prefix + 1); bytes.IndexByte(start, '{') == prefix {
			w.Drop(prefix)
		}
	}
	return w.Skip("\x00")
}
