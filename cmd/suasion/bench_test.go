package main

import (
	"regexp"
	"testing"

	"github.com/suasion/suasion/internal/modeltest"
)

func TestBenchChecksAndMeasuresOnItsOwnPosts(t *testing.T) {
	got := runToEnd(t, "", "bench", "--duration", "400ms", "--workers", "1")
	wantParts(t, got.String(), "exit code 0", "device cpu, 1 workers", "for techniques", "against the CPU 100.0% of ")
	figures := `(?s)posts a second +[1-9].*padding +\d.*settled +techniques: \d+% in tier 1.*latency +p99 \d.*ceiling +[1-9]`
	if !regexp.MustCompile(figures).MatchString(got.stdout) {
		t.Error(got)
	}
}

func TestBenchTakesTheTextsThatWouldBeScored(t *testing.T) {
	bench := []string{"bench", "--duration", "200ms", "--models", modeltest.Toy()}
	table := fileWith(t, "posts.csv", "id,text\n1,the vile crook\n2,\n3,the river\n")
	wantParts(t, runToEnd(t, "", append(bench, table)...).String(),
		"exit code 0", "100.0% of 2 posts have the same labels", "100.0% of spans are the same", "ceiling", "!crook")
	wantParts(t, runToEnd(t, "not JSON\n", append(bench, "-")...).String(), "exit code 1", "no text that would be scored")
	wantParts(t, runToEnd(t, "", "bench", "--duration", "0").String(), "exit code 1", "--duration must be")
	wantParts(t, runToEnd(t, "", "bench", "--duration", "200ms", "--tasks", "plausibility").String(), "exit code 1", "none of the tasks applies")
}
