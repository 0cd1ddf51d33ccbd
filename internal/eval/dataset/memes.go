package dataset

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"strings"

	"github.com/suasion/suasion/internal/eval/example"
)

type meme[Label any] struct {
	ID     string  `json:"id"`
	Text   string  `json:"text"`
	Labels []Label `json:"labels"`
}

type memeSpan struct {
	Start     int    `json:"start"`
	End       int    `json:"end"`
	Technique string `json:"technique"`
}

// readMemes reads SemEval-2021 Task 6. Its dev set is too small to choose by,
// so validation is dev and every fifth training text, which train leaves out.
func readMemes(dir fs.FS) (Splits, error) {
	splits := Splits{}
	locate := func(split string) string {
		return strings.Replace(split, "train", "training", 1) + "_set_task1.txt"
	}
	err := eachSplit(dir, locate, func(split, file string) error {
		examples, err := readMemeFiles(dir, file, strings.Replace(file, "task1", "task2", 1))
		for i, e := range examples {
			name := "memes." + split
			if split == "dev" || split == "train" && i%5 == 0 {
				name = "memes.validation"
			}
			splits[name] = append(splits[name], e)
		}
		return err
	})
	return splits, err
}

func readMemeFiles(dir fs.FS, labelsFile, spansFile string) ([]*example.Example, error) {
	labelled, err := readMemeFile[string](dir, labelsFile)
	if err != nil {
		return nil, err
	}
	spanned, err := readMemeFile[memeSpan](dir, spansFile)
	if err != nil {
		return nil, err
	}
	labels := map[string][]string{}
	for _, m := range labelled {
		labels[m.ID] = m.Labels
	}
	var examples []*example.Example
	for _, m := range spanned {
		if labels[m.ID] == nil {
			return nil, fmt.Errorf("%s has no labels for %q of %s", labelsFile, m.ID, spansFile)
		}
		e := &example.Example{ID: m.ID, Text: m.Text, Labels: labels[m.ID], Spans: []example.Span{}}
		for _, span := range m.Labels {
			e.Spans = append(e.Spans, example.Span{Label: span.Technique, Start: span.Start, End: span.End})
		}
		examples = append(examples, e)
	}
	return examples, nil
}

func readMemeFile[Label any](dir fs.FS, name string) ([]meme[Label], error) {
	content, err := readText(dir, name)
	if err != nil {
		return nil, err
	}
	var memes []meme[Label]
	if err := json.Unmarshal([]byte(content), &memes); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return memes, nil
}
