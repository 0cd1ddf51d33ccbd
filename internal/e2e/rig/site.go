package rig

import (
	"fmt"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/suasion/suasion/internal/e2e/audit"
	"github.com/suasion/suasion/internal/modeltest"
)

// Tasks is what the toy bundle serves.
var Tasks = []string{"techniques", "spans"}

// Site is one installation: an input topic, a group and output topics under
// names of their own, so that many tests can share a cluster.
type Site struct {
	*Client
	Input, Group, Prefix string
	// Env is added to the environment of the processes started from now on.
	Env []string

	program Program
}

var sites atomic.Int64

// NewSite only picks the names. It creates no topic, and the brokers may be down.
func NewSite(t *testing.T, program Program, endpoint Endpoint) *Site {
	t.Helper()
	name := fmt.Sprint("site", sites.Add(1))
	return &Site{Client: NewClient(t, endpoint), Input: name + "-posts", Group: name + "-group", Prefix: name, program: program}
}

// Output names an output topic, such as that of a task, or "dead".
func (s *Site) Output(suffix string) string { return s.Prefix + "." + suffix }

// OutputTopics lists all the topics that the service needs under a prefix.
func OutputTopics(prefix string) []string {
	topics := []string{prefix + ".dead", prefix + ".skipped"}
	for _, task := range Tasks {
		topics = append(topics, prefix+"."+task)
	}
	return topics
}

// CreateAll makes those of the input and output topics that are missing.
func (s *Site) CreateAll(partitions int) {
	s.t.Helper()
	s.Create(partitions, nil, append(OutputTopics(s.Prefix), s.Input)...)
}

// Command starts a subcommand on the site's topics with the toy bundle. The site's
// settings are environment variables, so flags override them.
func (s *Site) Command(args ...string) *Service {
	s.t.Helper()
	cmd := exec.Command(string(s.program), args...)
	cmd.Env = append([]string{
		"ORT_DISABLE_TELEMETRY=1",
		"SUASION_ONNXRUNTIME=" + modeltest.Runtime(),
		"SUASION_MODELS=" + toyBundle(),
		"SUASION_BROKERS=" + strings.Join(s.endpoint.Brokers, ","),
		"SUASION_TOPIC=" + s.Input,
		"SUASION_GROUP=" + s.Group,
		"SUASION_OUTPUT_PREFIX=" + s.Prefix,
	}, s.Env...)
	return startService(s.t, cmd)
}

// Run starts `suasion run` with a health port.
func (s *Site) Run(flags ...string) *Service {
	s.t.Helper()
	return s.Command(append([]string{"run", "--listen", address(0)}, flags...)...)
}

// CaughtUp reports whether the group has committed all of the input topic, and of any others given.
func (s *Site) CaughtUp(others ...string) bool {
	s.t.Helper()
	committed := s.Committed(s.Group)
	for partition, end := range s.Ends(append(others, s.Input)...) {
		if committed[partition] < end {
			return false
		}
	}
	return true
}

// Finish waits until the group has caught up, and then stops the services.
func (s *Site) Finish(services ...*Service) {
	s.t.Helper()
	s.AwaitCaughtUp(services...)
	for _, service := range services {
		service.AwaitJoined() // with nothing left to read, it may not yet be catching signals
		service.Stop()
	}
}

// AwaitCaughtUp fails at once if one of the services ends first.
func (s *Site) AwaitCaughtUp(services ...*Service) {
	s.t.Helper()
	Await(s.t, "the group to commit all of its input", func() bool {
		for _, service := range services {
			if !service.Running() {
				s.t.Fatalf("process %d ended by itself", service.PID())
			}
		}
		return s.CaughtUp()
	})
}

// Published reads the output topics under a prefix.
func (s *Site) Published(prefix string) audit.Output {
	s.t.Helper()
	output := audit.Output{Answers: audit.ByTask{}, Dead: s.Read(prefix + ".dead")}
	for _, task := range Tasks {
		output.Answers[task] = s.Read(prefix + "." + task)
	}
	return output
}

// Audit compares the output with the input topic, and with any others given.
func (s *Site) Audit(others ...string) audit.Report {
	s.t.Helper()
	return audit.Compare(s.Read(append(others, s.Input)...), s.Published(s.Prefix))
}
