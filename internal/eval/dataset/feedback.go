package dataset

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode/utf8"

	"github.com/suasion/suasion/internal/cli/input"
	"github.com/suasion/suasion/internal/cli/table"
	"github.com/suasion/suasion/internal/eval/example"
)

// readFeedback reads the essays of the Feedback Prize 2021. Kaggle has no dev
// split, so without a dev.csv every 30th training essay becomes one.
func readFeedback(dir fs.FS) (Splits, error) {
	splits := Splits{}
	locate := func(split string) string { return split + ".csv" }
	err := eachSplit(dir, locate, func(split, file string) (err error) {
		splits["essays."+split], err = readEssays(dir, file)
		return err
	})
	if splits["essays.dev"] == nil && splits["essays.train"] != nil {
		all := splits["essays.train"]
		delete(splits, "essays.train")
		for i, e := range all {
			name := "essays.train"
			if i%30 == 0 {
				name = "essays.dev"
			}
			splits[name] = append(splits[name], e)
		}
	}
	return splits, err
}

func readEssays(dir fs.FS, file string) ([]*example.Example, error) {
	content, err := readText(dir, file)
	if err != nil {
		return nil, err
	}
	var essays []*example.Example
	byID := map[string]*example.Example{}
	add := func(cells map[string]string) (err error) {
		id := strings.TrimSpace(cells["id"])
		e := byID[id]
		if e == nil {
			e = &example.Example{ID: id}
			if e.Text, err = readText(dir, "train/"+id+".txt"); err != nil {
				return err
			}
			byID[id], essays = e, append(essays, e)
		}
		span, err := essaySpan(cells, utf8.RuneCountInString(e.Text))
		e.Discourse = append(e.Discourse, span)
		return err
	}
	columns := table.Columns{Required: []string{"discourse_start"}, Others: []string{"id", "discourse_end", "discourse_type"}}
	err = table.Each(input.NewWindow(strings.NewReader(content)), columns, len(content), func(row table.Row) error {
		for _, name := range columns.Others {
			if row.Fault == nil && strings.TrimSpace(row.Cells[name]) == "" {
				row.Fault = fmt.Errorf("the row has nothing in a column %q", name)
			}
		}
		if row.Fault == nil {
			row.Fault = add(row.Cells)
		}
		if row.Fault != nil {
			return fmt.Errorf("line %d: %w", row.Line, row.Fault)
		}
		return nil
	})
	if err == nil && len(essays) == 0 {
		err = errors.New("there are no rows below the header")
	} else if err == nil {
		err = checkAlignment(essays)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return essays, nil
}

// essaySpan cuts a span at the end of the text, which a few of Kaggle's pass.
func essaySpan(cells map[string]string, length int) (example.Span, error) {
	start, end, err := parseOffsets(strings.TrimSpace(cells["discourse_start"]), strings.TrimSpace(cells["discourse_end"]))
	if err == nil && start >= length {
		err = fmt.Errorf("the span starts at %d, and the essay has %d characters", start, length)
	}
	return example.Span{Label: strings.TrimSpace(cells["discourse_type"]), Start: start, End: min(end, length)}, err
}
