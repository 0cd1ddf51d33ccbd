package bundle

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// Screens gives the members that have a tier, in the order in which they run.
func (m *Manifest) Screens() (screens []*Member) {
	for i := range m.Members {
		if m.Members[i].Tier > 0 {
			screens = append(screens, &m.Members[i])
		}
	}
	slices.SortFunc(screens, func(a, b *Member) int { return a.Tier - b.Tier })
	return screens
}

// OutputsOf lists the tasks that a member's graph computes. One that only screens has no spans.
func (m *Manifest) OutputsOf(member Member) []string {
	if member.Weight == 0 {
		return m.MultiLabelTasks()
	}
	return m.TaskNames()
}

// MultiLabelTasks lists the tasks that a screen judges, in alphabetical order.
func (m *Manifest) MultiLabelTasks() []string {
	return slices.DeleteFunc(m.TaskNames(), func(task string) bool { return m.SpecOf(task).Kind != MultiLabelKind })
}

// Settles reports whether a screen's scores for one sentence group end its way through the tiers.
// It does not ask for the scores of a screen with no cut, which need not run.
func (m *Manifest) Settles(screen *Member, scores func(task string) []float32) bool {
	return screen.Cut > 0 && m.ExpectedLabels(scores) < screen.Cut
}

// ExpectedLabels adds up a screen's calibrated scores for one sentence group, over the multi-label
// tasks. It is infinite if a score reaches its threshold, so a settled group never has a label.
func (m *Manifest) ExpectedLabels(scores func(task string) []float32) (sum float64) {
	for _, task := range m.MultiLabelTasks() {
		head := m.Tasks[task]
		for k, raw := range scores(task) {
			label := head.Labels[k]
			score, given := head.Judge(label, raw)
			if given {
				return math.Inf(1)
			}
			// The cut was fitted to the bundle's thresholds, so a label counts for more when an override lowers its own.
			sum += score * max(1, head.storedThresholdOf(label)/head.ThresholdOf(label))
		}
	}
	return sum
}

// DropScreens sends every text to the ensemble while a program runs. It changes the bundle's ID, since it changes the answers.
func (b *Bundle) DropScreens() error {
	b.Members = slices.DeleteFunc(b.Members, func(member Member) bool { return member.Weight == 0 })
	for i := range b.Members {
		b.Members[i].Tier, b.Members[i].Cut = 0, 0
	}
	return b.rehash()
}

func (m *Manifest) validateTiers() error {
	screens := m.Screens()
	for i, screen := range screens {
		if screen.Tier != i+1 {
			return errors.New("the members' tiers must count from 1, with one member in each")
		}
	}
	if !slices.ContainsFunc(m.Members, func(member Member) bool { return member.Weight > 0 }) {
		return errors.New("it needs a member with a positive weight")
	}
	for _, task := range m.TaskNames() {
		spec := m.SpecOf(task)
		if len(screens) > 0 && spec.Kind != MultiLabelKind && m.Tasks[spec.Locates] == nil {
			return fmt.Errorf("a screen would hide texts from %s: it suits only multi-label tasks, and spans that locate them in the same bundle", task)
		}
	}
	return nil
}
