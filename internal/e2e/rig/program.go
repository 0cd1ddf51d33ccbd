package rig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Program is the path of a suasion binary.
type Program string

// Build compiles the checkout's program into dir, with any flags for `go build`.
// Call it from a test and not from TestMain, where go test does not yet watch files.
func Build(dir string, flags ...string) (Program, error) {
	const mainPackage = "./cmd/suasion"
	// go test reuses a result until a file that the test opened has changed.
	folders, err := goCommand("list", "-deps", "-f", "{{if and .Module .Module.Main}}{{.Dir}}{{end}}", mainPackage)
	if err != nil {
		return "", err
	}
	for folder := range strings.Lines(folders + toyBundle() + "\n") {
		if _, err := os.ReadDir(strings.TrimSpace(folder)); err != nil {
			return "", err
		}
	}

	path := filepath.Join(dir, "suasion")
	_, err = goCommand(append(append([]string{"build", "-buildvcs=false", "-o", path}, flags...), mainPackage)...)
	return Program(path), err
}

func goCommand(args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Stderr = InCheckout("."), &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", args[0], err, &stderr)
	}
	return string(stdout), nil
}

func toyBundle() string { return InCheckout("internal/testdata/toy") }
