package eval

import (
	"context"
	"crypto/sha256"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/suasion/suasion/internal/eval/example"
	"github.com/suasion/suasion/internal/eval/metric"
	"github.com/suasion/suasion/internal/inference"
	"github.com/suasion/suasion/internal/model/batch"
	"github.com/suasion/suasion/internal/task"
	"github.com/suasion/suasion/internal/text"
)

// examplesInFlight is enough to fill batches.
const examplesInFlight = 256

// Trial holds the models' predictions of some examples. Predictions come before any
// threshold, so thresholds can be tried without running the models again.
type Trial struct {
	tasks  task.Set
	cases  []trialCase
	digest string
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

// NewTrial runs each example through those of the engine's tasks that it is labelled for.
func NewTrial(ctx context.Context, engine *inference.Engine, examples []*example.Example) (*Trial, error) {
	return newTrial(ctx, engine, examples, labelledFor)
}

// NewScreenTrial runs each example through all the engine's tasks, for CalibrateScreens.
func NewScreenTrial(ctx context.Context, engine *inference.Engine, examples []*example.Example) (*Trial, error) {
	return newTrial(ctx, engine, examples, func(_ *example.Example, tasks task.Set) task.Set { return tasks })
}

func newTrial(ctx context.Context, engine *inference.Engine, examples []*example.Example, tasksFor func(*example.Example, task.Set) task.Set) (*Trial, error) {
	models, err := engine.Acquire()
	if err != nil {
		return nil, err
	}
	defer engine.Release(models)
	trial := &Trial{tasks: models.Tasks, cases: make([]trialCase, len(examples)), digest: digest(examples)}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(examplesInFlight)
	var flow batch.Flow
	for i, e := range examples {
		group.Go(func() error {
			predictions, err := engine.PredictAll(ctx, &flow, models, e.Post, tasksFor(e, trial.tasks))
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
	for _, tk := range t.tasks {
		reports = append(reports, t.report(tk, t.calibratedHere(tk)))
	}
	return reports
}

// calibratedHere gives those of a task and its needs that were calibrated on these examples.
func (t *Trial) calibratedHere(tk *task.Task) []*task.Task {
	return slices.DeleteFunc(tk.WithNeeds(), func(needed *task.Task) bool {
		quality := needed.Bundle.Quality
		if quality != nil && quality.Digest == "" { // better to cross-fit needlessly than to flatter
			return quality.Count != len(t.cases)
		}
		return quality == nil || quality.Digest != t.digest
	})
}

func (t *Trial) report(tk *task.Task, refit []*task.Task) Report {
	answers := t.crossFitted(tk, refit)
	metrics := judgeOf(tk).measure(answers, tk.Head().Labels)
	if tk.Head().Target != nil {
		metrics["precision"], metrics["recall"] = metric.Matched(each(answers, labelFindings), tk.Head().Labels)
	}
	if isScreened(tk) {
		maps.Copy(metrics, measureScreens(answers))
	}
	return Report{Task: tk.Name, Model: tk.ModelID(), Examples: len(answers), CrossFitted: len(refit) > 0, Metrics: metrics}
}

// crossFitted answers a task, with the heads of refit fitted on one half for the other.
func (t *Trial) crossFitted(tk *task.Task, refit []*task.Task) (answers []answered) {
	for half, other := range halves(labelled(t.cases, tk)) {
		restore := fitTasks(refit, other, oneHalf)
		answers = append(answers, answer(tk, half)...)
		restore()
	}
	return answers
}

// portion says how much of the examples a fit is given.
type portion int

const (
	whole portion = iota
	oneHalf
)

// halves yields each half of the cases with the other.
func halves(cases []trialCase) iter.Seq2[[]trialCase, []trialCase] {
	var split [2][]trialCase
	for i, c := range cases {
		split[i%2] = append(split[i%2], c)
	}
	return func(yield func(half, other []trialCase) bool) {
		_ = yield(split[0], split[1]) && yield(split[1], split[0])
	}
}

func labelled(cases []trialCase, tk *task.Task) []trialCase {
	return slices.DeleteFunc(slices.Clone(cases), func(c trialCase) bool { return goldLabels(c.Example, tk) == nil })
}

func answer(tk *task.Task, cases []trialCase) []answered {
	answers := make([]answered, len(cases))
	for i, c := range cases {
		predictions, screened := c.predictions, screening{}
		if isScreened(tk) {
			route := tk.Route(predictions)
			screened = screening{route.AllSettled(), slices.ContainsFunc(predictions[tk.Name].Vectors, tk.HasLabel)}
			predictions = maps.Clone(predictions) // the case's own must suit the next fit too
			tk.Decide(predictions, route)
		}
		answers[i] = answered{c.Example, c.GoldFor(tk), tk.Answer(c.Post, predictions, task.Options{OffsetUnit: text.CodePoint}), screened}
	}
	return answers
}
