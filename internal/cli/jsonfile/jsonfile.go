// Package jsonfile reads the records of a JSON file as a stream: one a line, or the elements of an array.
package jsonfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/suasion/suasion/internal/cli/input"
	"github.com/suasion/suasion/internal/cli/lines"
)

// Record is one record's JSON.
type Record struct {
	// Number is its line in JSON Lines, and otherwise its place among the records, from 1.
	Number int
	Line   int
	// Value has not been checked if it is a line. One over the limit arrives cut, but still over it.
	Value []byte
	// Fault says why there is no Value. The records after it are still read.
	Fault error
}

const (
	space = " \t\r\n"
	// sniffBytes is how far to look for the start of the first record.
	sniffBytes = 4096
)

// spreadOut matches the start of an array of records, or of an object with its fields on lines of their own.
// It does not match a log line such as "[INFO] ready" above JSON Lines.
var spreadOut = regexp.MustCompile(`^(\[\s*($|[{\]]|[^\]]*,\s*\{)|\{\s*\n$)`)

// Each calls use for each record, in order.
func Each(w *input.Window, limit int, use func(Record) error) error {
	if spreadOut.Match(firstLine(w)) {
		return eachElement(w, limit, use)
	}
	return lines.Each(w, limit, func(number int, line []byte) error {
		return use(Record{Number: number, Line: number, Value: line})
	})
}

func firstLine(w *input.Window) []byte {
	for offset := 0; offset < sniffBytes; {
		line := w.PeekLine(offset, sniffBytes)
		if content := bytes.TrimLeft(line, space+"\x00"); len(content) > 0 || len(line) == 0 {
			return content
		}
		offset += len(line)
	}
	return nil
}

// eachElement also reads what follows an array, such as the next page of an export.
func eachElement(w *input.Window, limit int, use func(Record) error) error {
	inArray := false
	for number := 1; w.Skip(space + ",\x00\x1a\ufeff"); {
		if first := w.Peek(1)[0]; first == '[' && !inArray || first == ']' {
			inArray = first == '['
			w.Drop(1)
			continue
		}
		next := Record{Number: number, Line: w.Line()}
		value, end, err := valueAt(w, 0, limit+1)
		_, malformed := errors.AsType[*json.SyntaxError](err)
		switch {
		case err == nil:
			next.Value = value
			w.Drop(end)
		case errors.Is(err, input.ErrOverLimit):
			next.Value = w.Peek(limit + 1)
		case malformed:
			next.Fault = fmt.Errorf("the record is not valid JSON (at line %d)", w.Line()+bytes.Count(w.Peek(end-1), []byte("\n")))
		case errors.Is(err, io.ErrUnexpectedEOF):
			next.Fault = errors.New("the record is not closed when the file ends")
		default:
			return err
		}
		if err != nil && !dropBroken(w, end, limit) {
			inArray = false // the closing bracket has gone with it
		}
		if err := use(next); err != nil {
			return err
		}
		number++
	}
	if inArray && w.Err() == nil {
		return errors.New("the JSON array is cut short, so only what came before the cut was read")
	}
	return w.Err()
}

// valueAt gives the value at an offset, and the offset of its end or of its syntax error.
func valueAt(w *input.Window, offset, limit int) (value json.RawMessage, end int, err error) {
	decoder := json.NewDecoder(w.From(offset, limit))
	err = decoder.Decode(&value)
	if fault, malformed := errors.AsType[*json.SyntaxError](err); malformed {
		return nil, offset + int(fault.Offset), err
	}
	return value, offset + int(decoder.InputOffset()), err
}
