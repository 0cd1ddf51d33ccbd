package eval

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/task"
)

// Calibrate fits every task's scores and thresholds on all the examples and saves them in
// the bundles, along with cross-fitted figures. name is recorded as their source.
func (t *Trial) Calibrate(name string) ([]Report, error) {
	tasks := t.tasks
	qualities := map[*bundle.Bundle]*bundle.Quality{}
	var reports []Report
	for _, tk := range tasks {
		if !slices.ContainsFunc(t.cases, func(c trialCase) bool { return len(goldLabels(c.Example, tk)) > 0 }) {
			return nil, fmt.Errorf("no example has a %s label, so there is nothing to fit a threshold to", tk.Name)
		}
		// A needed task may have been calibrated on these examples in an earlier run.
		earlier := t.calibratedHere(tk)
		refit := slices.DeleteFunc(tk.WithNeeds(), func(needed *task.Task) bool {
			return !slices.Contains(tasks, needed) && !slices.Contains(earlier, needed)
		})
		report := t.report(tk, refit)
		b := tk.Bundle
		if qualities[b] == nil {
			qualities[b] = &bundle.Quality{Examples: name, Digest: t.digest, Count: len(t.cases), Metrics: map[string]Metrics{}}
		}
		qualities[b].Metrics[tk.Name] = report.Metrics
		reports = append(reports, report)
	}

	fitTasks(tasks, t.cases, whole)
	for b, quality := range qualities {
		b.Quality = quality
		if err := b.Save(); err != nil {
			return nil, err
		}
	}
	for i, tk := range tasks {
		reports[i].Model = tk.ModelID()
	}
	return reports, nil
}

// fitTasks changes the tasks' heads and their screens' cuts in memory, and gives a function that undoes it.
// The saved copy is shallow, so a fit must replace a head's maps and not write to them.
func fitTasks(tasks []*task.Task, cases []trialCase, given portion) (restore func()) {
	saved, cuts := map[*bundle.Head]bundle.Head{}, map[*bundle.Member]float64{}
	// Heads are fitted to the ensemble alone, and the cuts to them.
	for _, tk := range screened(tasks) {
		for _, screen := range tk.Bundle.Screens() {
			cuts[screen], screen.Cut = screen.Cut, 0
		}
	}
	// Spans that locate a task come last, so that they see its fitted labels.
	tasks = slices.SortedStableFunc(slices.Values(tasks), func(a, b *task.Task) int { return cmp.Compare(a.Locates, b.Locates) })
	for _, tk := range tasks {
		saved[tk.Head()] = *tk.Head()
		switch own := labelled(cases, tk); tk.Kind {
		case bundle.MultiLabelKind:
			fitLabels(tk, own)
		case bundle.SpansKind:
			fitDetectorThreshold(tk, own)
			if tk.Locates != "" {
				fitSpanCalibration(tk, own)
			}
		case bundle.OrdinalKind:
			fitClassWeights(tk, own)
		}
	}
	for _, tk := range screened(tasks) {
		fitCuts(tk, cases, given)
	}
	return func() {
		for screen, before := range cuts {
			screen.Cut = before
		}
		for head, before := range saved {
			*head = before
		}
	}
}

// fitClassWeights scales the weights until each class's probabilities add up to
// its count, which is where the examples are likeliest.
func fitClassWeights(tk *task.Task, cases []trialCase) {
	const rounds = 30
	head := tk.Head()
	head.ClassWeights = slices.Repeat([]float64{1}, len(head.Labels))
	for range rounds {
		// Starting from 1 keeps a class that the examples lack above zero.
		observed, expected := slices.Repeat([]float64{1}, len(head.Labels)), slices.Repeat([]float64{1}, len(head.Labels))
		for _, a := range answer(tk, cases) {
			for i, grade := range task.GradesOf(a.answer) {
				observed[slices.Index(head.Labels, a.gold.Grades[i].Label)]++
				for k, label := range head.Labels {
					expected[k] += grade.Probabilities[label]
				}
			}
		}
		for k, weight := range head.ClassWeights {
			head.ClassWeights[k] = max(0.001, math.Round(1000*weight*observed[k]/expected[k])/1000)
		}
	}
}
