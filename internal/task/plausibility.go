package task

import (
	"github.com/suasion/suasion/internal/model"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/model/ensemble"
)

// Plausibility grades each filler of a clarification, and each short phrase that an edit inserted.
var Plausibility = &Task{
	Name: bundle.Plausibility,
	Applies: func(post *Post, _ Options) bool {
		return len(post.Fillings) > 0 || post.Inserted != nil && !post.Text.IsBlank()
	},
	Encode: func(m *model.Model, post *Post) (*ensemble.Encoding, error) {
		return ensemble.EncodeFillings(m, post.Fillings)
	},
	Answer: func(post *Post, predictions Predictions, options Options) Answer {
		prediction := predictions[bundle.Plausibility]
		answer := FillersAnswer{Fillers: make([]Grade, len(post.Fillings)), OfEdit: post.Inserted != nil}
		for i, filling := range post.Fillings {
			answer.Fillers[i] = grade(filling.Text, prediction.Vectors[i], prediction.Bundle.Tasks[bundle.Plausibility])
		}
		if len(post.Inserted) > 0 {
			offsets := options.OffsetUnit.Offsets(post.Text.Original)
			for i, bytes := range post.Inserted {
				g := &answer.Fillers[len(post.Fillings)-len(post.Inserted)+i]
				g.Start, g.End = new(offsets[bytes.Start]), new(offsets[bytes.End])
			}
		}
		return answer
	},
}

// FillersAnswer holds a grade for each filler, in the input's order.
type FillersAnswer struct {
	Fillers []Grade `json:"fillers"`
	OfEdit  bool    `json:"-"`
}

// HasOffsets implements Answer.
func (a FillersAnswer) HasOffsets() bool { return a.OfEdit }

// PredictedLabels implements Answer.
func (a FillersAnswer) PredictedLabels() (labels []string) {
	for _, g := range a.Fillers {
		labels = append(labels, g.Label)
	}
	return labels
}

// Grade is one filler's likeliest class and its score from 1 to 5. Only an edit's has offsets.
type Grade struct {
	Text          string             `json:"text"`
	Start         *int               `json:"start,omitempty"`
	End           *int               `json:"end,omitempty"`
	Label         string             `json:"label"`
	Score         float64            `json:"score"`
	Probabilities map[string]float64 `json:"probabilities"`
}

// grade reads a vector of class probabilities followed by the score.
func grade(filler string, vector []float32, head *bundle.Head) Grade {
	total := 0.0
	for k, weight := range head.ClassWeights {
		total += weight * float64(vector[k])
	}
	g := Grade{Text: filler, Score: published(float64(vector[len(head.Labels)])), Probabilities: map[string]float64{}}
	best := -1.0
	for k, label := range head.Labels {
		probability := head.ClassWeights[k] * float64(vector[k]) / total
		g.Probabilities[label] = published(probability)
		if probability > best {
			g.Label, best = label, probability
		}
	}
	return g
}
