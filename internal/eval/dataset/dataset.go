// Package dataset reads published data sets, as their makers ship them, into examples.
package dataset

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/suasion/suasion/internal/cli/input"
	"github.com/suasion/suasion/internal/cli/lines"
	"github.com/suasion/suasion/internal/eval/example"
)

// Splits holds examples by the name of the file that they belong in, such as "memes.train".
type Splits map[string][]*example.Example

// Readers holds the reader of each data set by its name.
var Readers = map[string]func(fs.FS) (Splits, error){
	"semeval2021":  readMemes,
	"ptc":          readPTC,
	"claire":       readClaire,
	"feedback2021": readFeedback,
}

// eachSplit calls read for train, dev and test, skipping a split whose file,
// named by locate, is not there. At least one must be.
func eachSplit(dir fs.FS, locate func(split string) string, read func(split, file string) error) error {
	found := false
	for _, split := range []string{"train", "dev", "test"} {
		file := locate(split)
		if _, err := fs.Stat(dir, file); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		found = true
		if err := read(split, file); err != nil {
			return err
		}
	}
	if !found {
		return fmt.Errorf("there is no %s: give the folder that holds it, with any archive unpacked", locate("train"))
	}
	return nil
}

func readText(dir fs.FS, name string) (_ string, err error) {
	file, err := dir.Open(name)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	text, err := input.Open(file)
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	content, err := io.ReadAll(text)
	return string(content), err
}

// eachRow splits lines on tabs, with no quoting: these files hold lone quotation marks.
func eachRow(dir fs.FS, name string, columns int, use func(fields []string) error) error {
	content, err := readText(dir, name)
	if err != nil {
		return err
	}
	return lines.Each(input.NewWindow(strings.NewReader(content)), len(content), func(number int, line []byte) error {
		fields := strings.Split(string(line), "\t")
		if len(fields) != columns {
			return fmt.Errorf("%s:%d: expected %d tab-separated fields, found %d", name, number, columns, len(fields))
		}
		for i := range fields {
			fields[i] = strings.TrimSpace(fields[i])
		}
		if err := use(fields); err != nil {
			return fmt.Errorf("%s:%d: %w", name, number, err)
		}
		return nil
	})
}
