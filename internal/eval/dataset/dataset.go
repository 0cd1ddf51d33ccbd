// Package dataset reads published data sets, as their makers ship them, into examples.
package dataset

import (
	"errors"
	"fmt"
	"io/fs"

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
