package task

import (
	"math"

	"github.com/suasion/suasion/pipeline/model/bundle"
)

// Techniques gives the persuasion techniques that a text uses.
var Techniques = &Task{
	Name:    bundle.Techniques,
	Applies: hasText,
	Encode:  encodeText,
	Answer:  func(post *Post, readings Readings, _ Options) Answer { return techniquesOf(post, readings) },
}

// TechniquesAnswer holds the labels given and the score of every label.
type TechniquesAnswer struct {
	Labels []string           `json:"labels"`
	Scores map[string]float64 `json:"scores"`
}

// Given implements Answer.
func (a TechniquesAnswer) Given() []string { return a.Labels }

// HasOffsets implements Answer.
func (TechniquesAnswer) HasOffsets() bool { return false }

// techniquesOf takes each label's highest score over the sentence groups. A
// long text has more chances of one high score, so its odds are discounted.
func techniquesOf(post *Post, readings Readings) TechniquesAnswer {
	reading := readings[bundle.Techniques]
	head := reading.Bundle.Tasks[bundle.Techniques]
	discount := 1.0
	if size := reading.Bundle.GroupWords; size > 0 {
		discount = math.Pow(max(1, float64(len(post.Text.Words))/float64(size)), head.LengthPenalty)
	}

	answer := TechniquesAnswer{Labels: []string{}, Scores: make(map[string]float64, len(head.Labels))}
	for k, label := range head.Labels {
		highest := 0.0
		for _, group := range reading.Vectors {
			highest = max(highest, float64(group[k]))
		}
		score := published(highest / (highest + (1-highest)*discount))
		answer.Scores[label] = score
		if score >= head.Threshold {
			answer.Labels = append(answer.Labels, label)
		}
	}
	return answer
}
