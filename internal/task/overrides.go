package task

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/suasion/suasion/internal/model/bundle"
)

// Override replaces the bundles' weights and thresholds. A key is a label, for every
// multi-label task that has it, or TASK:LABEL for one of them, which then comes first.
func (s Set) Override(o bundle.Overrides) error {
	tasks := s.Where(func(t *Task) bool { return t.Kind == bundle.MultiLabelKind })
	faults := slices.Concat(tasks.unknownLabels("weight", o.Weights), tasks.unknownLabels("threshold", o.Thresholds))
	for _, t := range tasks {
		faults = append(faults, t.Bundle.Override(t.Name, bundle.Overrides{Weights: t.own(o.Weights), Thresholds: t.own(o.Thresholds)}))
	}
	return errors.Join(faults...)
}

// HasLabel reports whether Override would accept the key.
func (s Set) HasLabel(key string) bool {
	return slices.ContainsFunc(s, func(t *Task) bool {
		return t.Kind == bundle.MultiLabelKind && len(t.own(map[string]float64{key: 0})) > 0
	})
}

func (t *Task) qualified(label string) string { return t.Name + ":" + label }

// own picks the values that concern the task, by their bare labels.
func (t *Task) own(values map[string]float64) map[string]float64 {
	picked := map[string]float64{}
	for _, label := range t.Head().Labels {
		for _, key := range []string{label, t.qualified(label)} {
			if value, ok := values[key]; ok {
				picked[label] = value
			}
		}
	}
	return picked
}

func (s Set) unknownLabels(setting string, values map[string]float64) (faults []error) {
	var known []string
	for _, t := range s {
		for _, label := range t.Head().Labels {
			known = append(known, label, t.qualified(label))
		}
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if len(known) == 0 {
			faults = append(faults, fmt.Errorf("setting %s names %q, but the models have no multi-label task", setting, key))
		} else if !slices.Contains(known, key) {
			faults = append(faults, fmt.Errorf("setting %s names %q, which is no label of %s; the nearest is %q",
				setting, key, strings.Join(s.Names(), " or "), NearestLabel(key, known)))
		}
	}
	return faults
}

// NearestLabel prefers a label that holds what was typed, since people shorten the long ones.
func NearestLabel(typed string, known []string) string {
	typed = strings.ToLower(typed)
	distance := func(label string) int {
		if label = strings.ToLower(label); label == typed {
			return -1
		} else if strings.Contains(label, typed) {
			return 0
		}
		start := label[:min(len(label), len(typed))]
		return min(levenshtein.ComputeDistance(typed, label), levenshtein.ComputeDistance(typed, start)+1)
	}
	return slices.MinFunc(known, func(a, b string) int { return distance(a) - distance(b) })
}
