package table

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strings"
)

const (
	headerSearchBytes = 64 << 10
	// headerSearchRows leaves room for a title above the header.
	headerSearchRows = 10
	// noDelimiter lets the cells of a one-column file hold commas with no quotes.
	noDelimiter = '\x1f'
)

type header struct {
	// line is the header's own, and end the offset of the row below it.
	line, end int
	delimiter rune
	// padded says that a space follows each delimiter.
	padded       bool
	cells, names []string
}

// findHeader takes the delimiter under which a header comes first, and has the most columns.
func findHeader(start []byte, columns Columns) (best header, err error) {
	for _, delimiter := range []rune{noDelimiter, ',', ';', '\t', '|'} {
		h := findWith(delimiter, start, columns)
		if h.line > 0 && (best.line == 0 || h.line < best.line || h.line == best.line && len(h.names) > len(best.names)) {
			best = h
		}
	}
	if best.line == 0 {
		first, _, _ := bytes.Cut(bytes.TrimSpace(start), []byte("\n"))
		return best, fmt.Errorf("no header with a column %q; the first line is %+.200q", strings.Join(columns.Required, "|"), bytes.TrimSpace(first))
	}
	for i, name := range best.names {
		if slices.Contains(best.names[:i], name) && slices.Contains(slices.Concat(columns.Required, columns.Others), name) {
			return best, fmt.Errorf("line %d: two columns are named %q", best.line, name)
		}
	}
	return best, nil
}

func findWith(delimiter rune, start []byte, columns Columns) header {
	h := header{delimiter: delimiter}
	reader := h.newReader(bytes.NewReader(start))
	reader.LazyQuotes = true
	// Rows above the header are titles if they are narrower than it, or an empty row sets them apart.
	widestAbove, lastLine := 0, 0
	for range headerSearchRows {
		cells, err := reader.Read()
		if err != nil {
			break
		}
		line, _ := reader.FieldPos(0)
		width := len(slices.DeleteFunc(slices.Clone(cells), func(cell string) bool { return strings.TrimSpace(cell) == "" }))
		if width == 0 || line > lastLine+1 {
			widestAbove = 0
		}
		h.cells, h.names = cells, make([]string, len(cells))
		for i, cell := range cells {
			h.names[i] = columns.spell(cell)
		}
		if width > widestAbove && slices.ContainsFunc(h.names, func(name string) bool { return slices.Contains(columns.Required, name) }) {
			h.line, h.end = line, int(reader.InputOffset())
			h.padded = delimiter != '\t' && len(cells) > 1 && !slices.ContainsFunc(cells[1:], func(c string) bool { return !strings.HasPrefix(c, " ") })
			return h
		}
		widestAbove, lastLine = max(widestAbove, width), bytes.Count(start[:reader.InputOffset()], []byte("\n"))
	}
	return header{}
}

func (c Columns) spell(cell string) string {
	loose := strings.NewReplacer(" ", "_", "-", "_", "\u00a0", "_").Replace
	cell = strings.Trim(strings.TrimSpace(cell), `"`)
	for _, known := range slices.Concat(c.Required, c.Others) {
		if strings.EqualFold(loose(cell), loose(known)) {
			return known
		}
	}
	return cell
}

func (h header) newReader(r io.Reader) *csv.Reader {
	reader := csv.NewReader(r)
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = h.delimiter, -1, h.padded
	return reader
}
