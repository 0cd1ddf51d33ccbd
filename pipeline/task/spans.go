package task

import (
	"slices"

	"github.com/suasion/suasion/pipeline/model/bundle"
	"github.com/suasion/suasion/pipeline/task/detect"
	"github.com/suasion/suasion/pipeline/text"
)

// Spans gives the words that show each of a text's techniques.
var Spans = &Task{
	Name:    bundle.Spans,
	Needs:   []*Task{Techniques},
	Applies: hasText,
	Encode:  encodeText,
	Answer: func(post *Post, readings Readings, options Options) Answer {
		given := techniquesOf(post, readings).Labels
		if len(given) == 0 {
			return SpansAnswer{Spans: []Span{}}
		}
		answer := spansOf(bundle.Spans, post, readings, options)
		answer.Spans = slices.DeleteFunc(answer.Spans, func(s Span) bool { return !slices.Contains(given, s.Label) })
		return answer
	},
}

// SpansAnswer is the answer of both span tasks.
type SpansAnswer struct {
	Spans []Span `json:"spans"`
}

// Given implements Answer.
func (a SpansAnswer) Given() (labels []string) {
	for _, span := range a.Spans {
		labels = append(labels, span.Label)
	}
	return labels
}

// HasOffsets implements Answer.
func (SpansAnswer) HasOffsets() bool { return true }

// Span is a labelled, half-open range of the text as the user sent it.
type Span struct {
	Label string  `json:"label"`
	Start int     `json:"start"`
	End   int     `json:"end"`
	Text  string  `json:"text"`
	Score float64 `json:"score"`
}

func spansOf(task string, post *Post, readings Readings, options Options) SpansAnswer {
	reading := readings[task]
	head := reading.Bundle.Tasks[task]
	answer := SpansAnswer{Spans: []Span{}}
	var found []detect.Span
	if reading.Members != nil {
		found = detect.Fuse(reading.Members, head)
	} else {
		found = detect.Decode(reading.Vectors, head)
	}
	if len(found) == 0 {
		return answer
	}
	original := post.Text.Original
	offsets := options.OffsetUnit.Offsets(original)
	for _, span := range found {
		if head.Detector.SnapEnds {
			// A detector's error in an end grows with the span's length.
			span.Words.End = post.Text.SentenceEndNear(span.Words.End, span.Words.Len()/4)
		}
		bytes := post.Text.OriginalRange(span.Words)
		if head.Detector.TrimPunctuation {
			bytes = text.TrimPunctuation(original, bytes)
		}
		answer.Spans = append(answer.Spans, Span{
			Label: head.Labels[span.Label],
			Start: offsets[bytes.Start],
			End:   offsets[bytes.End],
			Text:  original[bytes.Start:bytes.End],
			Score: published(span.Score),
		})
	}
	return answer
}
