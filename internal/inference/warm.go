package inference

import (
	"errors"
	"fmt"

	"github.com/suasion/suasion/internal/model"
	"github.com/suasion/suasion/internal/model/onnx"
)

// load gives warm models, with the largest batches that they all have memory for.
func (e *Engine) load(tasks []string) (*Models, error) {
	for policy := e.config.Batch; ; policy.Tokens /= 2 {
		models, err := loadModels(e.config, tasks)
		if err != nil {
			return nil, err
		}
		models.policy = policy
		if err = models.warm(e.config.Devices); err == nil {
			return models, nil
		}
		// A member keeps the memory of its largest batch, so all must start again.
		if err = errors.Join(err, models.close()); !errors.Is(err, onnx.ErrOutOfMemory) || policy.Tokens == 1 {
			return nil, err
		}
		e.observer.OutOfMemory()
	}
}

// warm runs every member on every shape that it can meet, so that no post waits for a device's first try of one.
func (s *Models) warm(devices model.Devices) error {
	for _, m := range s.loaded {
		for _, member := range m.Members {
			for _, shape := range s.policy.Shapes(member.Window) {
				for device := range devices.Count() {
					if _, err := member.Run(device, nil, shape); err != nil {
						return fmt.Errorf("bundle %s: warming up: %w", m.Bundle.Dir, err)
					}
				}
			}
		}
	}
	return nil
}
