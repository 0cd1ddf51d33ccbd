// Package lines reads files of one record a line.
package lines

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode gives r as UTF-8, following a byte-order mark if there is one.
func Decode(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Each calls use for each line that is not blank, without its line ending.
// Numbers start at 1. A line of more than limit bytes arrives cut, but still
// over the limit, so that memory stays bounded and the lines after it are read.
func Each(r io.Reader, limit int, use func(number int, line []byte) error) error {
	reader := bufio.NewReaderSize(Decode(r), 64<<10)
	var line []byte
	for number := 1; ; {
		part, err := reader.ReadSlice('\n')
		if len(line) <= limit+len("\r\n") {
			line = append(line, part...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		line = bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r"))
		if len(line) > limit || len(bytes.TrimSpace(line)) > 0 {
			if err := use(number, line); err != nil {
				return err
			}
		}
		if err != nil {
			return nil
		}
		number, line = number+1, nil
	}
}
