package jsonfile

import (
	"strings"

	"github.com/suasion/suasion/internal/cli/input"
)

// dropBroken drops a broken record, whose quotes and brackets cannot be trusted, and reports whether another follows.
// The next record is the first object that comes after a comma, a brace or a line end, and is no part of this one.
// The record is known to be sound for its first sound bytes.
func dropBroken(w *input.Window, sound, limit int) bool {
	for separated, offset := false, 1; ; offset++ {
		if offset > limit {
			w.Drop(offset)
			sound, offset = 0, 0
		}
		held := w.Peek(offset + 1)
		if len(held) <= offset {
			w.Drop(len(held))
			return false
		}
		b := held[offset]
		if b == '{' && separated {
			end := endOfPart(w, offset, sound, limit)
			if end < 0 {
				w.Drop(offset)
				return true
			}
			offset = end - 1
		}
		separated = b == ',' || b == '}' || b == '\n' || separated && strings.ContainsRune(space, rune(b))
	}
}

// endOfPart gives an offset to search on from if the brace at start is part of the broken record, and otherwise -1.
func endOfPart(w *input.Window, start, sound, limit int) int {
	if next, _ := tokenAt(w, start+1); next != '"' {
		return start + 1 // it is text in a string, where a quote would have a backslash before it
	}
	// An inner list closes with more of the record after it. The file's own array does not.
	for offset := start; offset-start < limit; {
		_, end, err := valueAt(w, offset, limit)
		if err != nil {
			break
		} else if end < sound {
			return end
		}
		var separator byte
		if separator, offset = tokenAt(w, end); separator == ']' {
			if next, _ := tokenAt(w, offset); next == ',' || next == '}' || next == ']' {
				return offset
			}
		}
		if separator != ',' {
			break
		}
	}
	return -1
}

// tokenAt gives the first byte from offset on that is not white space, or 0, and the offset after it.
func tokenAt(w *input.Window, offset int) (token byte, end int) {
	for end = offset + 1; end < offset+sniffBytes && len(w.Peek(end)) == end; end++ {
		if b := w.Peek(end)[end-1]; !strings.ContainsRune(space, rune(b)) {
			return b, end
		}
	}
	return 0, offset
}
