package task

import (
	"math"
	"slices"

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
// long text has more chances of one high score, so the odds are discounted by
// its length over the number of groups that score as much.
func techniquesOf(post *Post, readings Readings) TechniquesAnswer {
	reading := readings[bundle.Techniques]
	head := reading.Bundle.Tasks[bundle.Techniques]
	discounts, scores := make([]float64, len(reading.Vectors)), make([]float64, len(reading.Vectors))
	for i := range discounts {
		discounts[i] = 1
		if size := reading.Bundle.GroupWords; size > 0 {
			discounts[i] = math.Pow(max(1, float64(len(post.Text.Words))/float64(size*(len(discounts)-i))), head.LengthPenalty)
		}
	}

	answer := TechniquesAnswer{Labels: []string{}, Scores: make(map[string]float64, len(head.Labels))}
	for k, label := range head.Labels {
		for i, group := range reading.Vectors {
			scores[i] = float64(group[k])
		}
		slices.Sort(scores)
		highest := 0.0
		for i, score := range scores {
			highest = max(highest, score/(score+(1-score)*discounts[i]))
		}
		score := published(highest)
		answer.Scores[label] = score
		if score >= head.Threshold {
			answer.Labels = append(answer.Labels, label)
		}
	}
	return answer
}
