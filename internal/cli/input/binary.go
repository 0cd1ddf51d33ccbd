package input

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
)

const sampleBytes = 4096

// signatures start the files that people take for ones that can be read. Some go on with plenty of text.
var signatures = []struct{ start, kind string }{
	{"\xfd7zXZ\x00", "an xz archive: unpack it first"},
	{"BZh91AY&SY", "a bzip2 archive: unpack it first"},
	{"PK\x03\x04", "a zip archive or a workbook: unpack it, or save it as CSV"},
	{"\xd0\xcf\x11\xe0", "a workbook: save it as CSV"},
	{"PAR1\x15", "a Parquet file: export it as JSON Lines or CSV"},
	{"Obj\x01", "an Avro file: export it as JSON Lines"},
	{"%PDF-", "a PDF file"},
}

var errBinary = errors.New("the input is not text: it must be UTF-8, or UTF-16 with a byte-order mark, and may be compressed with gzip or zstd")

// checkText judges the bytes that are at hand, without waiting for more.
func checkText(r *bufio.Reader) error {
	for padded := false; ; padded = true {
		if _, err := r.Peek(1); errors.Is(err, io.EOF) && padded {
			return errBinary
		} else if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		sample, _ := r.Peek(r.Buffered())
		if len(bytes.TrimLeft(sample, "\x00")) > 0 {
			return checkSample(sample)
		}
		_, _ = r.Discard(len(sample))
	}
}

func checkSample(sample []byte) error {
	for _, signature := range signatures {
		if bytes.HasPrefix(sample, []byte(signature.start)) {
			return fmt.Errorf("the input is not text but %s", signature.kind)
		}
	}
	var size, controls, invalid int
	for line := range bytes.Lines(sample) {
		line = bytes.Trim(line, "\x00\r\n") // NULs around a line are padding
		size, invalid = size+len(line), invalid+len(line)-len(bytes.ToValidUTF8(line, nil))
		for _, b := range line {
			if b < ' ' && !strings.ContainsRune("\t\r\f\x1b", rune(b)) {
				controls++
			}
		}
	}
	// One in nine random bytes is a control character. Text in a legacy encoding is invalid too, but has none.
	if controls >= 3 && 16*controls > size || 50*controls > size && 4*invalid > size {
		return errBinary
	}
	return nil
}
