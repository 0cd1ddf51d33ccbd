package eval

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/suasion/suasion/internal/eval/example"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/task"
	"github.com/suasion/suasion/internal/text"
	"github.com/suasion/suasion/pipeline"
)

// examplesInFlight is enough to fill batches.
const examplesInFlight = 256

// Trial holds the models' predictions of some examples. Predictions come before any
// threshold, so thresholds can be tried without running the models again.
type Trial struct {
	pipeline *pipeline.Pipeline
	cases    []trialCase
	digest   string
}

type trialCase struct {
	*example.Example
	predictions task.Predictions
}

// Report is one task's figures.
type Report struct {
	Task     string `json:"task"`
	Model    string `json:"model"`
	Examples int    `json:"examples"`
	// CrossFitted says that the bundle was calibrated on these examples, so each
	// half was scored with a calibration fitted on the other.
	CrossFitted bool    `json:"cross_fitted"`
	Metrics     Metrics `json:"metrics"`
}

// NewTrial reads the examples through the pipeline.
func NewTrial(ctx context.Context, p *pipeline.Pipeline, examples []*example.Example) (*Trial, error) {
	trial := &Trial{pipeline: p, cases: make([]trialCase, len(examples)), digest: digest(examples)}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(examplesInFlight)
	for i, e := range examples {
		group.Go(func() error {
			predictions, err := p.Read(ctx, e.Post, labelledFor(e, p.Tasks()))
			if err != nil {
				return fmt.Errorf("line %d: %w", e.Line, err)
			}
			trial.cases[i] = trialCase{e, predictions}
			return nil
		})
	}
	return trial, group.Wait()
}

// digest identifies the examples by their words, in any order. It takes them
// before normalising, so that it outlasts a change to those rules.
func digest(examples []*example.Example) string {
	var texts [][]string
	for _, e := range examples {
		texts = append(texts, strings.Fields(e.Post.Text.Original))
		for _, filling := range e.Post.Fillings {
			texts = append(texts, strings.Fields(filling.Passage.Original))
		}
	}
	slices.SortFunc(texts, slices.Compare)
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", texts)))
}

// Reports measures each task. A bundle is never scored with thresholds that
// were fitted on these same examples.
func (t *Trial) Reports() []Report {
	var reports []Report
	for _, tk := range t.pipeline.Tasks() {
		reports = append(reports, t.report(tk, t.calibratedHere(tk)))
	}
	return reports
}

// calibratedHere gives those of a task and its needs that were calibrated on these examples.
func (t *Trial) calibratedHere(tk *task.Task) []*task.Task {
	return slices.DeleteFunc(tk.WithNeeds(), func(needed *task.Task) bool {
		quality := t.pipeline.Bundle(needed).Quality
		if quality != nil && quality.Digest == "" { // better to cross-fit needlessly than to flatter
			return quality.Count != len(t.cases)
		}
		return quality == nil || quality.Digest != t.digest
	})
}

func (t *Trial) report(tk *task.Task, refit []*task.Task) Report {
	answers := t.crossFitted(tk, refit)
	return Report{
		Task: tk.Name, Model: t.pipeline.ModelID(tk), Examples: len(answers), CrossFitted: len(refit) > 0,
		Metrics: judges[tk.Name].measure(answers, t.head(tk).Labels),
	}
}

// crossFitted answers a task, with the heads of refit fitted on one half for the other.
func (t *Trial) crossFitted(tk *task.Task, refit []*task.Task) (answers []answered) {
	var halves [2][]trialCase
	for i, c := range labelled(t.cases, tk) {
		halves[i%2] = append(halves[i%2], c)
	}
	for i, half := range halves {
		restore := t.fit(refit, halves[1-i])
		answers = append(answers, answer(tk, half)...)
		restore()
	}
	return answers
}

func (t *Trial) head(tk *task.Task) *bundle.Head { return t.pipeline.Bundle(tk).Tasks[tk.Name] }

func labelled(cases []trialCase, tk *task.Task) []trialCase {
	return slices.DeleteFunc(slices.Clone(cases), func(c trialCase) bool { return goldLabels(c.Example, tk.Name) == nil })
}

func answer(tk *task.Task, cases []trialCase) []answered {
	answers := make([]answered, len(cases))
	for i, c := range cases {
		answers[i] = answered{c.Example, tk.Answer(c.Post, c.predictions, task.Options{OffsetUnit: text.CodePoint})}
	}
	return answers
}
