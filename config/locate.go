package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/suasion/suasion/internal/model/onnx"
)

// Locate fills in the models and the runtime for the device, where no setting
// named them. The program is bin/suasion in a checkout or in an installation.
func (s *Settings) Locate() error {
	program, err := os.Executable()
	if err == nil {
		program, err = filepath.EvalSymlinks(program)
	}
	if err != nil {
		return fmt.Errorf("cannot find the program's own folder: %w", err)
	}
	root := filepath.Dir(filepath.Dir(program))
	models, libraries := filepath.Join(root, "share", "suasion", "models", "starter"), filepath.Join(root, "lib", "suasion")
	if _, err := os.Stat(filepath.Join(root, ".native")); err == nil {
		models, libraries = filepath.Join(root, "models", "starter"), filepath.Join(root, ".native", "lib")
	}
	if s.Device == CUDA {
		models, libraries = models+"-cuda", filepath.Join(libraries, "cuda")
		if _, err := os.Stat(libraries); err != nil && s.ONNXRuntime == "" {
			return fmt.Errorf("CUDA cannot be used: this copy was built without DEVICE=cuda, so there is no %s", libraries)
		}
	}
	s.Models = cmp.Or(s.Models, models)
	s.ONNXRuntime = cmp.Or(s.ONNXRuntime, filepath.Join(libraries, onnx.LibraryName()))
	return nil
}
