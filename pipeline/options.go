package pipeline

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/suasion/suasion/config"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/text"
)

// Options configure a pipeline. The zero value of every field is a working default.
type Options struct {
	// Models lists bundles and folders of them. "starter" names the models that
	// come with Suasion, which are the default. No two may serve the same task.
	Models []string
	// Tasks names the tasks to run. The default is all that Models serve.
	Tasks   []string
	Runtime Runtime
	// Input describes the records of Stream. Score uses only its limits.
	Input Input
	// AnyLanguage scores posts that are not in English. By default they are skipped.
	AnyLanguage bool
	// OffsetUnit is what offsets count: "codepoint", which is the default, "utf16" or "byte".
	// With "byte", a span's offsets slice a Go string.
	OffsetUnit string
	// LongTextWords is the fewest words for a task that applies to long texts, such as discourse. The default is 100.
	LongTextWords int
	// Weights say how much labels count towards a priority, from 0 to 100, and Thresholds at
	// what scores they are given. They replace the bundles' values, also after a reload. A key is
	// a label of any multi-label task, or TASK:LABEL. Open fails for one that is unknown.
	Weights, Thresholds map[string]float64
	// NoScreen sends every text through the bundles' last tier. By default a screen settles the plainly harmless ones.
	NoScreen bool
	// FlagAbove, if set, gives each post of at least that priority one more message in Stream:
	// its Combined object, for record.Flagged. Any other edit, and a deletion, gives a tombstone there.
	FlagAbove *float64
	// CachePosts is the number of recent texts whose answers are kept, at most 2 KiB each. The default keeps none.
	CachePosts int
	// Observer is told what the pipeline does, for metrics. It may be nil.
	Observer Observer
}

// Runtime says where and how the models run.
type Runtime struct {
	// Library is the path of ONNX Runtime. The default is the one installed with this
	// program, or else with the suasion on the PATH. A process keeps the first that it loads.
	Library string
	// GPUs lists the CUDA devices to use, each of which holds all the models. The default is the CPU.
	GPUs []int
	// Workers is the number of batches that run at once on each device. The default is one for each core, or two on a GPU.
	Workers int
	// BatchTokens is the most tokens in a batch. The default is 256, or 16384 on a GPU.
	BatchTokens int
	// BatchWait is how long a sequence may wait for a fuller batch while a worker is idle. It adds that much latency.
	BatchWait time.Duration
}

// Validate does the checks of Open that need no file. Its error names each wrong option by its key in docs/settings.md.
func (o Options) Validate() error {
	var faults config.Faults
	require := faults.Require
	for _, name := range o.Tasks {
		require(bundle.CheckTaskName(name) == nil, "tasks", name, "the name of a task, such as "+strings.Join(bundle.StandardTasks, ", "))
	}
	r := o.Runtime
	for i, gpu := range r.GPUs {
		require(gpu >= 0 && !slices.Contains(r.GPUs[:i], gpu), "gpus", gpu, "numbers from 0 up, each once")
	}
	require(r.Workers >= 0 && r.Workers <= 1024, "workers", r.Workers, "from 1 to 1024, or 0 for the default")
	require(r.BatchTokens >= 0 && r.BatchTokens <= 1<<18, "batch_tokens", r.BatchTokens, "from 1 to 262144, or 0 for the default")
	require(r.BatchWait >= 0 && r.BatchWait <= time.Second, "batch_wait", r.BatchWait, "from 0s to 1s")
	require(o.OffsetUnit == "" || slices.Contains(text.Units, text.Unit(o.OffsetUnit)), "offset_unit", o.OffsetUnit, "codepoint, utf16 or byte")
	require(o.LongTextWords >= 0, "discourse_min_words", o.LongTextWords, "0 or more")
	require(o.CachePosts >= 0, "cache_posts", o.CachePosts, "0 or more")
	for _, label := range slices.Sorted(maps.Keys(o.Weights)) {
		weight := o.Weights[label]
		require(weight >= 0 && weight <= bundle.MaxWeight, "weight", fmt.Sprint(label, "=", weight), fmt.Sprint("from 0 to ", bundle.MaxWeight))
	}
	for _, label := range slices.Sorted(maps.Keys(o.Thresholds)) {
		threshold := o.Thresholds[label]
		require(threshold > 0 && threshold <= 1, "threshold", fmt.Sprint(label, "=", threshold), "above 0 and at most 1")
	}
	if o.FlagAbove != nil {
		require(*o.FlagAbove >= 0 && *o.FlagAbove < 1, "flag_above", *o.FlagAbove, config.PriorityRule)
	}
	_, err := o.Input.extractor()
	return errors.Join(append(faults, err)...)
}
