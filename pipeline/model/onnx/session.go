package onnx

import (
	"errors"
	"fmt"
	"slices"

	ort "github.com/yalue/onnxruntime_go"
)

// Graph says what to load and where to run it.
type Graph struct {
	Content         []byte
	Inputs, Outputs []string
	CUDA            bool
}

// Tensor is a float32 output.
type Tensor struct {
	Shape  []int64
	Values []float32
}

// Session is a loaded graph. It is safe for concurrent use until Close.
type Session struct {
	session *ort.DynamicAdvancedSession
	outputs []string
}

// Open loads a graph. Load must have succeeded.
func Open(graph Graph) (_ *Session, err error) {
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
		if err := useCUDA(options); err != nil {
			return nil, fmt.Errorf("CUDA cannot be used (is this the GPU build of ONNX Runtime, with a driver?): %w", err)
		}
	}
	session, err := ort.NewDynamicAdvancedSessionWithONNXData(graph.Content, graph.Inputs, graph.Outputs, options)
	if err != nil {
		return nil, err
	}
	return &Session{session, graph.Outputs}, nil
}

func useCUDA(options *ort.SessionOptions) error {
	cuda, err := ort.NewCUDAProviderOptions()
	if err != nil {
		return err
	}
	// TF32, the default, would round away the agreement with the CPU.
	return errors.Join(cuda.Update(map[string]string{"use_tf32": "0"}), options.AppendExecutionProviderCUDA(cuda), cuda.Destroy())
}

// Run feeds the graph int64 inputs of rows × width, in the order of
// Graph.Inputs, and gives its outputs in the order of Graph.Outputs.
func (s *Session) Run(rows, width int, inputs ...[]int64) (_ []Tensor, err error) {
	in, out := make([]ort.Value, len(inputs)), make([]ort.Value, len(s.outputs))
	defer func() {
		for _, value := range slices.Concat(in, out) {
			if value != nil {
				err = errors.Join(err, value.Destroy())
			}
		}
	}()
	for i, data := range inputs {
		tensor, err := ort.NewTensor(ort.NewShape(int64(rows), int64(width)), data)
		if err != nil {
			return nil, err
		}
		in[i] = tensor
	}
	if err := s.session.Run(in, out); err != nil {
		return nil, err
	}
	tensors := make([]Tensor, len(out))
	for i, value := range out {
		tensor, ok := value.(*ort.Tensor[float32])
		if !ok {
			return nil, fmt.Errorf("output %q is not float32", s.outputs[i])
		}
		tensors[i] = Tensor{tensor.GetShape(), slices.Clone(tensor.GetData())}
	}
	return tensors, nil
}

// Close frees the graph. No run may be in progress.
func (s *Session) Close() error { return s.session.Destroy() }
