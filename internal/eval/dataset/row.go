package dataset

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/suasion/suasion/internal/eval/example"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/text"
)

// textKey is the same for texts that differ only in case, in spacing, or in what the models do not read.
type textKey [sha256.Size]byte

func keyOf(original string) textKey {
	oneLine := strings.Join(strings.Fields(strings.ToLower(original)), " ")
	return sha256.Sum256([]byte(strings.ReplaceAll(text.Normalize(oneLine).Normal, " ", "")))
}

// row is a text with its answer for the task that is imported.
type row struct {
	example.Gold
	source *example.Example
	key    textKey
}

// newRow takes the answer from under "tasks" if it is there, and otherwise from the example's own fields.
func newRow(e *example.Example, task string) *row {
	r := &row{Gold: example.Gold{Labels: e.Labels, Spans: e.Spans, Unknown: e.Unknown}, source: e, key: keyOf(e.Text)}
	if gold := e.Tasks[task]; gold != nil {
		r.Gold = *gold
	}
	if r.Labels != nil {
		r.Labels = union(r.Labels, example.LabelsOf(r.Spans))
	}
	return r
}

// union is sorted, and never nil.
func union(a, b []string) []string {
	all := append(append([]string{}, a...), b...)
	slices.Sort(all)
	return slices.Compact(all)
}

func (r *row) exampleOf(task string) *example.Example {
	e := *r.source
	e.Add, e.Remove = nil, nil
	if task == bundle.Techniques {
		e.Labels, e.Spans, e.Unknown = r.Labels, r.Spans, r.Unknown
	} else {
		e.Labels, e.Spans, e.Unknown, e.Tasks = nil, nil, nil, map[string]*example.Gold{task: &r.Gold}
	}
	return &e
}

// copies holds the rows of each text.
type copies map[textKey][]*row

// add refuses a row that contradicts an earlier one with the same text.
func (c copies) add(r *row) error {
	for _, earlier := range c[r.key] {
		if label, found := r.denied(earlier); found {
			return fmt.Errorf("it has the label %q, and line %d has the same text without it", label, earlier.source.Line)
		}
		if label, found := earlier.denied(r); found {
			return fmt.Errorf("it lacks the label %q, and line %d has the same text with it", label, earlier.source.Line)
		}
	}
	c[r.key] = append(c[r.key], r)
	return nil
}

// denied gives a label of r that the other row says is absent.
func (r *row) denied(other *row) (string, bool) {
	for _, label := range r.Labels {
		if !slices.Contains(other.Labels, label) && !slices.Contains(other.Unknown, label) {
			return label, true
		}
	}
	return "", false
}
