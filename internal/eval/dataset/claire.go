package dataset

import (
	"fmt"
	"io/fs"
	"regexp"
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
		return eachRow(dir, file, 12, func(fields []string) error {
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
					return fmt.Errorf("filler %d has no label or no score", i+1)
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

func readClaireGrades(dir fs.FS, split string) (map[string]example.Grade, error) {
	grades := map[string]example.Grade{}
	err := eachRow(dir, split+"_labels.tsv", 2, func(fields []string) error {
		grades[fields[0]] = example.Grade{Label: fields[1]}
		return nil
	})
	if err != nil {
		return nil, err
	}
	err = eachRow(dir, split+"_scores.tsv", 2, func(fields []string) error {
		score, err := strconv.ParseFloat(fields[1], 64)
		grades[fields[0]] = example.Grade{Label: grades[fields[0]].Label, Score: score}
		return err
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
