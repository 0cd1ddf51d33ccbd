package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/suasion/suasion/pipeline/model/onnx"
)

// Locate fills in the models and the runtime, where no setting named them,
// with those of the checkout that built the program: it is bin/suasion there.
func (s *Settings) Locate() error {
	program, err := os.Executable()
	if err == nil {
		program, err = filepath.EvalSymlinks(program)
	}
	if err != nil {
		return fmt.Errorf("cannot find the program's own folder: %w", err)
	}
	root := filepath.Dir(filepath.Dir(program))
	s.Models = cmp.Or(s.Models, filepath.Join(root, "models", "starter"))
	s.ONNXRuntime = cmp.Or(s.ONNXRuntime, filepath.Join(root, ".native", "lib", onnx.LibraryName()))
	return nil
}
