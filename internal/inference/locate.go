package inference

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/suasion/suasion/internal/model/onnx"
)

// starter names the models that come with Suasion, unless a folder has that name.
const starter = "starter"

// FindModels puts the path of the device's starter models in place of their name, or of an empty list.
func (r Runtime) FindModels(paths []string) []string {
	installed := filepath.Join(findInstallation().models, starter)
	if r.onGPU() {
		installed += "-cuda"
	}
	if len(paths) == 0 {
		return []string{installed}
	}
	paths = slices.Clone(paths)
	if i := slices.Index(paths, starter); i >= 0 && !exists(starter) {
		paths[i] = installed
	}
	return paths
}

func (r Runtime) findLibrary() (string, error) {
	if r.Library != "" {
		return r.Library, nil
	}
	folder := findInstallation().libraries
	if r.onGPU() {
		if folder = filepath.Join(folder, "cuda"); !exists(folder) {
			return "", fmt.Errorf("CUDA cannot be used: this copy was built without DEVICE=cuda, so there is no %s", folder)
		}
	}
	return filepath.Join(folder, onnx.LibraryName()), nil
}

// installation is the folders of a checkout, or of an installed copy.
type installation struct{ models, libraries string }

// findInstallation looks around this program. One that only embeds the pipeline
// has nothing there, so it uses the files of the suasion on the PATH.
func findInstallation() installation {
	program, _ := os.Executable() // a failure shows later, as a file that is not found
	own := installationOf(program)
	if other, err := exec.LookPath("suasion"); err == nil && !exists(own.libraries) {
		return installationOf(other)
	}
	return own
}

// installationOf takes the path of bin/suasion, or of a link to it.
func installationOf(program string) installation {
	if target, err := filepath.EvalSymlinks(program); err == nil {
		program = target
	}
	root := filepath.Dir(filepath.Dir(program))
	if exists(filepath.Join(root, ".native")) {
		return installation{filepath.Join(root, "models"), filepath.Join(root, ".native", "lib")}
	}
	return installation{filepath.Join(root, "share", "suasion", "models"), filepath.Join(root, "lib", "suasion")}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
