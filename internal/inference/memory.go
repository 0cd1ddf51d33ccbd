package inference

import (
	"runtime/debug"

	"github.com/suasion/suasion/internal/model/onnx"
)

// returnFreedMemory follows a load, which leaves copies of the graphs in both heaps.
func returnFreedMemory() {
	debug.FreeOSMemory()
	onnx.TrimHeap()
}
