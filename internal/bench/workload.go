package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/suasion/suasion/internal/text"
	"github.com/suasion/suasion/internal/text/language"
)

const (
	essayEvery = 50
	// Three posts in ten repeat one of the last 2,000, in the workload for the cache.
	repostShare, repostReach = 0.3, 2000
)

// workload is an endless, seeded sequence of texts.
type workload struct {
	name string
	text func(i int) string
	// edits makes every twentieth post an edit, which the plausibility model reads.
	edits bool
}

type corpus struct{ posts, essays []string }

// post ends in a number that no other does, as a handle or a link would, so the tokenizer always meets a new word.
func (c corpus) post(i int) string { return c.posts[i%len(c.posts)] + " " + strconv.Itoa(i) }

func (c corpus) short() workload {
	return workload{name: "short", text: c.post}
}

func (c corpus) withEssays() workload {
	return workload{name: "essays", text: func(i int) string {
		if i%essayEvery == essayEvery-1 {
			return c.essays[i/essayEvery%len(c.essays)]
		}
		return c.post(i)
	}}
}

func (c corpus) withEverything() workload {
	return workload{name: "everything", text: c.withEssays().text, edits: true}
}

func (c corpus) withReposts() workload {
	return workload{name: "reposts", text: func(i int) string {
		for rng := seeded(i); i > 0 && rng.Float64() < repostShare; rng = seeded(i) {
			i -= 1 + rng.IntN(min(i, repostReach))
		}
		return c.post(i)
	}}
}

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(1, uint64(seed))) }

func (w workload) record(i int) []byte {
	fields := map[string]string{"id": strconv.Itoa(i), "text": w.text(i)}
	if w.edits && i%20 == 0 {
		_, fields["previous_text"], _ = strings.Cut(fields["text"], " ")
	}
	value, _ := json.Marshal(fields)
	return value
}

// importedCorpus takes memes, lines of news and essays from the files of "suasion import".
func importedCorpus(dir string) (corpus, error) {
	memes, memesErr := readTexts(filepath.Join(dir, "memes.train.jsonl"))
	news, newsErr := readTexts(filepath.Join(dir, "ptc.train.jsonl"))
	essays, essaysErr := readTexts(filepath.Join(dir, "essays.dev.jsonl"))
	posts := append(memes, news...)
	seeded(0).Shuffle(len(posts), func(i, j int) { posts[i], posts[j] = posts[j], posts[i] })
	return corpus{posts, essays}, errors.Join(memesErr, newsErr, essaysErr)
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
func builtInCorpus() (c corpus, err error) {
	lines, err := readTexts(filepath.Join("internal", "eval", "testdata", "chat.jsonl"))
	if err != nil {
		return c, err
	}
	lines = append(lines, slices.Repeat(loadedLines, 4)...)
	rng := seeded(0)
	join := func(median, spread float64) string {
		picked := make([]string, max(1, int(math.Round(median*math.Exp(spread*rng.NormFloat64())))))
		for i := range picked {
			picked[i] = lines[rng.IntN(len(lines))]
		}
		return strings.Join(picked, " ")
	}
	for range 20_000 {
		c.posts = append(c.posts, join(2, 0.7))
	}
	for range 500 {
		c.essays = append(c.essays, join(40, 0.4))
	}
	c.posts = slices.DeleteFunc(c.posts, isSkipped)
	return c, nil
}

func readTexts(path string) (texts []string, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	for decoder := json.NewDecoder(bufio.NewReader(file)); decoder.More(); {
		var example struct{ Text string }
		if err := decoder.Decode(&example); err != nil {
			return nil, err
		}
		texts = append(texts, example.Text)
	}
	return slices.DeleteFunc(texts, isSkipped), nil
}

// isSkipped finds the few texts that the language gate would spare Suasion, and not the others.
func isSkipped(s string) bool { return language.IsForeign(text.Normalize(s), nil) }
