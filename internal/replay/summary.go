package replay

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/suasion/suasion/consumer"
	"github.com/suasion/suasion/pipeline/record"
	"github.com/suasion/suasion/producer"
)

// Summary is how a replay or a redrive ended.
type Summary struct {
	// Plan covers every process that has worked on the range; the rest, only this one.
	Plan         consumer.Plan
	Group        string
	OutputPrefix string
	// LostOffsets were deleted before they could be read.
	LostOffsets int64
	// NotRedriven counts stubs, and records that are not dead letters.
	NotRedriven int64
	// Superseded counts the records that were left out, as their ids have later ones.
	Superseded int64
	// Repaired counts the times that an id's last message was superseded, and was replaced.
	Repaired int64
	Elapsed  time.Duration
}

// Tally counts records by outcome. It is not safe for concurrent use.
type Tally map[record.Outcome]int64

// Count adds one result.
func (t Tally) Count(result record.Result) { t[result.Outcome]++ }

// Refused recounts as failed the scored records whose messages the broker refused.
func (t Tally) Refused(results int64) {
	t[record.Scored] -= results
	t[record.Failed] += results
}

// Write prints the summary for a person.
func (s Summary) Write(to io.Writer, tally Tally) error {
	var text strings.Builder
	line := func(label, format string, args ...any) {
		fmt.Fprintf(&text, "%-14s%s\n", label, fmt.Sprintf(format, args...))
	}

	finished, total := s.Plan.Offsets()
	line("from", "%s", s.offsets(func(r consumer.Range) int64 { return r.Start }))
	line("to", "%s", s.offsets(func(r consumer.Range) int64 { return r.End }))
	line("finished", "%d of %d offsets", finished, total)
	if s.Group != "" {
		line("group", "%s", s.Group)
	}
	line("output", "%s.*", s.OutputPrefix)

	records := s.Superseded
	for _, count := range tally {
		records += count
	}
	line("records", "%d in %s, by this process", records, s.Elapsed.Round(100*time.Millisecond))
	for _, outcome := range []record.Outcome{record.Scored, record.Skipped, record.Deleted, record.Failed} {
		where := ""
		if outcome == record.Failed && tally[outcome] > 0 {
			where = ", written to " + producer.Topics{Prefix: s.OutputPrefix}.Dead()
		}
		line("  "+string(outcome), "%d%s", tally[outcome], where)
	}
	line("  superseded", "%d, left out for a later edit or deletion", s.Superseded)
	if s.Repaired > 0 {
		line("repaired", "%d ids whose last message was superseded", s.Repaired)
	}
	if s.NotRedriven > 0 {
		line("not redriven", "%d, listed above", s.NotRedriven)
	}
	if s.LostOffsets > 0 {
		line("lost", "%d offsets were deleted before they could be read", s.LostOffsets)
	}
	_, err := io.WriteString(to, text.String())
	return err
}

// Err says what is left for the user to do, if anything is.
func (s Summary) Err() error {
	switch {
	case !s.Plan.Done() && s.Group != "":
		return errors.New("stopped before the end; the same command goes on from here")
	case !s.Plan.Done():
		return fmt.Errorf("stopped before the end; go on with --from %s --to %s",
			s.offsets(func(r consumer.Range) int64 { return r.Next }), s.offsets(func(r consumer.Range) int64 { return r.End }))
	case s.NotRedriven > 0:
		return fmt.Errorf("%d of the dead letters could not be redriven", s.NotRedriven)
	}
	return nil
}

// offsets writes one offset of each range, in a form that ParseBound reads.
func (s Summary) offsets(of func(consumer.Range) int64) string {
	entries := make([]string, len(s.Plan.Ranges))
	for i, r := range s.Plan.Ranges {
		entries[i] = fmt.Sprintf("%s:%d", r.Partition, of(r))
	}
	return strings.Join(entries, ",")
}
