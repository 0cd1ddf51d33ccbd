// Package files reads the records of a file, for scoring with no Kafka.
package files

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/suasion/suasion/internal/cli/input"
	"github.com/suasion/suasion/internal/cli/jsonfile"
	"github.com/suasion/suasion/internal/cli/lines"
	"github.com/suasion/suasion/internal/cli/table"
	"github.com/suasion/suasion/pipeline/record"
)

// Format is how a file holds its records.
type Format string

// The formats.
const (
	JSONLines Format = "jsonl"
	CSV       Format = "csv"
	Lines     Format = "lines"
)

// FormatOf gives the format of that name or, with none, the one that path implies.
func FormatOf(name, path string) (Format, error) {
	switch format := Format(name); {
	case format == JSONLines || format == CSV || format == Lines:
		return format, nil
	case name != "":
		return "", fmt.Errorf("--format is %q: it must be jsonl, csv or lines", name)
	case table.IsNamed(path):
		return CSV, nil
	}
	return JSONLines, nil
}

// Reader turns a file into records, whose offsets are their line numbers, or their places in a JSON array.
type Reader struct {
	Format         Format
	MaxRecordBytes int
	// TextFields and OtherFields are the names that a CSV header is matched against.
	TextFields, OtherFields []string
}

// Each calls use for each record, in order.
func (f Reader) Each(r io.Reader, use func(record.Record) error) error {
	text, err := input.Open(r)
	if err != nil {
		return err
	}
	w := input.NewWindow(text)
	switch f.Format {
	case CSV:
		return table.Each(w, table.Columns{Required: f.TextFields, Others: f.OtherFields}, f.MaxRecordBytes, func(row table.Row) error {
			return use(f.recordOf(row))
		})
	case Lines:
		return lines.Each(w, f.MaxRecordBytes, func(number int, line []byte) error { return use(f.recordOfLine(number, line)) })
	default:
		return jsonfile.Each(w, f.MaxRecordBytes, func(found jsonfile.Record) error { return use(recordOfJSON(found)) })
	}
}

func (f Reader) recordOfLine(number int, line []byte) record.Record {
	next := record.Record{Source: record.Source{Offset: int64(number)}, Value: line}
	switch {
	case len(line) > f.MaxRecordBytes:
	case !utf8.Valid(line) || bytes.Count(line, []byte{0}) > len(line)/4: // the second is UTF-16 with no mark
		next.Fault = "the line is not UTF-8: save the file as UTF-8"
	case bytes.ContainsRune(bytes.TrimSpace(line), '\r'):
		next.Fault = "the line holds a bare carriage return, and the first line does not end in one: save the file with one kind of line ending"
	}
	return next
}

func recordOfJSON(found jsonfile.Record) record.Record {
	next := record.Record{Source: record.Source{Offset: int64(found.Number)}, Value: found.Value}
	switch {
	case found.Fault != nil:
		next.Value, next.Fault = []byte{}, found.Fault.Error()
	case found.Value[0] < '\t' && !bytes.HasSuffix(found.Value, []byte("}")): // the pipeline would take it for Avro
		next.Fault = "the line is not text"
	}
	return next
}

// recordOf makes a JSON object of a row. An empty cell is null.
func (f Reader) recordOf(row table.Row) record.Record {
	next := record.Record{Source: record.Source{Offset: int64(row.Line)}, Value: []byte{}}
	if row.Fault != nil {
		next.Fault = row.Fault.Error()
		return next
	}
	fields := make(map[string]any, len(row.Cells))
	for name, cell := range row.Cells {
		switch trimmed := strings.TrimSpace(cell); {
		case trimmed == "":
			fields[name] = nil
		case slices.Contains(f.TextFields, name): // offsets index the cell as it is
			fields[name] = cell
		default:
			fields[name] = trimmed
		}
	}
	var value bytes.Buffer
	encoder := json.NewEncoder(&value)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(fields) // strings and nulls cannot fail
	next.Value = value.Bytes()
	return next
}
