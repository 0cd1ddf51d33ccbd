// Package rates tells, from a sample of a user's posts, how often each label is given and what priority would flag a share of them.
package rates

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/suasion/suasion/internal/cli/display"
	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/record"
)

// leastFlagged posts put the true share within about a half of the sample's.
const leastFlagged = 20

// Share is a fraction of the posts, as a command-line flag. Zero is not set.
type Share float64

// Set implements pflag.Value.
func (s *Share) Set(text string) error {
	number, isPercent := strings.CutSuffix(text, "%")
	share, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if isPercent {
		share /= 100
	}
	if *s = Share(share); err != nil || !(share >= 1e-9 && share < 1) {
		return errors.New("it must be a share between 0 and 100%, such as 1% or 0.01")
	}
	return nil
}

// String implements pflag.Value.
func (s *Share) String() string {
	if *s == 0 {
		return ""
	}
	return percent(float64(*s))
}

// Type implements pflag.Value.
func (*Share) Type() string { return "share" }

func percent(share float64) string { return fmt.Sprintf("%.3g%%", 100*share) }

// Sample counts the scored posts that have a priority.
type Sample struct {
	tasks      []pipeline.Task
	priorities []float64
	// labels is by task, then by label.
	labels map[string]map[string]int
}

// NewSample fails unless one of the tasks gives a priority.
func NewSample(tasks []pipeline.Task) (*Sample, error) {
	s := &Sample{labels: map[string]map[string]int{}}
	for _, t := range tasks {
		if t.Kind == string(bundle.MultiLabelKind) {
			s.tasks, s.labels[t.Name] = append(s.tasks, t), map[string]int{}
		}
	}
	if len(s.tasks) == 0 {
		return nil, errors.New("--flag-share needs a task that gives a priority, such as techniques")
	}
	return s, nil
}

// Add counts a result, if it has a priority.
func (s *Sample) Add(result record.Result) error {
	if result.Priority == nil {
		return nil
	}
	s.priorities = append(s.priorities, *result.Priority)
	for _, message := range result.Messages {
		if counts := s.labels[message.Task]; counts != nil && message.IsAnswer() {
			var answer struct{ Labels []string }
			if err := json.Unmarshal(message.Value, &answer); err != nil {
				return err
			}
			for _, label := range answer.Labels {
				counts[label]++
			}
		}
	}
	return nil
}

// Report gives the lines to print: each label's rate, and then the priority that flags the share.
func (s *Sample) Report(share Share) (lines []string) {
	posts := len(s.priorities)
	if posts == 0 {
		return []string{"no post was scored, so there are no rates"}
	}
	for _, t := range s.tasks {
		counts := s.labels[t.Name]
		lines = append(lines, fmt.Sprintf("%s in %d scored posts:", t.Name, posts))
		for _, label := range slices.SortedStableFunc(slices.Values(t.Labels), func(a, b string) int { return counts[b] - counts[a] }) {
			lines = append(lines, fmt.Sprintf("%6.2f%% %*d  %s", 100*float64(counts[label])/float64(posts), len(strconv.Itoa(posts)), counts[label], display.Safe(label)))
		}
	}
	return append(lines, s.advice(float64(share))...)
}

func (s *Sample) advice(share float64) (lines []string) {
	slices.SortFunc(s.priorities, func(a, b float64) int { return cmp.Compare(b, a) })
	posts := len(s.priorities)
	wanted := int(share*float64(posts) + 1e-9)
	if wanted < leastFlagged {
		lines = append(lines, fmt.Sprintf("the sample is too small: a priority for %s needs %.0f scored posts or more", percent(share), math.Ceil(leastFlagged/share-1e-6)))
	}
	if wanted == 0 {
		return lines
	}
	if labelled := slices.Index(s.priorities, 0); labelled == 0 {
		return append(lines, "no post has a priority above 0, so none can be flagged before another")
	} else if labelled > 0 && labelled < wanted {
		wanted = labelled
		lines = append(lines, fmt.Sprintf("only %s of the posts have a priority above 0; lower thresholds would give more", percent(float64(labelled)/float64(posts))))
	}
	least, flagged := s.priorities[wanted-1], wanted
	for flagged < posts && s.priorities[flagged] == least { // copies of one text tie
		flagged++
	}
	low, high := wilson(float64(flagged), float64(posts))
	return append(lines, fmt.Sprintf("--flag-above %s flags %d of these %d posts (%s); of more like them, expect %s to %s",
		strconv.FormatFloat(least, 'f', -1, 64), flagged, posts, percent(float64(flagged)/float64(posts)), percent(low), percent(high)))
}

// wilson is the 95% score interval of a proportion.
func wilson(hits, n float64) (low, high float64) {
	const z = 1.96
	centre, radius := hits+z*z/2, z*math.Sqrt(hits*(n-hits)/n+z*z/4)
	return (centre - radius) / (n + z*z), (centre + radius) / (n + z*z)
}
