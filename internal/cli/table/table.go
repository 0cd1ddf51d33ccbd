// Package table reads CSV as people and spreadsheets save it.
package table

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/suasion/suasion/internal/cli/input"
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
	_, extension := input.Name(path)
	return extension == ".csv" || extension == ".tsv"
}

// Each calls use for each row that is not empty. A row far over limit bytes has a fault, and is not held in memory.
func Each(w *input.Window, columns Columns, limit int, use func(Row) error) error {
	w.Skip("\x00")
	h, err := findHeader(w.Peek(headerSearchBytes), columns)
	if err != nil {
		return cmp.Or(w.Err(), err)
	}
	w.Drop(h.end)

	rows := splitter{header: h, window: w, limit: limit + headerSearchBytes, buffer: bufio.NewReader(nil)}
	// Files that were joined repeat the byte-order mark and the header.
	for w.Skip("\x00\ufeff") {
		row := Row{Line: w.Line()}
		var cells []string
		if cells, row.Fault = rows.next(); row.Fault == nil {
			if isEmpty(cells) || slices.Equal(cells, h.cells) {
				continue
			}
			row.Cells, row.Fault = h.name(cells)
		}
		if err := use(row); err != nil {
			return err
		}
	}
	return w.Err()
}

func (h header) name(cells []string) (map[string]string, error) {
	named := map[string]string{}
	for i, cell := range cells {
		switch {
		case !utf8.ValidString(cell):
			return nil, errors.New(`the row is not UTF-8: save the file as "CSV UTF-8"`)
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
