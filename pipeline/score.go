package pipeline

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/suasion/suasion/internal/model/batch"
	"github.com/suasion/suasion/pipeline/record"
)

// ErrBadText marks an error of Score that the text caused, such as its size. Other texts can still be scored.
var ErrBadText = errors.New("the text cannot be scored")

// Result is what Score found in one text.
type Result struct {
	// Skipped says why no task was run, as for a blank text or one in another language. Otherwise it is empty.
	Skipped record.Cause
	// Text is what offsets index. It is the text given, with U+FFFD for each byte that is not UTF-8.
	Text string
	// Priority is the highest of the Answers'.
	Priority float64
	// Answers holds the answer of each task that applies to the text, by the task's name.
	Answers map[string]Answer
}

// Answer is one task's answer, in the fields of its kind. A message of Stream unmarshals into it too.
type Answer struct {
	Task  string `json:"task"`
	Model string `json:"model"`

	// Labels is what a multi-label task predicts, and Scores has the probability of every label.
	Labels []string           `json:"labels,omitzero"`
	Scores map[string]float64 `json:"scores,omitzero"`
	// Priority ranks the text for review, from 0 to 1, by a multi-label task's Labels.
	Priority float64 `json:"priority,omitzero"`
	// Spans is the answer of a task of that kind, in the order of the text.
	Spans []Span `json:"spans,omitzero"`
	// Grade is the answer of an ordinal task that applies to text, and Fillers of one that applies to fillers.
	Grade
	Fillers []Filler `json:"fillers,omitzero"`
}

// Span is a labelled, half-open range of the text, in Options.OffsetUnit.
type Span struct {
	Label string  `json:"label"`
	Start int     `json:"start"`
	End   int     `json:"end"`
	Text  string  `json:"text"`
	Score float64 `json:"score"`
}

// Grade is the likeliest of an ordinal task's classes, and a score from 1 to 5.
type Grade struct {
	Label         string             `json:"label,omitzero"`
	Score         float64            `json:"score,omitzero"`
	Probabilities map[string]float64 `json:"probabilities,omitzero"`
}

// Filler is a graded filler of a clarification, or a phrase that an edit inserted. Only the latter has offsets.
type Filler struct {
	Text  string `json:"text"`
	Start *int   `json:"start,omitempty"`
	End   *int   `json:"end,omitempty"`
	Grade
}

// Score runs the tasks on one text, and blocks until it has their answers or ctx
// ends. They are the same as Stream's. For throughput, call it from many
// goroutines. It does not bound their number, as Stream bounds its records.
func (p *Pipeline) Score(ctx context.Context, text string) (Result, error) {
	if err := ctx.Err(); err != nil {
		return Result{}, err
	}
	models, err := p.engine.Acquire()
	if err != nil {
		return Result{}, err
	}
	defer p.engine.Release(models)
	in, err := p.extract(ctx, p.texts, record.Record{Value: []byte(text)})
	if err != nil {
		return Result{}, err
	}
	result, err := p.process(ctx, &batch.Flow{}, models, in)
	if err != nil {
		return Result{}, err
	}
	p.observer.Ended(result.Outcome, result.Cause)
	return typed(result)
}

// typed reads the messages back, so that Score and Stream have one path and one cache.
func typed(result record.Result) (Result, error) {
	switch result.Outcome {
	case record.Failed:
		return Result{}, fmt.Errorf("%w: %s", ErrBadText, result.Reason)
	case record.Skipped:
		return Result{Skipped: result.Cause, Text: result.Text}, nil
	}
	answers, priority := make(map[string]Answer, len(result.Messages)), 0.0
	for _, message := range result.Messages {
		if !message.IsAnswer() {
			continue
		}
		var answer Answer
		if err := json.Unmarshal(message.Value, &answer); err != nil {
			return Result{}, err
		}
		answers[message.Task], priority = answer, max(priority, answer.Priority)
	}
	return Result{Text: result.Text, Priority: priority, Answers: answers}, nil
}
