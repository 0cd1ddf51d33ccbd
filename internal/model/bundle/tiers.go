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

// Route is the way of a text's sentence groups through the tiers.
type Route struct {
	// SettledBy holds the tier of the screen that settled each group, or 0 if none did.
	SettledBy []int
	// LastTier is the last that the text needed. The ensemble's follows the screens'.
	LastTier int
}

// IsSettled reports whether a screen settled the group.
func (r Route) IsSettled(group int) bool { return r.SettledBy[group] > 0 }

// AllSettled reports whether no group is left for the ensemble.
func (r Route) AllSettled() bool { return !slices.Contains(r.SettledBy, 0) }

// ScreenScores holds one screen's scores, by multi-label task and then by sentence group.
type ScreenScores map[string][][]float32

// Route takes each sentence group through the screens until one settles it. read gives a screen's scores for
// the groups that are not settled so far, and is the only source of errors. A screen with no cut is not read.
func (m *Manifest) Route(groups int, read func(tier int, soFar Route) (ScreenScores, error)) (Route, error) {
	screens := m.Screens()
	route := Route{SettledBy: make([]int, groups), LastTier: len(screens) + 1}
	for _, screen := range screens {
		if screen.Cut == 0 {
			continue
		}
		scores, err := read(screen.Tier, route)
		if err != nil {
			return Route{}, err
		}
		for group := range groups {
			if !route.IsSettled(group) && m.ExpectedLabels(scores, group) < screen.Cut {
				route.SettledBy[group] = screen.Tier
			}
		}
		if route.AllSettled() {
			route.LastTier = screen.Tier
			break
		}
	}
	return route, nil
}

// ExpectedLabels adds up a screen's calibrated scores for one sentence group, over the multi-label
// tasks. It is infinite if a score reaches its threshold, so a settled group never has a label.
func (m *Manifest) ExpectedLabels(scores ScreenScores, group int) (sum float64) {
	for _, task := range m.MultiLabelTasks() {
		head := m.Tasks[task]
		for k, raw := range scores[task][group] {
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
