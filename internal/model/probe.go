package model

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/suasion/suasion/internal/model/batch"
	"github.com/suasion/suasion/internal/model/onnx"
	"github.com/suasion/suasion/internal/text"
)

// Probe tries a full window, which any sound model can take.
func (m *Member) Probe(device int) error {
	err := m.Try(device, batch.Shape{Sequences: 1, Width: m.Window})
	if err == nil || errors.Is(err, onnx.ErrNoCuDNN) {
		return err
	}
	return fmt.Errorf("a trial run with the manifest's window failed: %w", err)
}

// Try runs a batch that plain words fill to the brim, so that it needs as much memory as any of its shape.
func (m *Member) Try(device int, shape batch.Shape) error {
	width := min(shape.Width, m.Window)
	tokens, err := m.Tokenizer.Encode(strings.Repeat("this is a test ", width))
	if err != nil {
		return err
	}
	sequence := Sequence{Focus: text.Range{Start: 1, End: 2}}
	sequence.IDs, sequence.Segments, _ = m.Tokenizer.Single.Apply(tokens[:min(len(tokens), width-m.Tokenizer.Single.Overhead())])
	_, err = m.Run(device, slices.Repeat([]Sequence{sequence}, shape.Sequences), shape)
	return err
}
