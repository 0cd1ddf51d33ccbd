package pipeline

import (
	"github.com/suasion/suasion/internal/inference"
	"github.com/suasion/suasion/internal/model/batch"
)

// OpenWithPolicy lets a test on a CPU batch as another device would.
func OpenWithPolicy(options Options, policy batch.Policy) (*Pipeline, error) {
	config, err := inference.Runtime(options.Runtime).Config(options.Models, options.Tasks)
	if err != nil {
		return nil, err
	}
	config.Batch = policy
	return open(options, config)
}

// BreakModel makes the task's model fail its probe, as a lost device would.
func (p *Pipeline) BreakModel(task string) {
	models, _ := p.engine.Acquire()
	defer p.engine.Release(models)
	for _, member := range models.Model(models.Tasks.Named(task)).Members {
		member.Window = 600
	}
}
