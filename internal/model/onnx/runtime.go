// Package onnx runs graphs on ONNX Runtime.
package onnx

import (
	"fmt"
	"os"
	"runtime"
	"sync"

	ort "github.com/yalue/onnxruntime_go"
)

// LibraryName is the file name of ONNX Runtime on this platform.
func LibraryName() string {
	if runtime.GOOS == "darwin" {
		return "libonnxruntime.dylib"
	}
	return "libonnxruntime.so"
}

// Version is that of the library that Load has loaded.
func Version() string { return ort.GetVersion() }

var loading sync.Mutex

// Load loads the shared library for the life of the process. Later calls do nothing.
func Load(library string) error {
	loading.Lock()
	defer loading.Unlock()
	if ort.IsInitialized() {
		return nil
	}
	// Microsoft's build reads this as it starts, before the API could turn telemetry off.
	if err := os.Setenv("ORT_DISABLE_TELEMETRY", "1"); err != nil {
		return err
	}
	mapLargeBlocks()
	ort.SetSharedLibraryPath(library)
	if err := ort.InitializeEnvironment(ort.WithLogLevelFatal()); err != nil {
		return fmt.Errorf("cannot load ONNX Runtime (\"make build\" fetches it; --onnxruntime, or Runtime.Library in Go, names another copy): %w", err)
	}
	return ort.DisableTelemetry()
}
