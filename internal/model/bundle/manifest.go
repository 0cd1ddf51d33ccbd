// Package bundle reads, checks and writes the folders that models are kept in.
package bundle

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/suasion/suasion/internal/text"
)

// Format is the manifest version that this program writes. It also reads the earlier ones.
const Format = 2

// Manifest is the content of manifest.json.
type Manifest struct {
	Format     int    `json:"format"`
	Name       string `json:"name"`
	Normalizer int    `json:"normalizer"`
	// GroupWords is the size of the sentence groups that a text is read in; 0 reads it as one.
	GroupWords int              `json:"group_words"`
	Tasks      map[string]*Head `json:"tasks"`
	Members    []Member         `json:"members"`
	// ScreenRecall is the share of the ensemble's flagged texts that the cuts were fitted to pass on.
	ScreenRecall float64 `json:"screen_recall,omitempty"`
	// Files maps each file's path, relative to the bundle, to its SHA-256.
	Files map[string]string `json:"files"`
	Terms string            `json:"terms,omitempty"`
	// ResearchOnly says that some of the training data rules out commercial use.
	ResearchOnly bool            `json:"research_only,omitempty"`
	Credits      []string        `json:"credits,omitempty"`
	Recipe       json.RawMessage `json:"recipe,omitempty"`
	Quality      *Quality        `json:"quality,omitempty"`
}

// Member is one model of the ensemble, a screen before it, or both.
type Member struct {
	// Encoder names the pretrained model that it was tuned from.
	Encoder string `json:"encoder"`
	// Weight is its share of the ensemble's mean. It is 0 for a member that only screens.
	Weight float64 `json:"weight"`
	// Tier, from 1, makes it a screen. It settles a sentence group whose ExpectedLabels are
	// under Cut, and passes the others on to the next tier. The ensemble is the last.
	Tier      int     `json:"tier,omitempty"`
	Cut       float64 `json:"cut,omitempty"`
	Precision string  `json:"precision"`
	Graph     string  `json:"graph"`
	// Embeddings, if set, is the rest of the graph's file, which bundles can share.
	Embeddings string `json:"embeddings,omitempty"`
	Tokenizer  string `json:"tokenizer"`
	// Window is the most tokens in a sequence, special ones included. Neighbouring
	// windows share at least Overlap of them.
	Window  int `json:"window"`
	Overlap int `json:"overlap"`
}

// Head says how one task's output becomes an answer. The task's name is that of the graph's output.
type Head struct {
	Spec
	Labels []string `json:"labels"`
	// Threshold is the lowest score at which a label is predicted, or the lowest
	// detector score at which a span is.
	Threshold float64 `json:"threshold,omitempty"`
	// Thresholds replaces Threshold for the labels that it names.
	Thresholds map[string]float64 `json:"thresholds,omitempty"`
	// Weights says how much each label counts towards a text's priority. One that it does not name has 1.
	Weights map[string]float64 `json:"weights,omitempty"`
	// Calibration maps each label's score. One that it does not name keeps the model's.
	Calibration map[string]Platt `json:"calibration,omitempty"`
	// SpanCalibration scores the spans of a task that locates another. Nil means DefaultSpanCalibration.
	SpanCalibration *SpanCalibration `json:"span_calibration,omitempty"`
	Detector        *Detector        `json:"detector,omitempty"`
	// ClassWeights move an ordinal task's probabilities from the class balance of
	// the training data to that of the calibration data.
	ClassWeights []float64 `json:"class_weights,omitempty"`
	Target       *Target   `json:"target,omitempty"`

	// Overrides is set by Bundle.Override.
	Overrides Overrides `json:"-"`
}

// Detector describes a span head.
type Detector struct {
	// PerLabel gives each label its own proposals, so that spans of different
	// labels can coincide. Otherwise a word proposes one span and picks its label.
	PerLabel bool `json:"per_label"`
	// MaxIoU is the overlap above which non-maximum suppression drops the weaker of two spans.
	MaxIoU          float64 `json:"max_iou"`
	TrimPunctuation bool    `json:"trim_punctuation"`
	// SnapEnds moves a span's end to a sentence's that is near.
	SnapEnds bool `json:"snap_ends,omitempty"`
	// FusionIoU, if set, decodes each member alone and fuses the spans that
	// overlap by more than this. Otherwise the members' outputs are averaged first.
	FusionIoU float64 `json:"fusion_iou,omitempty"`
}

