// Package pipeline scores posts. It is Suasion's Go API, and knows nothing of Kafka.
//
// [Open] loads the models. [Pipeline.Score] answers for one text, and
// [Pipeline.Stream] turns a stream of records into messages, in order. Calls that
// run at the same time share batches. docs/go.md says how to get the two native
// libraries that the package needs.
//
// To read the code, start at stream.go, which admits records and restores their
// order. stages.go then takes one record through its stages, from top to bottom.
package pipeline

import (
	"errors"
	"maps"
	"time"

	"github.com/suasion/suasion/internal/inference"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/pipeline/internal/extract"
)

// ErrClosed is the error of a call after Close.
var ErrClosed = inference.ErrClosed

// Pipeline holds the models and their workers. It is safe for concurrent use.
type Pipeline struct {
	stages
	// texts extracts the argument of Score.
	texts  *extract.Extractor
	engine *inference.Engine
	cache  cache
	// These are shared by all Streams.
	admission *admission
	runners   *runners
}

// Open validates the options, loads the models and starts the workers. The caller must call Close.
func Open(options Options) (*Pipeline, error) {
	config, err := inference.Runtime(options.Runtime).Config(options.Models, options.Tasks)
	if err != nil {
		return nil, err
	}
	return open(options, config)
}

func open(options Options, config inference.Config) (_ *Pipeline, err error) {
	p := &Pipeline{cache: newCache(options.CachePosts), runners: newRunners()}
	if p.stages, err = newStages(options); err != nil {
		return nil, err
	}
	config.MaxTokens, config.NoScreen, p.admission = p.maxTokens, options.NoScreen, newAdmission(config)
	config.Overrides = bundle.Overrides{Weights: maps.Clone(options.Weights), Thresholds: maps.Clone(options.Thresholds)}
	limits := options.Input
	if p.texts, err = (Input{Preset: Plain, MaxRecordBytes: limits.MaxRecordBytes, MaxTextBytes: limits.MaxTextBytes}).extractor(); err != nil {
		return nil, err
	}
	if p.engine, err = inference.Open(config, engineObserver{p.observer}); err != nil {
		return nil, err
	}
	if err := p.checkCanFlag(p.engine.Tasks()); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

// Reload reads the models' folders again, for the same tasks. Records already
// admitted finish on the old models, which it then frees. If the new ones do
// not load, the old ones stay.
func (p *Pipeline) Reload() error { return p.engine.Reload() }

// Stalled says for how long work has been waiting with no progress. It is 0
// when the pipeline is idle, and when only its output is blocked.
func (p *Pipeline) Stalled() time.Duration { return p.engine.Stalled() }

// Close waits for the posts that are being scored, and frees the models. Later calls do nothing.
func (p *Pipeline) Close() error {
	defer p.runners.stop()
	return p.engine.Close()
}
