package input

import (
	"bytes"

	"golang.org/x/text/transform"
)

// lineEnds turns each CR into an LF if the first line ends in a bare CR. In any other file a bare CR is content.
type lineEnds struct{ decided, bare, afterCR bool }

// longestCRRun bounds the search for the LF of "\r\r\n", which a file converted twice has.
const longestCRRun = 16

func (l *lineEnds) Reset() { *l = lineEnds{} }

func (l *lineEnds) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	if end := bytes.IndexAny(src, "\r\n"); !l.decided && end >= 0 {
		after := bytes.TrimLeft(src[end:], "\r")
		if len(after) == 0 && !atEOF && len(src)-end < longestCRRun {
			n := copy(dst, src[:end])
			return n, n, transform.ErrShortSrc
		}
		l.decided, l.bare = true, len(after) == 0 || after[0] != '\n'
	}
	if !l.bare {
		return transform.Nop.Transform(dst, src, atEOF)
	}
	for _, b := range src {
		switch {
		case written == len(dst):
			return written, read, transform.ErrShortDst
		case b == '\r':
			dst[written], written = '\n', written+1
		case b != '\n' || !l.afterCR:
			dst[written], written = b, written+1
		}
		l.afterCR, read = b == '\r', read+1
	}
	return written, read, nil
}
