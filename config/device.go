package config

import (
	"cmp"
	"runtime"
	"strconv"

	"golang.org/x/sys/cpu"

	"github.com/suasion/suasion/internal/model"
	"github.com/suasion/suasion/internal/model/batch"
)

// The values of the device setting.
const (
	CPU  = "cpu"
	CUDA = "cuda"
)

// Devices says where the models run.
func (s *Settings) Devices() (devices model.Devices) {
	if s.Device == CUDA {
		for _, gpu := range s.GPUs {
			number, _ := strconv.Atoi(gpu)
			devices.GPUs = append(devices.GPUs, number)
		}
	}
	return devices
}

// WorkersPerDevice is Workers, or the device's default.
func (s *Settings) WorkersPerDevice() int {
	if s.Device == CUDA {
		return cmp.Or(s.Workers, 2) // one copies its batch while the other's runs
	}
	return cmp.Or(s.Workers, runtime.GOMAXPROCS(0)) // which follows a container's CPU quota
}

// Batching is the planner's policy, with the device's defaults.
func (s *Settings) Batching() batch.Policy {
	if s.Device == CUDA {
		return batch.Policy{Tokens: cmp.Or(s.BatchTokens, 16384), MaxWait: s.BatchWait, FixedShapes: true}
	}
	policy := batch.Policy{Tokens: cmp.Or(s.BatchTokens, 256), MaxWait: s.BatchWait}
	// Only these kernels sum a padded row in the same order. With others, a neighbour could change how int8 rounds.
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		policy.RunCost = 20 // most of it goes on reading the weights from memory
	}
	return policy
}
