package example

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"github.com/suasion/suasion/internal/cli/input"
	"github.com/suasion/suasion/internal/cli/jsonfile"
	"github.com/suasion/suasion/internal/cli/table"
)

const (
	maxLineBytes = 4 << 20
	maxReported  = 20
)

// Read reads a whole file of JSON or, by its name, CSV.
// check may refuse an example for reasons of its own.
// The error names each bad line.
func Read(path string, check func(*Example) error) (examples []*Example, err error) {
	err = each(path, plainLayout, func(e *Example) error {
		if e.IsPartial() {
			return errors.New(`"add" and "remove" are only for import labels --tune`)
		}
		if err := e.prepare(); err != nil {
			return err
		}
		examples = append(examples, e)
		return check(e)
	})
	return examples, err
}

// ReadCorrections is Read for examples that may only add and remove some of a bundle's labels.
func ReadCorrections(path string, labels []string, use func(*Example) error) error {
	return each(path, layout{whole: labels, corrections: true}, func(e *Example) error {
		if err := e.prepare(); err != nil {
			return err
		}
		return use(e)
	})
}

// Copy writes the examples of any file that Read takes as plain JSON Lines, with nothing implied filled in.
// It holds one example at a time, and the error names each bad line.
func Copy(out io.Writer, path string) error {
	buffered := bufio.NewWriter(out)
	encoder := newEncoder(buffered)
	err := each(path, plainLayout, func(e *Example) error {
		_ = encoder.Encode(e) // Flush gives any error
		return e.prepare()
	})
	return errors.Join(err, buffered.Flush())
}

// each goes on after an example that is malformed, or that use refuses.
func each(path string, rows layout, use func(*Example) error) (err error) {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	text, err := input.Open(file)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}

	var faults []error
	var count, bad int
	take := func(line int, e *Example, fault error) {
		if count++; fault == nil {
			fault = use(e)
		}
		if fault == nil {
			return
		}
		if e.Line != line {
			fault = fmt.Errorf("example %d: %w", e.Line, fault)
		}
		if bad++; bad <= maxReported {
			faults = append(faults, fmt.Errorf("%s:%d: %w", path, line, fault))
		}
	}
	if table.IsNamed(path) {
		err = rows.eachRow(input.NewWindow(text), func(e *Example, fault error) { take(e.Line, e, fault) })
	} else {
		err = jsonfile.Each(input.NewWindow(text), maxLineBytes, func(found jsonfile.Record) error {
			e := &Example{Line: found.Number}
			if found.Fault == nil {
				found.Fault = e.parse(found.Value)
			}
			take(found.Line, e, found.Fault)
			return nil
		})
	}
	if bad > maxReported {
		faults = append(faults, fmt.Errorf("and %d more bad lines", bad-maxReported))
	}
	if err != nil {
		faults = append(faults, fmt.Errorf("%s: %w", path, err))
	} else if count == 0 {
		faults = append(faults, fmt.Errorf("%s holds no examples", path))
	}
	return errors.Join(faults...)
}

func (e *Example) parse(line []byte) error {
	switch {
	case len(line) > maxLineBytes:
		return fmt.Errorf("the line is over the limit of %d bytes", maxLineBytes)
	case !utf8.Valid(line):
		return errors.New("the line is not UTF-8: save the file as UTF-8")
	}
	decoder := strictDecoder(line)
	fields := struct {
		*Example
		ID *ID `json:"id"`
	}{e, (*ID)(&e.ID)}
	if err := decoder.Decode(&fields); err != nil {
		return fmt.Errorf("not an example (a JSON object): %w", err)
	}
	if len(bytes.TrimSpace(line[decoder.InputOffset():])) > 0 {
		return errors.New("there is more on the line after its JSON object")
	}
	return nil
}

// ID is a string, or a number kept digit for digit.
type ID string

// UnmarshalJSON takes either.
func (id *ID) UnmarshalJSON(content []byte) error {
	if json.Unmarshal(content, (*string)(id)) != nil && json.Unmarshal(content, (*json.Number)(id)) != nil {
		return errors.New("an id must be a string or a number")
	}
	return nil
}

func newEncoder(out io.Writer) *json.Encoder {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder
}

// Write writes examples to a file, one a line.
func Write(path string, examples []*Example) (err error) {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	buffered := bufio.NewWriter(file)
	encoder := newEncoder(buffered)
	for _, e := range examples {
		if err := encoder.Encode(e); err != nil {
			return err
		}
	}
	return buffered.Flush()
}
