package example

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/suasion/suasion/internal/cli/input"
	"github.com/suasion/suasion/internal/cli/table"
)

// layout says how to read a table's labels.
type layout struct {
	// whole lists labels that are not split at their commas.
	whole []string
	// corrections allows the columns "add" and "remove".
	corrections bool
}

// plainLayout knows the one standard technique that has commas.
var plainLayout = layout{whole: []string{"Obfuscation, Intentional vagueness, Confusion"}}

// eachRow reads a table with a text and its labels in each row. An empty cell of labels says that none applies.
func (l layout) eachRow(w *input.Window, use func(*Example, error)) error {
	columns := table.Columns{Required: []string{"text"}, Others: []string{"id", "labels", "label"}}
	if l.corrections {
		columns.Others = append(columns.Others, "add", "remove")
	}
	return table.Each(w, columns, maxLineBytes, func(row table.Row) error {
		e := &Example{Line: row.Line, ID: strings.TrimSpace(row.Cells["id"]), Text: row.Cells["text"]}
		e.Labels = l.labelsIn(row.Cells["labels"], row.Cells["label"])
		if l.corrections {
			e.Add, e.Remove = l.labelsIn(row.Cells["add"]), l.labelsIn(row.Cells["remove"])
		}
		_, hasLabels := row.Cells["labels"]
		_, hasLabel := row.Cells["label"]
		switch {
		case e.Labels != nil || e.IsPartial():
		case hasLabels || hasLabel:
			e.Labels = []string{}
		case row.Fault == nil && !l.corrections:
			row.Fault = errors.New(`the row has no cell in a column "labels"; for a text with no label, leave that cell empty`)
		}
		use(e, row.Fault)
		return nil
	})
}

// labelsIn lists the labels of some cells once each, or gives nil.
func (l layout) labelsIn(cells ...string) (labels []string) {
	for _, cell := range cells {
		var listed []string
		if json.Unmarshal([]byte(cell), &listed) != nil || listed == nil {
			listed = l.split(cell)
		}
		for _, label := range listed {
			if label = strings.TrimSpace(label); label != "" && !slices.Contains(labels, label) {
				labels = append(labels, label)
			}
		}
	}
	return labels
}

func (l layout) split(cell string) (labels []string) {
	for parts := partsOf(cell); len(parts) > 0; {
		label, taken := parts[0], 1
		for _, whole := range l.whole {
			if own := partsOf(whole); len(own) > taken && len(own) <= len(parts) && slices.EqualFunc(own, parts[:len(own)], strings.EqualFold) {
				label, taken = whole, len(own)
			}
		}
		labels, parts = append(labels, label), parts[taken:]
	}
	return labels
}

func partsOf(cell string) []string {
	parts := strings.FieldsFunc(cell, func(r rune) bool { return strings.ContainsRune(",;|\n", r) })
	for i := range parts {
		parts[i] = strings.TrimSpace(parts[i])
	}
	return parts
}
