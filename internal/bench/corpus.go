package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/suasion/suasion/internal/text"
	"github.com/suasion/suasion/internal/text/language"
)

// corpus holds the texts that workloads are made of.
type corpus struct{ everyday, heated, essays []string }

var namePlaceholder = regexp.MustCompile(`\[NAME\]`)

// realCorpus takes posts that no model trained on: Reddit comments from GoEmotions
// as everyday ones, and news comments and politicians' tweets as heated ones.
func realCorpus(dir string) (corpus, error) {
	posts := filepath.Join(dir, "posts.benchmark.jsonl")
	everyday, everydayErr := readTexts(posts, "goemotions")
	heated, heatedErr := readTexts(posts, "civil_comments", "fox_comments", "fte_trump_obama")
	essays, essaysErr := readTexts(filepath.Join(dir, "essays.dev.jsonl"))
	list, namesErr := os.ReadFile(filepath.Join("trainer", "posts", "names.txt"))
	if err := errors.Join(everydayErr, heatedErr, essaysErr, namesErr); err != nil {
		return corpus{}, err
	}

	// GoEmotions masks names, and a few religions. To drop all such posts would leave too few about people.
	rng, names := seeded(0), strings.Fields(string(list))
	everyday = slices.DeleteFunc(everyday, func(post string) bool { return strings.Contains(post, "[RELIGION]") })
	for i, post := range everyday {
		everyday[i] = namePlaceholder.ReplaceAllStringFunc(post, func(string) string { return names[rng.IntN(len(names))] })
	}
	return newCorpus(everyday, heated, essays), nil
}

// newCorpus leaves out what Suasion would skip, and shuffles the rest, since a slow contender reads only the first texts.
func newCorpus(everyday, heated, essays []string) corpus {
	usable := func(texts []string) []string {
		texts = slices.DeleteFunc(texts, isSkipped)
		seeded(0).Shuffle(len(texts), func(i, j int) { texts[i], texts[j] = texts[j], texts[i] })
		return texts
	}
	return corpus{usable(everyday), usable(heated), usable(essays)}
}

// loadedLines give the contenders spans to agree on, which chat hardly has.
var loadedLines = []string{
	"Only a traitor would doubt our glorious leader.",
	"These corrupt clowns are destroying our country.",
	"The lying cowards in the capital sold us out again.",
	"This disgusting scheme is an outrageous betrayal.",
	"Their greedy puppets will ruin everything.",
	"Those brainless thugs call it progress.",
}

// builtInCorpus joins a hundred lines of chat and some loaded ones at random. It needs no data, but has few distinct words.
func builtInCorpus() (corpus, error) {
	chat, err := readTexts(filepath.Join("internal", "eval", "testdata", "chat.jsonl"))
	if err != nil {
		return corpus{}, err
	}
	rng := seeded(0)
	join := func(count, loaded int, median, spread float64) (texts []string) {
		lines := slices.Concat(chat, slices.Repeat(loadedLines, loaded))
		for range count {
			picked := make([]string, max(1, int(math.Round(median*math.Exp(spread*rng.NormFloat64())))))
			for i := range picked {
				picked[i] = lines[rng.IntN(len(lines))]
			}
			texts = append(texts, strings.Join(picked, " "))
		}
		return texts
	}
	return newCorpus(join(500, 1, 1, 0.5), join(300, 4, 2, 0.7), join(50, 1, 40, 0.4)), nil
}

// readTexts gives a file's texts. If sources are named, it gives only those whose id starts with one.
func readTexts(path string, sources ...string) (texts []string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	for decoder := json.NewDecoder(bufio.NewReader(file)); decoder.More(); {
		var example struct{ ID, Text string }
		if err := decoder.Decode(&example); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if source, _, _ := strings.Cut(example.ID, ":"); sources == nil || slices.Contains(sources, source) {
			texts = append(texts, example.Text)
		}
	}
	if texts == nil {
		return nil, fmt.Errorf("%s lacks the texts of a workload", path)
	}
	return texts, nil
}

// isSkipped finds the few texts that Suasion would be spared, and not the baselines.
func isSkipped(s string) bool {
	normal := text.Normalize(s)
	return len(normal.Words) == 0 || language.IsForeign(normal, nil)
}
