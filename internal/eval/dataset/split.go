package dataset

import (
	"bytes"
	"fmt"
	"slices"
)

const (
	leastTexts = 20
	// A text is kept for validation if the first byte of its key is below this, which is true of a fifth.
	validationBelow = 256 / 5

	trainSuffix      = ".train"
	validationSuffix = ".validation"
	postsSuffix      = ".posts"
)

// split says which texts are for validation. A text's key decides, so adding rows moves no other text.
type split struct {
	byKey      []*row
	validation map[textKey]bool
}

func newSplit(rows []*row) (*split, error) {
	s := &split{byKey: slices.Clone(rows), validation: map[textKey]bool{}}
	slices.SortFunc(s.byKey, func(a, b *row) int { return bytes.Compare(a.key[:], b.key[:]) })
	for _, r := range rows {
		s.validation[r.key] = r.key[0] < validationBelow
	}
	if len(s.validation) < leastTexts {
		return nil, fmt.Errorf("there are %d different texts, and training needs at least %d", len(s.validation), leastTexts)
	}
	return s, nil
}

// has reports whether one side has a row that passes the test.
func (s *split) has(validation bool, test func(*row) bool) bool {
	return slices.ContainsFunc(s.byKey, func(r *row) bool { return s.validation[r.key] == validation && test(r) })
}

// ensure gives a side the nearest text that passes the test, if chance left it none.
func (s *split) ensure(validation bool, test func(*row) bool) {
	passing := slices.DeleteFunc(slices.Clone(s.byKey), func(r *row) bool { return !test(r) })
	if !validation {
		slices.Reverse(passing)
	}
	if len(passing) > 0 && !s.has(validation, test) {
		s.validation[passing[0].key] = validation
	}
}

// files gives the two sides, in the order of the rows, as examples of the task.
func (s *split) files(name, task string, rows []*row) Splits {
	splits := Splits{}
	for _, r := range rows {
		file := name + trainSuffix
		if s.validation[r.key] {
			file = name + validationSuffix
		}
		splits[file] = append(splits[file], r.exampleOf(task))
	}
	return splits
}
