package dataset

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/suasion/suasion/internal/cli/input"
	"github.com/suasion/suasion/internal/cli/lines"
)

// readText gives a CRLF as an LF. The sets are published with LFs, which their offsets count, and git on Windows converts them.
func readText(dir fs.FS, name string) (_ string, err error) {
	file, err := dir.Open(name)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	var content []byte
	text, err := input.Open(file)
	if err == nil {
		content, err = io.ReadAll(text)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	} else if len(content) == 0 {
		return "", fmt.Errorf("%s is empty", name)
	}
	return strings.ReplaceAll(string(content), "\r\n", "\n"), nil
}

// eachRow splits lines on tabs, whatever the quotes: these files hold lone quotation marks.
// A row has at least that many fields, and as many as the first.
func eachRow(dir fs.FS, name string, columns int, use func(fields []string) error) error {
	content, err := readText(dir, name)
	if err != nil {
		return err
	}
	width := 0
	return lines.Each(input.NewWindow(strings.NewReader(content)), len(content), func(number int, line []byte) error {
		fields := splitRow(string(line))
		if width == 0 {
			width = max(columns, len(fields))
		}
		if len(fields) < columns || len(fields) > width && strings.Join(fields[width:], "") != "" {
			return fmt.Errorf("%s:%d: expected %d tab-separated fields, found %d", name, number, width, len(fields))
		}
		if err := use(fields); err != nil {
			return fmt.Errorf("%s:%d: %w", name, number, err)
		}
		return nil
	})
}

var quotedField = regexp.MustCompile(`^"([^"]|"")*"$`)

// splitRow takes off quotes only where a spreadsheet has plainly added them: to every field, or with doubled ones inside.
func splitRow(line string) []string {
	fields := strings.Split(line, "\t")
	allQuoted := !slices.ContainsFunc(fields, func(field string) bool { return !quotedField.MatchString(field) })
	for i, field := range fields {
		if allQuoted || strings.Contains(field, `""`) && quotedField.MatchString(field) {
			field = strings.ReplaceAll(field[1:len(field)-1], `""`, `"`)
		}
		fields[i] = strings.TrimSpace(field)
	}
	return fields
}

// parseOffsets takes 8.0 too, which is how Kaggle writes them.
func parseOffsets(start, end string) (int, int, error) {
	from, fromErr := strconv.ParseFloat(start, 64)
	to, toErr := strconv.ParseFloat(end, 64)
	if fromErr != nil || toErr != nil || from != math.Trunc(from) || to != math.Trunc(to) || from < 0 || from > to || to > math.MaxInt32 {
		return 0, 0, fmt.Errorf("the offsets %q and %q must be whole numbers, the smaller first", start, end)
	}
	return int(from), int(to), nil
}
