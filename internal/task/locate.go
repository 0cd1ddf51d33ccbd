package task

import (
	"cmp"
	"slices"
	"sort"

	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/model/ensemble"
	"github.com/suasion/suasion/internal/task/detect"
	"github.com/suasion/suasion/internal/task/phrase"
	"github.com/suasion/suasion/internal/text"
)

const (
	// leastFraction of its threshold is what a label must score in a sentence group to get spans there.
	leastFraction = 0.5
	// undetectedScore stands for the detector's where it proposed nothing.
	undetectedScore = 0.01
)

// Location is a predicted label's span, with the two scores that its own is estimated from.
type Location struct {
	Label string
	Words text.Range
	// LabelScore is the label's calibrated score in the sentence group where the span starts.
	DetectorScore, LabelScore float64
}

// Locate gives at least one span for each label that t.Located predicts, in the order of t's answer.
func (t *Task) Locate(post *Post, predictions Predictions) (all []Location) {
	located := t.Located.decision(predictions)
	if len(located.answer.Labels) == 0 {
		return nil
	}
	l := t.newLocator(post, located, predictions[t.Name].Prediction)
	for _, label := range located.answer.Labels {
		all = append(all, l.locate(label)...)
	}
	slices.SortStableFunc(all, func(a, b Location) int { return cmp.Or(a.Words.Start-b.Words.Start, a.Words.End-b.Words.End) })
	return all
}

// locator finds the spans of one text.
type locator struct {
	text    *text.Text
	groups  []text.Range
	phrases phrase.Finder
	// scores are the located task's for each group. A group that a screen settled has no spans.
	scores              [][]float32
	route               bundle.Route
	spans               ensemble.Prediction
	labelHead, spanHead *bundle.Head
	// fused has the spans of all labels, for a detector that fuses its members'.
	fused []detect.Span
}

func (t *Task) newLocator(post *Post, located *decision, spans ensemble.Prediction) *locator {
	l := &locator{
		text: post.Text, groups: post.Text.Groups(t.Located.Bundle.GroupWords), phrases: phrase.NewFinder(post.Text),
		scores: located.groups, route: located.route, labelHead: t.Located.Head(), spans: spans, spanHead: t.Head(),
	}
	if l.spans.Members != nil {
		l.fused = detect.Fuse(l.unsettledWords(), l.spanHead)
	}
	return l
}

// unsettledWords leaves out of each member's vectors those that serving would not have computed.
func (l *locator) unsettledWords() (members [][][]float32) {
	for _, words := range l.spans.Members {
		words = slices.Clone(words)
		for i, group := range l.groups {
			if l.route.IsSettled(i) {
				clear(words[group.Start:group.End])
			}
		}
		members = append(members, words)
	}
	return members
}

func (l *locator) locate(label string) []Location {
	index := slices.Index(l.labelHead.Labels, label)
	groupOf := func(word int) int {
		return sort.Search(len(l.groups), func(i int) bool { return l.groups[i].End > word })
	}
	scoreAt := func(word int) float64 { return l.labelHead.Calibrated(label, float64(l.scores[groupOf(word)][index])) }
	highest, _ := HighestGroup(l.scores, index)
	best := l.groups[highest]

	var found []detect.Span
	if k := slices.Index(l.spanHead.Labels, label); k >= 0 {
		for _, p := range l.overThreshold(k) {
			if !l.route.IsSettled(groupOf(p.Word)) && scoreAt(p.Word) >= leastFraction*l.labelHead.ThresholdOf(label) {
				found = append(found, l.readable(p)...)
			}
		}
		if !slices.ContainsFunc(found, func(s detect.Span) bool { return s.Words.Overlap(best) > 0 }) {
			found = append(found, l.strongest(k, best)...)
		}
	}
	if len(found) == 0 {
		found = []detect.Span{{Words: l.phrases.Longest(best), Score: undetectedScore}}
	}

	var locations []Location
	for _, span := range detect.Suppress(found, l.spanHead.Detector) {
		locations = append(locations, Location{label, span.Words, span.Score, scoreAt(span.Words.Start)})
	}
	return locations
}

func (l *locator) overThreshold(label int) (proposals []detect.Proposal) {
	if l.spans.Members == nil {
		return detect.Propose(l.spans.Vectors, l.spanHead, label, text.Range{End: len(l.text.Words)}, l.spanHead.Threshold)
	}
	for _, span := range l.fused {
		if span.Label == label {
			proposals = append(proposals, detect.Proposal{Span: span, Word: (span.Words.Start + span.Words.End - 1) / 2})
		}
	}
	return proposals
}

// strongest gives a group's best readable proposal, however weak.
func (l *locator) strongest(label int, group text.Range) []detect.Span {
	for _, p := range detect.Propose(l.spans.Vectors, l.spanHead, label, group, 0) {
		if parts := l.readable(p); len(parts) > 0 {
			return parts
		}
	}
	return nil
}

// readable comes before suppression, as two proposals can be trimmed to the same words.
func (l *locator) readable(p detect.Proposal) (parts []detect.Span) {
	for _, words := range l.phrases.In(snapEnd(l.text, p.Words, l.spanHead.Detector), p.Word) {
		parts = append(parts, detect.Span{Label: p.Label, Words: words, Score: p.Score})
	}
	return parts
}
