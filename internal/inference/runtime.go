package inference

import (
	"cmp"
	"math"
	"runtime"
	"time"

	"golang.org/x/sys/cpu"

	"github.com/suasion/suasion/internal/model"
	"github.com/suasion/suasion/internal/model/batch"
	"github.com/suasion/suasion/internal/model/bundle"
)

// Runtime has the fields of pipeline.Runtime, which describes them and converts to it.
type Runtime struct {
	Library     string
	GPUs        []int
	Workers     int
	BatchTokens int
	BatchWait   time.Duration
}

// Config is all that an Engine needs, with no default left to fill in.
type Config struct {
	// Models lists bundles and folders of them.
	Models []string
	// Tasks is empty for all that Models serve.
	Tasks []string
	// Overrides are applied at each load, as by task.Set.Override.
	Overrides bundle.Overrides
	// NoScreen drops the bundles' screens.
	NoScreen bool
	Library  string
	Devices  model.Devices
	// Workers counts those of all devices.
	Workers int
	Batch   batch.Policy
	// MaxTokens bounds the sequences of one post, over all bundles. An ensemble counts as its largest member.
	MaxTokens int
}

// Config fills in the device's defaults, and finds the files that are not named.
func (r Runtime) Config(models, tasks []string) (Config, error) {
	devices := model.Devices{GPUs: r.GPUs}
	library, err := r.findLibrary()
	return Config{
		Models: r.FindModels(models), Tasks: tasks, Library: library,
		Devices: devices, Workers: r.WorkersPerDevice() * devices.Count(), Batch: r.Batching(), MaxTokens: math.MaxInt,
	}, err
}

func (r Runtime) onGPU() bool { return len(r.GPUs) > 0 }

// WorkersPerDevice is Workers, or the device's default.
func (r Runtime) WorkersPerDevice() int {
	if r.onGPU() {
		return cmp.Or(r.Workers, 2) // one copies its batch while the other's runs
	}
	return cmp.Or(r.Workers, runtime.GOMAXPROCS(0)) // which follows a container's CPU quota
}

// Batching is the planner's policy, with the device's defaults.
func (r Runtime) Batching() batch.Policy {
	if r.onGPU() {
		return batch.Policy{Tokens: cmp.Or(r.BatchTokens, 16384), MaxWait: r.BatchWait, FixedShapes: true}
	}
	policy := batch.Policy{Tokens: cmp.Or(r.BatchTokens, 256), MaxWait: r.BatchWait}
	// Only these kernels sum a padded sequence in the same order. With others, padding could change how int8 rounds.
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		policy.RunCost = 20 // most of it goes on reading the weights from memory
	}
	return policy
}
