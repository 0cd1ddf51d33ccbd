package example

import (
	"errors"
	"slices"
	"strings"

	"github.com/suasion/suasion/internal/cli/input"
	"github.com/suasion/suasion/internal/cli/table"
)

// eachRow reads a table with a text and its labels in each row. An empty cell of labels says that none applies.
func eachRow(w *input.Window, use func(*Example, error)) error {
	columns := table.Columns{Required: []string{"text"}, Others: []string{"id", "labels", "label"}}
	return table.Each(w, columns, maxLineBytes, func(row table.Row) error {
		e := &Example{Line: row.Line, ID: strings.TrimSpace(row.Cells["id"]), Text: row.Cells["text"], Labels: []string{}}
		_, hasLabels := row.Cells["labels"]
		_, hasLabel := row.Cells["label"]
		if row.Fault == nil && !hasLabels && !hasLabel {
			row.Fault = errors.New(`the row has no cell in a column "labels"; for a text with no label, leave that cell empty`)
		}
		separates := func(r rune) bool { return strings.ContainsRune(",;|\n", r) }
		for label := range strings.FieldsFuncSeq(row.Cells["labels"]+","+row.Cells["label"], separates) {
			if label = strings.TrimSpace(label); label != "" && !slices.Contains(e.Labels, label) {
				e.Labels = append(e.Labels, label)
			}
		}
		use(e, row.Fault)
		return nil
	})
}
