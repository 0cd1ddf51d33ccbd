package bundle

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
)

// Platt is Platt scaling: a line over a score's logit.
type Platt struct {
	Slope float64 `json:"slope"`
	Bias  float64 `json:"bias"`
}

// SpanCalibration is a logistic model of whether a located span is right.
type SpanCalibration struct {
	// Detector weighs the logit of the detector's score, and Label that of the
	// label's calibrated score in the span's sentence group.
	Detector float64 `json:"detector"`
	Label    float64 `json:"label"`
	Bias     float64 `json:"bias"`
}

// DefaultSpanCalibration serves a bundle that has no fit, and is the prior of one.
var DefaultSpanCalibration = SpanCalibration{Detector: 0.2, Label: 0.5, Bias: -0.2}

// ThresholdOf gives the lowest calibrated score at which a label is predicted.
func (h *Head) ThresholdOf(label string) float64 {
	if set, ok := h.Overrides.Thresholds[label]; ok {
		return set
	}
	return h.storedThresholdOf(label)
}

func (h *Head) storedThresholdOf(label string) float64 {
	if own, ok := h.Thresholds[label]; ok {
		return own
	}
	return h.Threshold
}

// WeightOf says how much a label counts towards a text's priority.
func (h *Head) WeightOf(label string) float64 {
	if set, ok := h.Overrides.Weights[label]; ok {
		return set
	}
	if own, ok := h.Weights[label]; ok {
		return own
	}
	return 1
}

// Calibrated turns the model's score for a label into a probability.
func (h *Head) Calibrated(label string, score float64) float64 {
	if platt, ok := h.Calibration[label]; ok {
		return Sigmoid(platt.Slope*Logit(score) + platt.Bias)
	}
	return score
}

// Judge gives a label's score as it is published, and says whether that reaches the label's threshold.
func (h *Head) Judge(label string, raw float32) (score float64, given bool) {
	score = Published(h.Calibrated(label, float64(raw)))
	return score, score >= h.ThresholdOf(label)
}

// SpanScore estimates the probability that a located span is right.
func (h *Head) SpanScore(detectorScore, labelScore float64) float64 {
	c := DefaultSpanCalibration
	if h.SpanCalibration != nil {
		c = *h.SpanCalibration
	}
	return Sigmoid(c.Detector*Logit(detectorScore) + c.Label*Logit(labelScore) + c.Bias)
}

// Published rounds away digits that mean nothing and cost bytes.
func Published(score float64) float64 { return math.Round(score*1e4) / 1e4 }

// Logit is finite for 0 and 1, to which a float32 score can round.
func Logit(score float64) float64 {
	const margin = 1e-7
	score = min(max(score, margin), 1-margin)
	return math.Log(score / (1 - score))
}

// Sigmoid is the inverse of Logit.
func Sigmoid(logit float64) float64 { return 1 / (1 + math.Exp(-logit)) }

func (h *Head) validateCalibration(spec Spec) error {
	switch c := h.SpanCalibration; {
	case spec.Kind != MultiLabelKind && len(h.Thresholds)+len(h.Calibration) > 0:
		return errors.New("only a multi-label task takes thresholds and calibration by label")
	case spec.Kind != MultiLabelKind && (len(h.Weights) > 0 || h.Target != nil):
		return errors.New("only a multi-label task takes weights and a target")
	case c != nil && spec.Locates == "":
		return errors.New("only spans take a span_calibration, and only if they locate another task")
	case c != nil && min(c.Detector, c.Label) < 0:
		return errors.New("span_calibration has a negative weight")
	}
	for _, label := range slices.Sorted(maps.Keys(h.Thresholds)) {
		switch threshold := h.Thresholds[label]; {
		case !slices.Contains(h.Labels, label):
			return fmt.Errorf("thresholds names %q, which is not one of its labels", label)
		case threshold <= 0 || threshold >= 1:
			return fmt.Errorf("the threshold of %q must lie between 0 and 1", label)
		}
	}
	for _, label := range slices.Sorted(maps.Keys(h.Weights)) {
		switch weight := h.Weights[label]; {
		case !slices.Contains(h.Labels, label):
			return fmt.Errorf("weights names %q, which is not one of its labels", label)
		case weight < 0 || weight > MaxWeight:
			return fmt.Errorf("the weight of %q must be from 0 to %d", label, MaxWeight)
		}
	}
	for _, label := range slices.Sorted(maps.Keys(h.Calibration)) {
		switch {
		case !slices.Contains(h.Labels, label):
			return fmt.Errorf("calibration names %q, which is not one of its labels", label)
		case h.Calibration[label].Slope <= 0:
			return fmt.Errorf("the calibration of %q needs a positive slope", label)
		}
	}
	return nil
}
