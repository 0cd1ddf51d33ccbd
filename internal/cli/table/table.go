// Package table reads CSV as people and spreadsheets save it.
package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/suasion/suasion/internal/cli/lines"
)

// Row is one row below the header.
type Row struct {
	Line int
	// Cells is by column name. A short row lacks the last ones.
	Cells map[string]string
	// Fault says why the row could not be read. The rows after it still are.
	Fault error
}

// Columns are the names that a caller knows. A header that differs from one
// in letter case, padding, or spaces for underscores takes its spelling.
type Columns struct {
	// The header is the first row that has one of Required.
	Required, Others []string
}

// IsNamed reports whether a file's name says that it is a table.
func IsNamed(path string) bool {
	return slices.Contains([]string{".csv", ".tsv"}, strings.ToLower(filepath.Ext(path)))
}

// Each calls use for each row that is not empty. A row of more than limit bytes ends the reading.
func Each(r io.Reader, columns Columns, limit int, use func(Row) error) error {
	input := bufio.NewReaderSize(lines.Decode(r), headerSearchBytes)
	start, err := input.Peek(headerSearchBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	h, err := findHeader(start, columns)
	if err != nil {
		return err
	}

	source := &recorder{input: input, limit: limit + 2*headerSearchBytes}
	reader := h.newReader(source)
	for lastLine := 0; ; {
		cells, err := reader.Read()
		raw := source.take(reader.InputOffset())
		var row Row
		switch fault, malformed := errors.AsType[*csv.ParseError](err); {
		case errors.Is(err, io.EOF):
			return nil
		case source.overflowed:
			return fmt.Errorf("the row after line %d is over the limit of %d bytes; is a quote left open?", lastLine, limit)
		case malformed:
			row.Line = fault.StartLine
			cells, row.Fault = h.readLeniently(raw, fault)
		case err != nil:
			return err
		default:
			row.Line, _ = reader.FieldPos(0)
		}
		lastLine += bytes.Count(raw, []byte("\n"))
		if row.Line <= h.line || row.Fault == nil && (isEmpty(cells) || slices.Equal(cells, h.cells)) {
			continue
		}
		if row.Fault == nil {
			row.Cells, row.Fault = h.name(cells)
		}
		if err := use(row); err != nil {
			return err
		}
	}
}

// readLeniently accepts quotes that can mean only themselves: inside an unquoted
// cell, or anywhere on one line of a kind of file that is often written with no quoting.
func (h header) readLeniently(raw []byte, fault *csv.ParseError) ([]string, error) {
	if (h.delimiter == '\t' || h.delimiter == noDelimiter) && fault.StartLine == fault.Line {
		return strings.Split(strings.Trim(string(raw), "\r\n"), string(h.delimiter)), nil
	}
	if errors.Is(fault, csv.ErrBareQuote) {
		reader := h.newReader(io.MultiReader(bytes.NewReader(raw), strings.NewReader("\nnext row")))
		reader.LazyQuotes = true
		if rows, err := reader.ReadAll(); err == nil && len(rows) == 2 {
			return rows[0], nil
		}
	}
	return nil, fmt.Errorf(`the quotes on lines %d to %d do not pair up; inside a quoted cell, write a quote as ""`, fault.StartLine, fault.Line)
}

func (h header) name(cells []string) (map[string]string, error) {
	named := map[string]string{}
	for i, cell := range cells {
		switch {
		case !utf8.ValidString(cell):
			return nil, errors.New(`the row is not UTF-8: save the file as "CSV UTF-8"`)
		case h.delimiter == '\t' && strings.Contains(cell, "\n") && strings.Contains(cell, "\t"):
			return nil, errors.New(`a quoted cell holds a line break and a tab, so a stray quote may have joined rows: write a quote as "" in a quoted cell`)
		case i >= len(h.names) && !isEmpty(cells[i:]):
			return nil, fmt.Errorf("the row has %d cells and the header %d: put quotes around a cell that holds %q", len(cells), len(h.names), h.delimiter)
		case i >= len(h.names):
			return named, nil
		}
		named[h.names[i]] = cell
	}
	return named, nil
}

func isEmpty(cells []string) bool { return strings.TrimSpace(strings.Join(cells, "")) == "" }

// recorder keeps the bytes of the row being read, and bounds them.
type recorder struct {
	input      io.Reader
	limit      int
	held       []byte
	offset     int64
	overflowed bool
}

func (r *recorder) Read(p []byte) (int, error) {
	if r.overflowed = len(r.held) > r.limit; r.overflowed {
		return 0, io.ErrShortBuffer
	}
	n, err := r.input.Read(p)
	r.held = append(r.held, p[:n]...)
	return n, err
}

func (r *recorder) take(upTo int64) []byte {
	taken := r.held[:upTo-r.offset]
	r.held, r.offset = r.held[len(taken):], upTo
	return taken
}
