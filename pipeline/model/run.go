package model

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/suasion/suasion/pipeline/model/bundle"
	"github.com/suasion/suasion/pipeline/text"
)

// Row is one input to a graph, unpadded.
type Row struct {
	IDs      []int32
	Segments []int32
	// Focus is the filler's tokens, for plausibility.
	Focus text.Range
}

// Output is a row's values by task: one vector, or for a detector one for each token.
type Output map[string][]float32

// Finite reports whether the output is free of NaN and infinity.
func (o Output) Finite() bool {
	for _, values := range o {
		for _, v := range values {
			if math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) {
				return false
			}
		}
	}
	return true
}

func (m *Member) inputNames() []string {
	names := []string{"input_ids", "attention_mask", "token_type_ids"}
	if m.manifest.Tasks[bundle.Plausibility] != nil {
		names = append(names, "focus_mask")
	}
	return names
}

// Run pads the rows to width, or to the window if that is less, and runs them
// as one batch on the calling thread.
func (m *Member) Run(rows []Row, width int) ([]Output, error) {
	width = min(width, m.Window)
	size := len(rows) * width
	ids, mask, segments, focus := make([]int64, size), make([]int64, size), make([]int64, size), make([]int64, size)
	for r, row := range rows {
		for i, id := range row.IDs {
			at := r*width + i
			ids[at], mask[at], segments[at] = int64(id), 1, int64(row.Segments[i])
			if i >= row.Focus.Start && i < row.Focus.End {
				focus[at] = 1
			}
		}
	}
	inputs := [][]int64{ids, mask, segments, focus}[:len(m.inputNames())]
	tensors, err := m.session.Run(len(rows), width, inputs...)
	if err != nil {
		return nil, err
	}

	outputs := make([]Output, len(rows))
	for r := range outputs {
		outputs[r] = Output{}
	}
	for t, task := range m.tasks {
		shape := []int64{int64(len(rows)), int64(m.manifest.Channels(task))}
		if m.manifest.Tasks[task].Detector != nil {
			shape = slices.Insert(shape, 1, int64(width))
		}
		if !slices.Equal(tensors[t].Shape, shape) {
			return nil, fmt.Errorf("output %q has shape %v, but the manifest implies %v", task, tensors[t].Shape, shape)
		}
		stride := len(tensors[t].Values) / len(rows)
		for r := range rows {
			outputs[r][task] = tensors[t].Values[r*stride : (r+1)*stride]
		}
	}
	return outputs, nil
}

// probe runs the widest row, so that a graph which does not fit its manifest
// stops the start and does not fail the stream record by record.
func (m *Member) probe() error {
	row := Row{IDs: make([]int32, m.Window), Segments: make([]int32, m.Window), Focus: text.Range{Start: 1, End: 2}}
	outputs, err := m.Run([]Row{row}, m.Window)
	if err != nil {
		return fmt.Errorf("a trial run with the manifest's window failed: %w", err)
	}
	if !outputs[0].Finite() {
		return errors.New("a trial run gave NaN or infinity")
	}
	return nil
}
