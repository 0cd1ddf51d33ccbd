// Package input turns a user's file into a stream of UTF-8 text.
package input

import (
	"bufio"
	"io"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Open decompresses and decodes r, and refuses what is not text. Lines end in LF or CRLF.
// It waits for no more than the first few bytes, so r may be a live stream.
func Open(r io.Reader) (io.Reader, error) {
	plain, err := decompress(bufio.NewReader(r))
	if err != nil {
		return nil, err
	}
	decoded := bufio.NewReaderSize(transform.NewReader(plain, unicode.BOMOverride(transform.Nop)), sampleBytes)
	if err := checkText(decoded); err != nil {
		return nil, err
	}
	return transform.NewReader(decoded, new(lineEnds)), nil
}

// Name splits a file's name, less any .gz or .zst, into its stem and its extension in lower case.
func Name(path string) (stem, extension string) {
	name := filepath.Base(path)
	switch last := filepath.Ext(name); strings.ToLower(last) {
	case ".gz", ".zst", ".zstd":
		name = strings.TrimSuffix(name, last)
	}
	extension = filepath.Ext(name)
	return strings.TrimSuffix(name, extension), strings.ToLower(extension)
}
