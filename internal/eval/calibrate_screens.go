package eval

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/suasion/suasion/internal/eval/example"
	"github.com/suasion/suasion/internal/eval/fit"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/task"
)

// DefaultScreenRecall is the share of the ensemble's flagged texts that a bundle's screens together pass on.
const DefaultScreenRecall = 0.985

// AimScreens sets the recall that the cuts are fitted for. With 0, each bundle keeps its own.
func (t *Trial) AimScreens(recall float64) error {
	if recall > 0 && len(screened(t.tasks)) == 0 {
		return errors.New("none of the bundles that the examples are for has a screen")
	}
	for _, tk := range screened(t.tasks) {
		tk.Bundle.ScreenRecall = cmp.Or(recall, tk.Bundle.ScreenRecall, DefaultScreenRecall)
	}
	return nil
}

// ReadScreenExamples reads a file whose examples need no labels, and gives the tasks that stand for the served bundles with screens.
// It leaves out examples with no text, which the service would skip.
func ReadScreenExamples(path string, served task.Set) ([]*example.Example, task.Set, error) {
	tasks := screened(served)
	if len(tasks) == 0 {
		return nil, nil, fmt.Errorf("there is no cut to fit: no screen judges any of the tasks %v", served.Names())
	}
	examples, err := example.Read(path, func(*example.Example) error { return nil })
	if err != nil {
		return nil, nil, err
	}
	examples = slices.DeleteFunc(examples, func(e *example.Example) bool { return e.Post.Text.IsBlank() })
	if len(examples) == 0 {
		return nil, nil, fmt.Errorf("no example in %s has a text", path)
	}
	return examples, tasks, nil
}

// CalibrateScreens fits and saves only the cuts. They follow the ensemble's answers, so the examples' labels play no part.
func (t *Trial) CalibrateScreens() (reports []Report, _ error) {
	for _, tk := range screened(t.tasks) {
		var answers []answered
		for half, other := range halves(t.cases) {
			fitCuts(tk, other, oneHalf)
			answers = append(answers, answer(tk, half)...)
		}
		fitCuts(tk, t.cases, whole)
		if quality := tk.Bundle.Quality; quality != nil {
			quality.Metrics = nil // they were measured with other cuts
		}
		if err := tk.Bundle.Save(); err != nil {
			return nil, err
		}
		reports = append(reports, Report{Task: tk.Name, Model: tk.ModelID(), Examples: len(answers), CrossFitted: true, Metrics: measureScreens(answers)})
	}
	return reports, nil
}

// screened gives one multi-label task of each bundle that has screens.
func screened(tasks task.Set) (found task.Set) {
	for _, tk := range tasks {
		if isScreened(tk) && !slices.ContainsFunc(found, func(other *task.Task) bool { return other.Bundle == tk.Bundle }) {
			found = append(found, tk)
		}
	}
	return found
}

func isScreened(tk *task.Task) bool {
	return tk.Kind == bundle.MultiLabelKind && len(tk.Bundle.Screens()) > 0
}

// fitCuts lets each of the bundle's screens lose an equal share of the texts that the ensemble flags.
// Every task must keep that recall, however rare its labels, so the lowest of their cuts holds.
func fitCuts(of *task.Task, cases []trialCase, given portion) {
	// A half counts twice, or it could be too small for a cut when the whole is not, and its figures would be of no screen.
	if given == oneHalf {
		cases = slices.Repeat(cases, 2)
	}
	b := of.Bundle
	screens := b.Screens()
	loss := (1 - cmp.Or(b.ScreenRecall, DefaultScreenRecall)) / float64(len(screens))
	for _, screen := range screens {
		screen.Cut = math.Inf(1)
		for _, name := range b.MultiLabelTasks() {
			tk := &task.Task{Name: name, Bundle: b}
			screen.Cut = min(screen.Cut, fit.Cut(flaggedByScreen(tk, screen.Tier, cases), loss))
		}
	}
}

// flaggedByScreen gives, for each text that the ensemble flags, the highest cut at which a screen would pass on a flagged group of it.
func flaggedByScreen(tk *task.Task, tier int, cases []trialCase) (all []float64) {
	for _, c := range cases {
		highest := -1.0
		for group, scores := range c.predictions[tk.Name].Vectors {
			if tk.HasLabel(scores) {
				highest = max(highest, tk.Bundle.ExpectedLabels(tk.ScreenScores(c.predictions, tier), group))
			}
		}
		if highest >= 0 {
			all = append(all, highest)
		}
	}
	return all
}

// screening is what the screens did with one text.
type screening struct{ settled, flaggedByEnsemble bool }

// measureScreens gives the share of texts that never reach the ensemble, and that of its flagged texts which stay flagged.
func measureScreens(answers []answered) Metrics {
	var settled, flagged, kept float64
	for _, a := range answers {
		if a.settled {
			settled++
		}
		if a.flaggedByEnsemble {
			flagged++
		}
		if len(a.answer.PredictedLabels()) > 0 {
			kept++
		}
	}
	metrics := Metrics{"screen_settled": settled / float64(len(answers))}
	if flagged > 0 {
		metrics["screen_recall"] = kept / flagged
	}
	return metrics
}

// IdleScreens says, after calibration, which screens will settle nothing.
func (t *Trial) IdleScreens() (lines []string) {
	for _, tk := range screened(t.tasks) {
		for _, screen := range tk.Bundle.Screens() {
			if screen.Cut == 0 {
				lines = append(lines, fmt.Sprintf("%s: too few of these examples are flagged to show a recall of %v, so the screen of tier %d passes on every text",
					tk.Name, tk.Bundle.ScreenRecall, screen.Tier))
			}
		}
	}
	return lines
}
