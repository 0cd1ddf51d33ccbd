package input

import (
	"bytes"
	"errors"
	"io"
	"slices"
)

const readBytes = 4096

// ErrOverLimit ends a reader of Window.From that has given all that it may.
var ErrOverLimit = errors.New("over the limit")

// Window holds the unread start of a stream, so that a record that proves to be
// broken can be read again in another way. Offsets count from that start.
type Window struct {
	source  io.Reader
	held    []byte
	dropped int // line ends
	err     error
}

// NewWindow reads r only as far as it is asked to look.
func NewWindow(r io.Reader) *Window { return &Window{source: r} }

// Line is the number, from 1, of the line that the window starts in.
func (w *Window) Line() int { return w.dropped + 1 }

// Err is the error that ended the stream early, if the window has reached it.
func (w *Window) Err() error {
	if errors.Is(w.err, io.EOF) {
		return nil
	}
	return w.err
}

// Peek gives the first n bytes, or fewer at the end of the stream. They are never overwritten.
func (w *Window) Peek(n int) []byte {
	for len(w.held) < n && w.err == nil {
		if len(w.held) == cap(w.held) {
			w.held = slices.Grow(w.held, max(len(w.held), 16*readBytes))
		}
		var read int
		read, w.err = w.source.Read(w.held[len(w.held):min(cap(w.held), len(w.held)+readBytes)])
		w.held = w.held[:len(w.held)+read]
	}
	n = min(n, len(w.held))
	return w.held[:n:n]
}

// after gives what is at hand from offset on. It is empty only at the end of the stream.
func (w *Window) after(offset int) []byte {
	w.Peek(offset + 1)
	return w.held[min(offset, len(w.held)):]
}

// Drop moves the start on by n bytes, which must have been looked at.
func (w *Window) Drop(n int) {
	w.dropped += bytes.Count(w.held[:n], []byte("\n"))
	w.held = w.held[n:]
}

// Skip drops the leading characters that are in cutset, and reports whether anything follows.
func (w *Window) Skip(cutset string) bool {
	for len(w.after(0)) > 0 {
		if w.Drop(len(w.held) - len(bytes.TrimLeft(w.held, cutset))); len(w.held) > 0 {
			return true
		}
	}
	return false
}

// PeekLine gives the line at offset with its ending, or else its first limit bytes.
func (w *Window) PeekLine(offset, limit int) []byte {
	end := offset
	for found := false; !found && end-offset < limit && len(w.after(end)) > 0; {
		var content []byte
		if content, _, found = bytes.Cut(w.held[end:], []byte("\n")); found {
			end++
		}
		end += len(content)
	}
	return w.Peek(min(end, offset+limit))[offset:]
}

// DropLine drops the first line, however long, and reports whether it is whole: an error did not cut it short.
func (w *Window) DropLine() (whole bool) {
	for len(w.after(0)) > 0 {
		if end := bytes.IndexByte(w.held, '\n'); end >= 0 {
			w.Drop(end + 1)
			return true
		}
		w.Drop(len(w.held))
	}
	return w.Err() == nil
}

// From reads up to limit bytes from offset on, and drops none.
func (w *Window) From(offset, limit int) io.Reader { return &view{w, offset, offset + limit} }

type view struct {
	window      *Window
	offset, end int
}

func (v *view) Read(p []byte) (int, error) {
	rest := v.window.after(v.offset)
	switch {
	case len(rest) == 0:
		return 0, v.window.err
	case v.offset == v.end:
		return 0, ErrOverLimit
	}
	n := copy(p, rest[:min(len(rest), v.end-v.offset)])
	v.offset += n
	return n, nil
}
