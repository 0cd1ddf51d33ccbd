//go:build linux

package memory_test

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/suasion/suasion/internal/e2e/rig"
	"github.com/suasion/suasion/internal/modeltest"
)

var reloads = flag.Int("reloads", 10, "times that the starters are loaded again")

func TestReloadsGiveTheirMemoryBack(t *testing.T) {
	program, err := rig.Build(t.TempDir())
	rig.Must(t, err)
	cluster, err := rig.NewEmbedded(rig.InMemory)
	rig.Must(t, err)
	t.Cleanup(cluster.Close)
	rig.Must(t, cluster.Start())
	site := rig.NewSite(t, program, cluster.Endpoint(rig.Plaintext))
	site.Create(1, nil, site.Input)
	service := site.Run("--models", modeltest.Starter(), "--create-topics", "--workers", "2")
	score := func(round int) {
		site.Produce(rig.Post(site.Input, 0, fmt.Sprint(round), rig.Text(10)))
		site.AwaitCaughtUp(service)
	}
	score(0)
	first := megabytes(t, service, "VmRSS")

	for done := 1; done <= *reloads; done++ {
		service.Signal(syscall.SIGHUP)
		service.Await("the reload", func() bool { return strings.Count(service.Log(), "models reloaded") == done })
	}
	score(1)
	last, peak := megabytes(t, service, "VmRSS"), megabytes(t, service, "VmHWM")
	t.Logf("%.0f MB at first, %.0f MB at the peak, and %.0f MB after %d reloads", first, peak, last, *reloads)
	if peak > 600 || last > 1.25*first {
		t.Error("the peak is over 600 MB, or the end is a quarter over the start")
	}
}

// megabytes reads one of the kernel's figures for a process.
func megabytes(t *testing.T, service *rig.Service, field string) float64 {
	t.Helper()
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", service.PID()))
	rig.Must(t, err)
	kib, err := strconv.ParseFloat(string(regexp.MustCompile(field + `:\s*(\d+) kB`).FindSubmatch(status)[1]), 64)
	rig.Must(t, err)
	return kib * 1024 / 1e6
}
