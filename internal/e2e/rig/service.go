package rig

import (
	"encoding/json"
	"io"
	"net/http"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// Service is one suasion process. It is killed when the test ends, and its log
// is shown if the test has failed.
type Service struct {
	t       *testing.T
	process *process
	stdout  transcript
}

func startService(t *testing.T, cmd *exec.Cmd) *Service {
	t.Helper()
	s := &Service{t: t}
	cmd.Stdout = &s.stdout
	var err error
	s.process, err = launch(cmd)
	Must(t, err)
	t.Cleanup(func() {
		s.Kill()
		if t.Failed() {
			t.Logf("process %d, %s:\n%s%s", s.PID(), cmd.Args[1:], s.process.output.tail(), s.stdout.tail())
		}
	})
	return s
}

// PID is the process id.
func (s *Service) PID() int { return s.process.cmd.Process.Pid }

// Log is the standard error so far.
func (s *Service) Log() string { return s.process.output.String() }

// Stdout is the standard output so far.
func (s *Service) Stdout() string { return s.stdout.String() }

// Running is true for a paused process too.
func (s *Service) Running() bool { return s.process.running() }

// Signal sends a signal to a process that must be running.
func (s *Service) Signal(signal syscall.Signal) {
	s.t.Helper()
	Must(s.t, s.process.cmd.Process.Signal(signal))
}

// Kill ends the process with SIGKILL.
func (s *Service) Kill() { s.process.kill() }

// Wait gives the exit code, which is -1 after a kill.
func (s *Service) Wait() int {
	s.t.Helper()
	Await(s.t, "the process to end", func() bool { return !s.Running() })
	return s.process.cmd.ProcessState.ExitCode()
}

// Succeed waits for the process to end with code 0.
func (s *Service) Succeed() {
	s.t.Helper()
	if code := s.Wait(); code != 0 {
		s.t.Fatalf("process %d ended with code %d", s.PID(), code)
	}
}

// Stop sends SIGTERM and expects a clean exit.
func (s *Service) Stop() {
	s.t.Helper()
	s.Signal(syscall.SIGTERM)
	s.Succeed()
}

// Await is rig.Await that fails at once if the process ends first.
func (s *Service) Await(what string, condition func() bool) {
	s.t.Helper()
	Await(s.t, what, func() bool {
		s.t.Helper()
		running, holds := s.Running(), condition()
		if !running && !holds {
			s.t.Fatalf("process %d ended while waiting for %s", s.PID(), what)
		}
		return holds
	})
}

// AwaitLog gives the first whole log line that contains part.
func (s *Service) AwaitLog(part string) (found string) {
	s.t.Helper()
	s.Await("the log to say "+strconv.Quote(part), func() bool {
		for line := range strings.Lines(s.Log()) {
			if strings.Contains(line, part) && strings.HasSuffix(line, "\n") {
				found = line
				return true
			}
		}
		return false
	})
	return found
}

// AwaitJoined returns once the process has had its first assignment.
func (s *Service) AwaitJoined() {
	s.t.Helper()
	s.AwaitLog("joined the group")
}

// Get asks the health port.
func (s *Service) Get(path string) (status int, body string) {
	s.t.Helper()
	var listening struct{ Address string }
	Must(s.t, json.Unmarshal([]byte(s.AwaitLog(`"listening"`)), &listening))
	response, err := http.Get("http://" + listening.Address + path)
	Must(s.t, err)
	defer func() { _ = response.Body.Close() }()
	content, err := io.ReadAll(response.Body)
	Must(s.t, err)
	return response.StatusCode, string(content)
}

// Metric adds up the series of one name.
func (s *Service) Metric(name string) (sum float64) {
	s.t.Helper()
	_, page := s.Get("/metrics")
	for line := range strings.Lines(page) {
		if strings.HasPrefix(line, name+" ") || strings.HasPrefix(line, name+"{") {
			value, err := strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndex(line, " "):]), 64)
			Must(s.t, err)
			sum += value
		}
	}
	return sum
}
