package dataset

import (
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/suasion/suasion/internal/eval/example"
	"github.com/suasion/suasion/internal/task"
)

// readClaire reads SemEval-2022 Task 7. It also gives the how-to sentences as
// "plain" examples with no technique: nobody labelled them for that, but
// instructions seldom persuade, and the technique data has little harmless text.
func readClaire(dir fs.FS) (Splits, error) {
	splits := Splits{}
	locate := func(split string) string { return split + "_data.tsv" }
	err := eachSplit(dir, locate, func(split, file string) error {
		grades, err := readClaireGrades(dir, split)
		if err != nil {
			return err
		}
		var order []int
		return eachRow(dir, file, len(claireColumns), func(row []string) (err error) {
			if order == nil {
				order, err = findClaireColumns(row)
				return err
			}
			if slices.Max(order) >= len(row) {
				return errors.New("the row has fewer fields than the header")
			}
			fields := make([]string, len(order))
			for i, column := range order {
				fields[i] = row[column]
			}
			if strings.EqualFold(fields[0], "Id") {
				return nil
			}
			e := &example.Example{ID: fields[0], Clarification: &task.Clarification{
				Pattern: fields[1], Title: fields[2], Section: fields[3],
				Before: fields[4], Sentence: fields[5], After: fields[6], Fillers: fields[7:],
			}}
			for i := range e.Clarification.Fillers {
				grade := grades[fmt.Sprintf("%s_%d", e.ID, i+1)]
				if grade.Label == "" || grade.Score == 0 {
					return fmt.Errorf("%s_labels.tsv or %[1]s_scores.tsv has no line that starts with %q", split, fmt.Sprintf("%s_%d", e.ID, i+1))
				}
				e.Grades = append(e.Grades, grade)
			}
			splits["claire."+split] = append(splits["claire."+split], e)
			splits["plain."+split] = append(splits["plain."+split], plainSentence(e))
			return nil
		})
	})
	return splits, err
}

var claireColumns = []string{
	"Id", "Resolved pattern", "Article title", "Section header", "Previous context", "Sentence", "Follow-up context",
	"Filler1", "Filler2", "Filler3", "Filler4", "Filler5",
}

func findClaireColumns(header []string) (order []int, err error) {
	for _, name := range claireColumns {
		column := slices.IndexFunc(header, func(cell string) bool { return strings.EqualFold(strings.ReplaceAll(cell, "_", " "), name) })
		if column < 0 {
			return nil, fmt.Errorf("the first line must be the header, and has no column %q", name)
		}
		order = append(order, column)
	}
	return order, nil
}

func readClaireGrades(dir fs.FS, split string) (map[string]example.Grade, error) {
	grades := map[string]example.Grade{}
	err := eachRow(dir, split+"_labels.tsv", 2, func(fields []string) error {
		label := strings.ToUpper(fields[1])
		if !slices.Contains([]string{"IMPLAUSIBLE", "NEUTRAL", "PLAUSIBLE"}, label) {
			return fmt.Errorf("the second field is %q: it must be IMPLAUSIBLE, NEUTRAL or PLAUSIBLE", fields[1])
		}
		grades[fields[0]] = example.Grade{Label: label}
		return nil
	})
	if err != nil {
		return nil, err
	}
	err = eachRow(dir, split+"_scores.tsv", 2, func(fields []string) error {
		score, err := strconv.ParseFloat(fields[1], 64)
		if valid := err == nil && score >= 1 && score <= 5; !valid {
			return fmt.Errorf("the second field is %q: it must be a score from 1 to 5, such as 2.5", fields[1])
		}
		grades[fields[0]] = example.Grade{Label: grades[fields[0]].Label, Score: score}
		return nil
	})
	return grades, err
}

var listMarker = regexp.MustCompile(`^(\d+\.|[-*#]+)\s+`)

// plainSentence fills the blank with the best filler.
func plainSentence(e *example.Example) *example.Example {
	best := 0
	for i, grade := range e.Grades {
		if grade.Score > e.Grades[best].Score {
			best = i
		}
	}
	sentence := strings.Replace(e.Clarification.Sentence, "______", e.Clarification.Fillers[best], 1)
	return &example.Example{ID: e.ID, Text: listMarker.ReplaceAllString(sentence, ""), Labels: []string{}, Spans: []example.Span{}}
}
