package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/suasion/suasion/internal/cli/input"
)

// lenientBytes bounds the search for the end of a cell whose inner quotes are not doubled.
const lenientBytes = 64 << 10

// splitter cuts a stream into rows. A quote that would join rows is taken for a stray one, and stays on its line.
type splitter struct {
	header
	window *input.Window
	limit  int
	buffer *bufio.Reader
}

// next takes one row off the window. It has no cells and no fault if an error in reading cut it short.
func (s splitter) next() (cells []string, fault error) {
	line := s.window.PeekLine(0, s.limit+1)
	if len(line) > s.limit {
		s.window.DropLine()
		return nil, errors.New("the row is over the limit of a record's size")
	}
	if bytes.ContainsRune(line, '"') {
		if cells, size := s.quotedRow(line); cells != nil {
			s.window.Drop(size)
			return cells, nil
		}
		if !s.isOftenUnquoted() {
			fault = fmt.Errorf(`the quotes on line %d do not pair up; inside a quoted cell, write a quote as ""`, s.window.Line())
		}
	}
	if !s.window.DropLine() {
		return nil, nil
	}
	return s.split(string(line)), fault
}

// isOftenUnquoted is true of the kinds of file whose writers put no quotes around cells, so that a quote may be text.
func (h header) isOftenUnquoted() bool { return h.delimiter == '\t' || h.delimiter == noDelimiter }

// split takes every quote for text.
func (h header) split(line string) []string {
	cells := strings.Split(strings.TrimRight(line, "\r\n\x00\x1a"), string(h.delimiter))
	for i := 0; h.padded && i < len(cells); i++ {
		cells[i] = strings.TrimLeftFunc(cells[i], unicode.IsSpace)
	}
	return cells
}

// quotedRow reads the row that starts with line as CSV. It gives no cells where that is not believable.
func (s splitter) quotedRow(line []byte) (cells []string, size int) {
	cells, size, err := s.parse(s.window.From(0, s.limit), false)
	fault, malformed := errors.AsType[*csv.ParseError](err)
	switch {
	case err == nil && (size == len(line) || !s.joinsRows(cells, string(s.window.Peek(size)))):
		return cells, size
	case errors.Is(err, s.window.Err()) && err != nil && !s.isRow(string(s.window.PeekLine(len(line), s.limit)), string(line)):
		return []string{}, len(s.window.Peek(s.limit)) // the file is cut short inside the cell
	case !malformed, s.isOftenUnquoted() && fault.Line == 1:
		return nil, 0
	}

	// Quotes inside a cell may not have been doubled. The end mark shows a cell that never closes.
	const endMark = "\n\x00"
	cells, size, err = s.parse(io.MultiReader(s.window.From(0, max(len(line), lenientBytes)), strings.NewReader(endMark)), true)
	if err != nil || strings.HasSuffix(cells[len(cells)-1], endMark) {
		return nil, 0
	}
	row := s.window.Peek(size)
	if len(row) == len(line) && errors.Is(fault, csv.ErrBareQuote) {
		return cells, len(row)
	}
	// Every line but the last lies inside a cell, and the last has only the cells after that one.
	later := slices.Collect(bytes.Lines(row))[1:]
	if len(later) == 0 || len(cells) != len(s.names) || slices.ContainsFunc(later, func(l []byte) bool { return s.isRow(string(l), string(line)) }) {
		return nil, 0
	}
	return cells, len(row)
}

func (s splitter) parse(r io.Reader, lenient bool) (cells []string, size int, err error) {
	s.buffer.Reset(r)
	reader := s.newReader(s.buffer)
	reader.LazyQuotes = lenient
	cells, err = reader.Read()
	return cells, int(reader.InputOffset()), err
}

// isRow reports whether a line could be a row of its own below first.
func (s splitter) isRow(line, first string) bool {
	cells, _, err := s.parse(strings.NewReader(line), false)
	return err == nil && len(cells) == len(s.names) || s.resembles(line, first)
}

// joinsRows reports whether a well-formed row of several lines is really rows between two stray quotes.
func (s splitter) joinsRows(cells []string, row string) bool {
	if len(cells) > len(s.names) && !isEmpty(cells[len(s.names):]) {
		return true
	}
	lines := slices.DeleteFunc(slices.Collect(strings.Lines(row)), func(line string) bool { return strings.TrimSpace(line) == "" })
	alike := 0
	for _, line := range lines[1:] {
		if s.resembles(line, lines[0]) && !s.readsAsProse(line) {
			alike++
		}
	}
	if s.delimiter == '\t' {
		return 2*alike > len(lines)-1
	}
	// Prose holds commas far more often than tabs, so it takes the very next number, or more rows with numbers.
	first := s.key(lines[0], lines[0])
	return 2*alike > len(lines)-1 && (isNext(first, s.key(lines[1], lines[0])) || alike >= 2 && strings.ContainsFunc(first, unicode.IsDigit))
}

// isNext is true of "9" and "10", and of "p07" and "p08".
func isNext(key, next string) bool {
	prefix := strings.TrimRightFunc(key, unicode.IsDigit)
	number, err := strconv.Atoi(key[len(prefix):])
	return err == nil && next == fmt.Sprintf("%s%0*d", prefix, len(key)-len(prefix), number+1)
}

// amount matches the commas of "$10,000".
var amount = regexp.MustCompile(`\b\d{1,3}(,\d{3})+\b`)

// readsAsProse reports whether a line's delimiters are those of amounts, or have a space after them as the header's do not.
func (h header) readsAsProse(line string) bool {
	delimiter := string(h.delimiter)
	if h.delimiter == '\t' || h.padded {
		return false
	}
	return !strings.Contains(strings.ReplaceAll(amount.ReplaceAllString(line, ""), delimiter+" ", ""), delimiter)
}

// resembles reports whether a line has a row's number of cells, and a key of the same sort as first has.
func (h header) resembles(line, first string) bool {
	sort := func(key string) [3]bool {
		return [3]bool{key == "", strings.ContainsFunc(key, unicode.IsDigit), strings.Contains(key, " ")}
	}
	return len(h.names) > 1 && len(h.split(line)) == len(h.names) && len(h.split(first)) >= len(h.names) &&
		(sort(h.key(line, first)) == sort(h.key(first, first)) || h.delimiter == '\t' && len(h.names) > 2)
}

// key is a line's first cell, or its last if the row's first line opens with the quote.
func (h header) key(line, first string) string {
	cells := h.split(line)
	if strings.HasPrefix(first, `"`) {
		return cells[len(cells)-1]
	}
	return cells[0]
}
