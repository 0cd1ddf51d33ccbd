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
	Vectors [][]float32
	// Members holds each member's own Vectors, but only for a detector that fuses.
	Members [][][]float32
	// Screens holds each screen's own Vectors, by tier, for a multi-label task.
	Screens [][][]float32
}

// Pool takes the output of each piece, in the order of Pieces or nil if it did not run, and gives the task's prediction.
func (e *Encoding) Pool(task string, outputs []model.Output) Prediction {
	b := e.model.Bundle
	channels := b.Channels(task)
	var prediction Prediction
	size, pool := e.units, e.poolUnits
	if b.Tasks[task].Detector != nil {
		size, pool = e.words, e.poolWords
	} else {
		for _, screen := range e.model.Screens {
			prediction.Screens = append(prediction.Screens, pool(screen, task, outputs))
		}
	}
	members := newMean(size, channels)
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
	words := newMean(e.words, channels)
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
			units[piece.Unit] = append([]float32(nil), values...)
		}
		for c, v := range values {
			units[piece.Unit][c] = max(units[piece.Unit][c], v)
		}
	}
	return units
}

// mean accumulates a weighted mean of vectors in each of its places.
type mean struct {
	channels int
	sums     []float32
	weights  []float32
}

func newMean(places, channels int) mean {
	return mean{channels, make([]float32, places*channels), make([]float32, places)}
}

func (m mean) add(place int, vector []float32, weight float32) {
	sum := m.sums[place*m.channels:]
	for c, v := range vector {
		sum[c] += weight * v
	}
	m.weights[place] += weight
}

// finish divides the sums in place. Places that got nothing are nil.
func (m mean) finish() [][]float32 {
	vectors := make([][]float32, len(m.weights))
	for place, weight := range m.weights {
		if weight == 0 {
			continue
		}
		vectors[place] = slices.Clip(m.sums[place*m.channels : (place+1)*m.channels])
		for c := range vectors[place] {
			vectors[place][c] /= weight
		}
	}
	return vectors
}
