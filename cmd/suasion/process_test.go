package main

import (
	"bufio"
	"bytes"
	"errors"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/internal/modeltest"
)

// With this environment variable set the test binary is the program, so that tests drive
// a real process, under the race detector.
const actAsProgram = "ACT_AS_SUASION"

func TestMain(m *testing.M) {
	if os.Getenv(actAsProgram) != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

func command(t *testing.T, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), os.Args[0], args...)
	cmd.Env = []string{actAsProgram + "=1", "GORACE=atexit_sleep_ms=0", "SUASION_MODELS=" + modeltest.Starter(), "SUASION_ONNXRUNTIME=" + modeltest.Runtime()}
	return cmd
}

type exit struct {
	stdout, stderr string
	code           int
}

func runToEnd(t *testing.T, stdin string, args ...string) exit {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := command(t, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return exit{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// process is a command that runs until it is stopped.
type process struct {
	t     *testing.T
	cmd   *exec.Cmd
	lines chan string
	log   strings.Builder
}

func start(t *testing.T, args ...string) *process {
	t.Helper()
	p := &process{t: t, cmd: command(t, args...), lines: make(chan string, 1000)}
	stderr, err := p.cmd.StderrPipe()
	kafkatest.Must(t, err)
	kafkatest.Must(t, p.cmd.Start())
	go func() {
		defer close(p.lines)
		for scanner := bufio.NewScanner(stderr); scanner.Scan(); {
			p.lines <- scanner.Text() + "\n"
		}
	}()
	return p
}

// await gives the next log line that contains part.
func (p *process) await(part string) string {
	p.t.Helper()
	for {
		line := kafkatest.Receive(p.t, p.lines)
		p.log.WriteString(line)
		if strings.Contains(line, part) {
			return line
		}
		if line == "" {
			p.t.Fatalf("the process ended without logging %q:\n%s", part, &p.log)
		}
	}
}

func (p *process) signal(signal syscall.Signal) { kafkatest.Must(p.t, p.cmd.Process.Signal(signal)) }

// wait gives the exit code, which is -1 after a kill.
func (p *process) wait() int {
	for line := range p.lines {
		p.log.WriteString(line)
	}
	_ = p.cmd.Wait() // the code says the same
	return p.cmd.ProcessState.ExitCode()
}

func (p *process) stop() {
	p.t.Helper()
	p.signal(syscall.SIGTERM)
	if code := p.wait(); code != 0 {
		p.t.Fatalf("exit code %d:\n%s", code, &p.log)
	}
}
