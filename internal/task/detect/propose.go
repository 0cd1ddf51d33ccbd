package detect

import (
	"cmp"
	"math"
	"slices"

	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/text"
)

// Proposal is a span before suppression, with the word that proposed it.
type Proposal struct {
	Span
	Word int
}

// Propose gives one label's proposals from a range of the words, by falling
// score, down to least. The vectors are as for Decode.
func Propose(words [][]float32, head *bundle.Head, label int, from text.Range, least float64) []Proposal {
	var proposals []Proposal
	for word := from.Start; word < from.End; word++ {
		vector := words[word]
		var score float64
		switch {
		case vector == nil:
			continue
		case head.Detector.PerLabel:
			vector = vector[3*label:]
			score = sigmoid(vector[0])
		default:
			score = math.Sqrt(sigmoid(vector[0]) * sigmoid(vector[3+label]))
		}
		if score >= least {
			proposals = append(proposals, Proposal{Span{label, reach(word, vector[1:3], len(words)), score}, word})
		}
	}
	slices.SortStableFunc(proposals, func(a, b Proposal) int { return cmp.Compare(b.Score, a.Score) })
	return proposals
}
