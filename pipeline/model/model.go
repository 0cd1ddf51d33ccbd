// Package model loads a bundle's members and runs batches through them. The
// two native libraries are imported only below here.
package model

import (
	"errors"
	"fmt"

	"github.com/suasion/suasion/pipeline/model/bundle"
	"github.com/suasion/suasion/pipeline/model/onnx"
	"github.com/suasion/suasion/pipeline/model/tokenizer"
)

// Device is where graphs run.
type Device string

// The devices.
const (
	CPU  Device = "cpu"
	CUDA Device = "cuda"
)

// Model is a bundle in memory. A single model is an ensemble of one.
type Model struct {
	Bundle  *bundle.Bundle
	Members []*Member
}

// Member is one tokenizer and one graph.
type Member struct {
	bundle.Member
	Tokenizer *tokenizer.Tokenizer

	manifest *bundle.Manifest
	tasks    []string
	session  *onnx.Session
}

// OpenTokenizers loads enough of a bundle to encode text, so it works on a
// bundle that has not been trained yet.
func OpenTokenizers(b *bundle.Bundle) (*Model, error) {
	m := &Model{Bundle: b}
	for _, spec := range b.Members {
		definition, err := b.ReadFile(spec.Tokenizer)
		if err != nil {
			return nil, m.abandon(err)
		}
		tok, err := tokenizer.New(definition)
		if err != nil {
			return nil, m.abandon(fmt.Errorf("%s: %w", spec.Tokenizer, err))
		}
		m.Members = append(m.Members, &Member{Member: spec, Tokenizer: tok, manifest: &b.Manifest, tasks: b.TaskNames()})
	}
	return m, nil
}

// Open loads a bundle and tries each graph once. onnx.Load must have succeeded.
func Open(b *bundle.Bundle, device Device) (*Model, error) {
	m, err := OpenTokenizers(b)
	if err != nil {
		return nil, err
	}
	for _, member := range m.Members {
		if err := member.openGraph(b, device); err != nil {
			return nil, m.abandon(err)
		}
	}
	return m, nil
}

func (m *Member) openGraph(b *bundle.Bundle, device Device) error {
	if device == CUDA && m.Precision == "int8" {
		return errors.New("its int8 operators have no CUDA kernels and would run on the CPU: export it as float32, or use --device cpu")
	}
	graph := onnx.Graph{Inputs: m.inputNames(), Outputs: m.tasks, CUDA: device == CUDA}
	var err error
	if graph.Content, err = b.ReadFile(m.Graph); err != nil {
		return err
	}
	if m.Embeddings != "" {
		table, err := b.ReadFile(m.Embeddings)
		if err != nil {
			return err
		}
		// Protocol buffers merge when joined. ONNX's external data would be mapped
		// from the file, and copying a new bundle over it would crash the service.
		graph.Content = append(graph.Content, table...)
	}
	if m.session, err = onnx.Open(graph); err == nil {
		err = m.Probe()
	}
	if err != nil {
		return fmt.Errorf("%s: %w", m.Graph, err)
	}
	return nil
}

func (m *Model) abandon(cause error) error {
	return errors.Join(fmt.Errorf("bundle %s: %w", m.Bundle.Dir, cause), m.Close())
}

// Close frees the native memory. No call may be in progress.
func (m *Model) Close() error {
	var errs []error
	for _, member := range m.Members {
		errs = append(errs, member.Tokenizer.Close())
		if member.session != nil {
			errs = append(errs, member.session.Close())
		}
	}
	return errors.Join(errs...)
}
