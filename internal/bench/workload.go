package main

import (
	"encoding/json"
	"math/rand/v2"
	"strconv"
	"strings"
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
	// lap is the number of posts before they come round again.
	lap int
	// edits makes every twentieth post an edit, which the plausibility model reads.
	edits bool
}

var binaryToSpace = strings.NewReplacer("0", " ", "1", "\t")

// cycle gives the texts in turn, and spells the lap's number after each in white space. So
// the cache never sees one twice, while the models and the screens read the same in every lap.
func cycle(texts []string, i int) string {
	return texts[i%len(texts)] + binaryToSpace.Replace(strconv.FormatInt(int64(i/len(texts)), 2))
}

func (c corpus) post(i int) string { return cycle(c.everyday, i) }

func (c corpus) everydayPosts() workload {
	return workload{name: "everyday", text: c.post, lap: len(c.everyday)}
}

func (c corpus) heatedPosts() workload {
	return workload{name: "heated", text: func(i int) string { return cycle(c.heated, i) }, lap: len(c.heated)}
}

func (c corpus) withEssays() workload {
	return workload{name: "everyday with 2% essays", lap: len(c.everyday), text: func(i int) string {
		if i%essayEvery == essayEvery-1 {
			return cycle(c.essays, i/essayEvery)
		}
		return c.post(i)
	}}
}

// mixed takes turns between heated posts and the others.
func (c corpus) mixed() workload {
	both := []workload{c.heatedPosts(), c.withEssays()}
	return workload{text: func(i int) string { return both[i%2].text(i / 2) }}
}

// withNewWords ends each post in a number that no other does, or else the tokenizer would know every
// word after one lap. A real model's scores would move, so it is only for graphs that compute nothing.
func (c corpus) withNewWords() workload {
	return workload{name: "everyday", text: func(i int) string { return c.everyday[i%len(c.everyday)] + " " + strconv.Itoa(i) }}
}

func (c corpus) withEverything() workload {
	return workload{text: c.withEssays().text, edits: true}
}

func (c corpus) withReposts() workload {
	return workload{text: func(i int) string {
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
