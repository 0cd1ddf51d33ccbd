// Package model loads a bundle's members and runs batches through them. The
// two native libraries are imported only below here.
package model

import (
	"errors"
	"fmt"

	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/model/onnx"
	"github.com/suasion/suasion/internal/model/tokenizer"
)

// Devices says where graphs run: on each of the GPUs or, if there is none, on the CPU.
type Devices struct{ GPUs []int }

// Count is the number of copies that each graph has.
func (d Devices) Count() int { return max(1, len(d.GPUs)) }

// Model is a bundle in memory. A single model is an ensemble of one.
type Model struct {
	Bundle  *bundle.Bundle
	Members []*Member
	// Screens is those of the members that have a tier, in the order in which they run.
	Screens []*Member

	tokenizers map[string]*tokenizer.Tokenizer // by file, as members can share one
}

// Member is one tokenizer and one graph.
type Member struct {
	bundle.Member
	Tokenizer *tokenizer.Tokenizer

	manifest      *bundle.Manifest
	inputs, tasks []string
	sessions      []*onnx.Session // one for each device
}

// OpenTokenizers loads enough of a bundle to encode text, so it works on a
// bundle that has not been trained yet.
func OpenTokenizers(b *bundle.Bundle) (*Model, error) {
	m := &Model{Bundle: b, Screens: make([]*Member, len(b.Screens())), tokenizers: map[string]*tokenizer.Tokenizer{}}
	for _, spec := range b.Members {
		if err := m.openTokenizer(spec.Tokenizer); err != nil {
			return nil, m.abandon(err)
		}
		member := &Member{Member: spec, Tokenizer: m.tokenizers[spec.Tokenizer], manifest: &b.Manifest, inputs: inputNames(&b.Manifest), tasks: b.OutputsOf(spec)}
		if m.Members = append(m.Members, member); spec.Tier > 0 {
			m.Screens[spec.Tier-1] = member
		}
	}
	return m, nil
}

func (m *Model) openTokenizer(file string) error {
	if m.tokenizers[file] != nil {
		return nil
	}
	definition, err := m.Bundle.ReadFile(file)
	if err != nil {
		return err
	}
	tok, err := tokenizer.New(definition)
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	m.tokenizers[file] = tok
	return nil
}

// Open loads a bundle, and runs nothing: see Member.Probe. onnx.Load must have succeeded.
func Open(b *bundle.Bundle, devices Devices) (*Model, error) {
	m, err := OpenTokenizers(b)
	if err != nil {
		return nil, err
	}
	for _, member := range m.Members {
		if err := member.openGraph(b, devices); err != nil {
			return nil, m.abandon(err)
		}
	}
	return m, nil
}

func (m *Member) openGraph(b *bundle.Bundle, devices Devices) error {
	graph := onnx.Graph{Inputs: m.inputs, Outputs: m.tasks, CUDA: len(devices.GPUs) > 0}
	if graph.CUDA && m.Precision != "float16" {
		return fmt.Errorf("it is %s, and parts of it would run on the CPU: export it with \"suasion-train BUNDLE --precision float16\", or use --device cpu", m.Precision)
	}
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
	for device := range devices.Count() {
		if graph.CUDA {
			graph.GPU = devices.GPUs[device]
		}
		session, err := onnx.Open(graph)
		if err != nil {
			return fmt.Errorf("%s: %w", m.Graph, err)
		}
		m.sessions = append(m.sessions, session)
	}
	return nil
}

func (m *Model) abandon(cause error) error {
	return errors.Join(fmt.Errorf("bundle %s: %w", m.Bundle.Dir, cause), m.Close())
}

// Close frees the native memory. No call may be in progress.
func (m *Model) Close() error {
	var errs []error
	for _, tok := range m.tokenizers {
		errs = append(errs, tok.Close())
	}
	for _, member := range m.Members {
		for _, session := range member.sessions {
			errs = append(errs, session.Close())
		}
	}
	return errors.Join(errs...)
}
