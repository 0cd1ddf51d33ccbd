package task

import (
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/task/detect"
	"github.com/suasion/suasion/internal/text"
)

// SpansAnswer is the answer of a task of the kind spans.
type SpansAnswer struct {
	Spans []Span `json:"spans"`
}

// PredictedLabels implements Answer.
func (a SpansAnswer) PredictedLabels() (labels []string) {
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

// wordSpan is a Span before its words become offsets.
type wordSpan struct {
	label string
	words text.Range
	score float64
}

// locatedSpans gives the words that show each of the located task's predicted labels.
func (t *Task) locatedSpans(post *Post, predictions Predictions, options Options) SpansAnswer {
	head, located := t.Head(), t.Locate(post, predictions)
	spans := make([]wordSpan, len(located))
	for i, l := range located {
		spans[i] = wordSpan{l.Label, l.Words, head.SpanScore(l.DetectorScore, l.LabelScore)}
	}
	return spansAnswer(post.Text, spans, head.Detector, options)
}

// detectedSpans gives a detector's spans as it found them, with its own scores.
func (t *Task) detectedSpans(post *Post, predictions Predictions, options Options) SpansAnswer {
	prediction, head := predictions[t.Name], t.Head()
	var found []detect.Span
	if prediction.Members != nil {
		found = detect.Fuse(prediction.Members, head)
	} else {
		found = detect.Decode(prediction.Vectors, head)
	}
	spans := make([]wordSpan, len(found))
	for i, span := range found {
		spans[i] = wordSpan{head.Labels[span.Label], snapEnd(post.Text, span.Words, head.Detector), span.Score}
	}
	return spansAnswer(post.Text, spans, head.Detector, options)
}

func snapEnd(t *text.Text, words text.Range, detector *bundle.Detector) text.Range {
	if detector.SnapEnds {
		// A detector's error in an end grows with the span's length.
		words.End = t.SentenceEndNear(words.End, words.Len()/4)
	}
	return words
}

func spansAnswer(t *text.Text, spans []wordSpan, detector *bundle.Detector, options Options) SpansAnswer {
	answer := SpansAnswer{Spans: make([]Span, len(spans))}
	if len(spans) == 0 {
		return answer
	}
	offsets := options.OffsetUnit.Offsets(t.Original)
	for i, span := range spans {
		bytes := t.OriginalRange(span.words)
		if detector.TrimPunctuation {
			bytes = text.TrimPunctuation(t.Original, bytes)
		}
		answer.Spans[i] = Span{
			Label: span.label,
			Start: offsets[bytes.Start],
			End:   offsets[bytes.End],
			Text:  t.Original[bytes.Start:bytes.End],
			Score: bundle.Published(span.score),
		}
	}
	return answer
}
