package dataset

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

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
	rows, err := readColumns(dir, file, "id", "discourse_start", "discourse_end", "discourse_type")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	var essays []*example.Example
	byID := map[string]*example.Example{}
	for i, row := range rows {
		e := byID[row[0]]
		if e == nil {
			e = &example.Example{ID: row[0], Discourse: []example.Span{}}
			if e.Text, err = readText(dir, "train/"+e.ID+".txt"); err != nil {
				return nil, err
			}
			byID[e.ID], essays = e, append(essays, e)
		}
		// Kaggle writes offsets as 8.0, and a few end past the text.
		start, startErr := strconv.ParseFloat(row[1], 64)
		end, endErr := strconv.ParseFloat(row[2], 64)
		if err := errors.Join(startErr, endErr); err != nil {
			return nil, fmt.Errorf("%s: row %d: %w", file, i+2, err)
		}
		span := example.Span{Label: row[3], Start: int(start), End: min(int(end), utf8.RuneCountInString(e.Text))}
		e.Discourse = append(e.Discourse, span)
	}
	return essays, nil
}

// readColumns gives the named columns of each row of a CSV file.
func readColumns(dir fs.FS, file string, names ...string) ([][]string, error) {
	content, err := readText(dir, file)
	if err != nil {
		return nil, err
	}
	table, err := csv.NewReader(strings.NewReader(content)).ReadAll()
	if err != nil || len(table) == 0 {
		return nil, errors.Join(errors.New("not a comma-separated table with a header"), err)
	}
	rows := make([][]string, len(table)-1)
	for _, name := range names {
		column := slices.IndexFunc(table[0], func(header string) bool { return strings.EqualFold(strings.TrimSpace(header), name) })
		if column < 0 {
			return nil, fmt.Errorf("its first line has no comma-separated column %q", name)
		}
		for i, row := range table[1:] {
			rows[i] = append(rows[i], strings.TrimSpace(row[column]))
		}
	}
	return rows, nil
}
