package ensemble

import (
	"slices"

	"github.com/suasion/suasion/internal/model"
)

// Prediction is an ensemble's output for one task, before any threshold.
type Prediction struct {
	// Vectors holds the members' weighted mean for each word (detectors),
	// sentence group or filler. A word for which no member's
	// tokenizer gave a token has nil, and so has what the ensemble did not read.
	// A vector may be part of a graph's output, so nothing may change it.
	Vectors [][]float32
	// Members holds each member's own Vectors, but only for a detector that fuses.
	Members [][][]float32
	// Screens holds each screen's own Vectors, by tier, for a multi-label task.
	Screens [][][]float32
}

// Pool takes the output of each piece, in the order of Pieces or nil if it did not run, and gives the task's prediction.
func (e *Encoding) Pool(task string, outputs []model.Output) Prediction {
	b := e.model.Bundle
	var prediction Prediction
	size, pool := e.units, e.poolUnits
	if b.Tasks[task].Detector != nil {
		size, pool = e.words, e.poolWords
	} else {
		for _, screen := range e.model.Screens {
			prediction.Screens = append(prediction.Screens, pool(screen, task, outputs))
		}
	}
	members := newMean(size)
	for _, member := range e.model.Members {
		if member.Weight == 0 {
			continue
		}
		vectors := pool(member, task, outputs)
		if detector := b.Tasks[task].Detector; detector != nil && detector.FusionIoU > 0 {
			prediction.Members = append(prediction.Members, vectors)
		}
		for i, vector := range vectors {
			if vector != nil {
				members.add(i, vector, float32(member.Weight))
			}
		}
	}
	prediction.Vectors = members.finish()
	return prediction
}

// poolWords gives each word the mean of its tokens.
func (e *Encoding) poolWords(member *model.Member, task string, outputs []model.Output) [][]float32 {
	channels := e.model.Bundle.Channels(task)
	words := newMean(e.words)
	for p, piece := range e.Pieces {
		if piece.Member != member || outputs[p] == nil {
			continue
		}
		values := outputs[p][task]
		for token := piece.Keep.Start; token < piece.Keep.End; token++ {
			if word := piece.Words[token]; word != NoWord {
				words.add(word, values[token*channels:(token+1)*channels], 1)
			}
		}
	}
	return words.finish()
}

// poolUnits gives each unit the maximum of its windows: a mean would dilute one loaded phrase.
func (e *Encoding) poolUnits(member *model.Member, task string, outputs []model.Output) [][]float32 {
	units := make([][]float32, e.units)
	for p, piece := range e.Pieces {
		if piece.Member != member || outputs[p] == nil {
			continue
		}
		values := outputs[p][task]
		if units[piece.Unit] == nil {
			units[piece.Unit] = slices.Clone(values)
			continue
		}
		for c, v := range values {
			units[piece.Unit][c] = max(units[piece.Unit][c], v)
		}
	}
	return units
}

// mean accumulates a weighted mean of vectors in each of its places. Most
// words have one token, and most ensembles one member, so it copies no vector that is its own mean.
type mean struct {
	sums    [][]float32
	weights []float32
	// owned marks the sums that are not a caller's vector.
	owned []bool
}

func newMean(places int) mean {
	return mean{make([][]float32, places), make([]float32, places), make([]bool, places)}
}

func (m mean) add(place int, vector []float32, weight float32) {
	m.weights[place] += weight
	if m.sums[place] == nil && weight == 1 {
		m.sums[place] = slices.Clip(vector)
		return
	}
	if !m.owned[place] {
		sum := make([]float32, len(vector))
		copy(sum, m.sums[place])
		m.sums[place], m.owned[place] = sum, true
	}
	sum := m.sums[place][:len(vector)]
	for c, v := range vector {
		sum[c] += weight * v
	}
}

// finish divides the sums in place. Places that got nothing are nil.
func (m mean) finish() [][]float32 {
	for place, sum := range m.sums {
		if weight := m.weights[place]; m.owned[place] {
			for c := range sum {
				sum[c] /= weight
			}
		}
	}
	return m.sums
}