// Quality is what calibration measured.
type Quality struct {
	// Examples is the name of the file, and Digest identifies its texts. A migrated bundle has no digest.
	Examples string `json:"examples"`
	Digest   string `json:"digest"`
	Count    int    `json:"count"`
	// Metrics is by task, then by metric.
	Metrics map[string]map[string]float64 `json:"metrics"`
}

// TaskNames lists the bundle's tasks in alphabetical order.
func (m *Manifest) TaskNames() []string {
	names := slices.AppendSeq(make([]string, 0, len(m.Tasks)), maps.Keys(m.Tasks))
	slices.Sort(names)
	return names
}

// TermsOfUse gives Terms, led by the restriction to research if they do not state it themselves.
func (m *Manifest) TermsOfUse() string {
	if m.ResearchOnly && !restrictsToResearch(m.Terms) {
		return strings.TrimSpace("For research and evaluation only. " + m.Terms)
	}
	return m.Terms
}

func restrictsToResearch(terms string) bool {
	return strings.Contains(strings.ToLower(terms), "research and evaluation only")
}

// Channels is the size of the last axis of the task's graph output.
func (m *Manifest) Channels(task string) int {
	head := m.Tasks[task]
	switch {
	case m.SpecOf(task).Kind == OrdinalKind:
		return len(head.Labels) + 1
	case head.Detector == nil:
		return len(head.Labels)
	case head.Detector.PerLabel:
		return 3 * len(head.Labels)
	}
	return 3 + len(head.Labels)
}

func (m *Manifest) validate() error {
	switch {
	case m.Normalizer < 1 || m.Normalizer > text.Version:
		return fmt.Errorf("it was trained with normalizer %d, and this program reads 1 to %d", m.Normalizer, text.Version)
	case m.Name == "" || len(m.Tasks) == 0 || len(m.Members) == 0:
		return errors.New("it needs a name, a task and a member")
	case m.GroupWords < 0:
		return errors.New("group_words is negative")
	case m.ScreenRecall < 0 || m.ScreenRecall > 1:
		return errors.New("screen_recall must lie between 0 and 1")
	}
	for _, task := range m.TaskNames() {
		if err := m.Tasks[task].validate(task); err != nil {
			return fmt.Errorf("task %q: %w", task, err)
		}
	}
	for _, task := range m.TaskNames() {
		readsText := func(other string) bool { return m.SpecOf(other).AppliesTo != Fillers }
		if !readsText(task) && slices.ContainsFunc(m.TaskNames(), readsText) {
			return fmt.Errorf("%s reads fillers and the other tasks read text, so it needs a bundle of its own", task)
		}
	}
	for i, member := range m.Members {
		switch {
		case member.Weight < 0 || member.Weight == 0 && member.Tier <= 0:
			return fmt.Errorf("member %d: weight must be positive, or 0 for a member with a tier", i+1)
		case member.Window < 16 || member.Overlap < 0 || member.Overlap > member.Window/2:
			return fmt.Errorf("member %d: window must be at least 16, and overlap from 0 to half of it", i+1)
		}
	}
	return m.validateTiers()
}

func (h *Head) validate(task string) error {
	if h == nil || len(h.Labels) == 0 {
		return errors.New("it has no labels")
	}
	spec := h.WithDefaults(task)
	if err := cmp.Or(CheckTaskName(task), spec.validate(task)); err != nil {
		return err
	}
	switch {
	case len(slices.Compact(slices.Sorted(slices.Values(h.Labels)))) != len(h.Labels):
		return errors.New("a label is listed twice")
	case (h.Detector != nil) != (spec.Kind == SpansKind):
		return errors.New("a task of the kind spans needs a detector, and no other takes one")
	case spec.Kind == OrdinalKind && (len(h.ClassWeights) != len(h.Labels) || slices.Min(h.ClassWeights) <= 0):
		return errors.New("it needs a positive class weight for each label")
	case spec.Kind != OrdinalKind && (h.Threshold <= 0 || h.Threshold >= 1):
		return errors.New("threshold must lie between 0 and 1")
	}
	return h.validateCalibration(spec)
}
