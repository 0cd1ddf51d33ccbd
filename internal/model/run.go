package model

import (
	"errors"
	"fmt"
	"slices"

	"github.com/suasion/suasion/internal/model/batch"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/text"
)

// Sequence is one input to a graph, unpadded.
type Sequence struct {
	IDs      []int32
	Segments []int32
	// Focus is the tokens that an ordinal task grades: a filler's, or all of a text's.
	Focus text.Range
}

// Output is a sequence's values by task: one vector, or for a detector one for each token.
type Output map[string][]float32

func isNotFinite(v float32) bool { return v-v != 0 }

func inputNames(manifest *bundle.Manifest) []string {
	names := []string{"input_ids", "attention_mask", "token_type_ids"}
	if manifest.HasKind(bundle.OrdinalKind) {
		names = append(names, "focus_mask")
	}
	return names
}

// Run pads the sequences to a shape, no wider than the window, and runs them as one
// batch on the calling thread. device counts from 0 up to Devices.Count.
func (m *Member) Run(device int, sequences []Sequence, padded batch.Shape) ([]Output, error) {
	width := min(padded.Width, m.Window)
	size := padded.Sequences * width
	ids, mask, segments, focus := make([]int64, size), make([]int64, size), make([]int64, size), make([]int64, size)
	for r, sequence := range sequences {
		for i, id := range sequence.IDs {
			at := r*width + i
			ids[at], mask[at], segments[at] = int64(id), 1, int64(sequence.Segments[i])
			if i >= sequence.Focus.Start && i < sequence.Focus.End {
				focus[at] = 1
			}
		}
	}
	for at := len(sequences) * width; at < size; at += width {
		mask[at], focus[at] = 1, 1 // a sequence with no token would divide by zero
	}
	inputs := [][]int64{ids, mask, segments, focus}[:len(m.inputs)]
	tensors, err := m.sessions[device].Run(padded.Sequences, width, inputs...)
	if err != nil {
		return nil, err
	}

	outputs := make([]Output, len(sequences))
	for r := range outputs {
		outputs[r] = Output{}
	}
	for t, task := range m.tasks {
		shape := []int64{int64(padded.Sequences), int64(m.manifest.Channels(task))}
		if m.manifest.Tasks[task].Detector != nil {
			shape = slices.Insert(shape, 1, int64(width))
		}
		if !slices.Equal(tensors[t].Shape, shape) {
			return nil, fmt.Errorf("output %q has shape %v, but the manifest implies %v", task, tensors[t].Shape, shape)
		}
		stride := len(tensors[t].Values) / padded.Sequences
		if slices.ContainsFunc(tensors[t].Values[:len(sequences)*stride], isNotFinite) {
			return nil, errors.New("the model gave NaN or infinity")
		}
		for r := range sequences {
			outputs[r][task] = tensors[t].Values[r*stride : (r+1)*stride]
		}
	}
	return outputs, nil
}
