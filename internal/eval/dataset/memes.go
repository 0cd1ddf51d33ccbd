package dataset

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/suasion/suasion/internal/cli/input"
	"github.com/suasion/suasion/internal/cli/jsonfile"
	"github.com/suasion/suasion/internal/eval/example"
)

type meme[Label any] struct {
	ID     example.ID `json:"id"`
	Text   string     `json:"text"`
	Labels []Label    `json:"labels"`
}

type memeSpan struct {
	Start     json.Number `json:"start"`
	End       json.Number `json:"end"`
	Technique string      `json:"technique"`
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
	labels := map[example.ID][]string{}
	for _, m := range labelled {
		labels[m.ID] = m.Labels
	}
	var examples []*example.Example
	for _, m := range spanned {
		if labels[m.ID] == nil {
			return nil, fmt.Errorf("%s has no labels for %q of %s", labelsFile, m.ID, spansFile)
		}
		e := &example.Example{ID: string(m.ID), Text: m.Text, Labels: labels[m.ID], Spans: []example.Span{}}
		for _, span := range m.Labels {
			start, end, err := parseOffsets(span.Start.String(), span.End.String())
			if err != nil {
				return nil, fmt.Errorf("%s: %q: %w", spansFile, m.ID, err)
			}
			e.Spans = append(e.Spans, example.Span{Label: strings.TrimSpace(span.Technique), Start: start, End: end})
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
	err = jsonfile.Each(input.NewWindow(strings.NewReader(content)), len(content), func(found jsonfile.Record) error {
		var m meme[Label]
		if found.Fault == nil {
			found.Fault = json.Unmarshal(found.Value, &m)
		}
		if found.Fault == nil && (m.Text == "" || m.Labels == nil) {
			found.Fault = errors.New(`it has no "text" or no "labels"`)
		}
		if found.Fault != nil {
			return fmt.Errorf("line %d: %w", found.Line, found.Fault)
		}
		memes = append(memes, m)
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return memes, nil
}
