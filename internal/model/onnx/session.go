package onnx

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	ort "github.com/yalue/onnxruntime_go"
)

// Graph says what to load and where to run it.
type Graph struct {
	Content         []byte
	Inputs, Outputs []string
	CUDA            bool
	// GPU is the number of the device, for CUDA.
	GPU int
}

// ErrOutOfMemory marks a run that might pass with a smaller batch.
var ErrOutOfMemory = errors.New("out of memory")

// ONNX Runtime has no code for that, so these are the words of its arena, of CUDA, of cuBLAS and cuDNN, and of C++.
var outOfMemory = regexp.MustCompile(`Failed to allocate memory|Available memory of|out of memory|STATUS_ALLOC_FAILED|bad_alloc`)

// ErrNoCuDNN marks a run that needed cuDNN. ONNX Runtime loads it only then, and not as a graph is opened.
var ErrNoCuDNN = errors.New("cuDNN 9 cannot be loaded: install it, and put libcudnn.so.9 on the library path")

var noCuDNN = regexp.MustCompile(`cuDNN is (unavailable|not available)`)

// Tensor is a float32 output.
type Tensor struct {
	Shape  []int64
	Values []float32
}

// Session is a loaded graph. It is safe for concurrent use until Close.
type Session struct {
	session *ort.DynamicAdvancedSession
	outputs []string
	// mask is the place of maskInput among the inputs of a packed graph, and otherwise -1.
	mask int
}

// Packed says that the graph's layers compute nothing for padding.
func (s *Session) Packed() bool { return s.mask >= 0 }

// Open loads a graph. Load must have succeeded.
func Open(graph Graph) (_ *Session, err error) {
	s := &Session{outputs: graph.Outputs, mask: -1}
	if packed, err := hasInput(graph.Content, packingInputs[0]); err != nil {
		return nil, err
	} else if packed {
		s.mask, graph.Inputs = slices.Index(graph.Inputs, maskInput), slices.Concat(graph.Inputs, packingInputs)
	}
	options, err := ort.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, options.Destroy()) }()

	// Each run stays on its caller's thread: a worker per core is faster than a
	// shared pool, and leaves no threads to spin.
	err = errors.Join(
		options.SetIntraOpNumThreads(1),
		options.SetInterOpNumThreads(1),
		// Memory plans are cached for each input shape, and shapes vary.
		options.SetMemPattern(false),
	)
	if err != nil {
		return nil, err
	}
	if graph.CUDA {
		if err := useCUDA(options, graph.GPU, s.Packed()); err != nil {
			return nil, fmt.Errorf("CUDA cannot be used on GPU %d (it needs the GPU build of ONNX Runtime, CUDA 13, cuDNN 9 and a driver): %w", graph.GPU, err)
		}
		if graph.Content, err = withCUDAOperators(graph.Content); err != nil {
			return nil, err
		}
	} else if err := options.SetGraphOptimizationLevel(ort.GraphOptimizationLevelEnableBasic); err != nil {
		// Higher levels fuse operators into ones that are slower on a CPU, such as SkipLayerNormalization.
		return nil, err
	}
	if s.session, err = ort.NewDynamicAdvancedSessionWithONNXData(graph.Content, graph.Inputs, graph.Outputs, options); err != nil {
		return nil, err
	}
	return s, nil
}

// The kernels that a packed graph's attention may use, by their bits in ONNX Runtime. Left to itself, it
// would take TensorRT's on some GPUs and FlashAttention on others.
const flashAttention, efficientAttention, unfusedAttention = 1, 2, 16

func useCUDA(options *ort.SessionOptions, gpu int, packed bool) error {
	cuda, err := ort.NewCUDAProviderOptions()
	if err != nil {
		return err
	}
	settings := map[string]string{
		"device_id": strconv.Itoa(gpu),
		// TF32, the default, would round the heads, which are float32 so as to be exact.
		"use_tf32": "0",
		// Each member has an arena, and by default each would double when it grows.
		"arena_extend_strategy": "kSameAsRequested",
	}
	if packed {
		settings["sdpa_kernel"] = strconv.Itoa(flashAttention | efficientAttention | unfusedAttention)
	}
	return errors.Join(cuda.Update(settings), options.AppendExecutionProviderCUDA(cuda), cuda.Destroy(),
		// Its only word of an operator that it has moved to the CPU is a warning.
		options.SetLogSeverityLevel(ort.LoggingLevelWarning))
}

// Run feeds the graph int64 inputs of sequences × width, in the order of
// Graph.Inputs, and gives its outputs in the order of Graph.Outputs.
func (s *Session) Run(sequences, width int, inputs ...[]int64) (_ []Tensor, err error) {
	in, out := make([]ort.Value, len(inputs)), make([]ort.Value, len(s.outputs))
	defer func() {
		for _, value := range slices.Concat(in, out) {
			if value != nil {
				err = errors.Join(err, value.Destroy())
			}
		}
	}()
	for i, data := range inputs {
		tensor, err := ort.NewTensor(ort.NewShape(int64(sequences), int64(width)), data)
		if err != nil {
			return nil, err
		}
		in[i] = tensor
	}
	if s.Packed() {
		for _, derived := range pack(inputs[s.mask], sequences, width) {
			tensor, err := ort.NewTensor(derived.shape, derived.values)
			if err != nil {
				return nil, err
			}
			in = append(in, tensor)
		}
	}
	if err := s.session.Run(in, out); err != nil {
		if outOfMemory.MatchString(err.Error()) {
			return nil, fmt.Errorf("%w: %w", ErrOutOfMemory, err)
		} else if noCuDNN.MatchString(err.Error()) {
			return nil, fmt.Errorf("%w: %w", ErrNoCuDNN, err)
		}
		return nil, err
	}
	tensors := make([]Tensor, len(out))
	for i, value := range out {
		tensor, ok := value.(*ort.Tensor[float32])
		if !ok {
			return nil, fmt.Errorf("output %q is not float32", s.outputs[i])
		}
		tensors[i] = Tensor{tensor.GetShape(), tensor.GetData()} // the binding has copied it to Go's memory
	}
	return tensors, nil
}

// Close frees the graph. No run may be in progress.
func (s *Session) Close() error { return s.session.Destroy() }
