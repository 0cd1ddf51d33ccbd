package replay

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/suasion/suasion/internal/cluster"
)

const (
	earliest = "earliest"
	latest   = "latest"
	day      = 24 * time.Hour
)

var (
	offsetPattern = regexp.MustCompile(`^(?:([a-zA-Z0-9._-]+)/)?(\d+)[:=](\d+)$`)
	daysPattern   = regexp.MustCompile(`^(\d+)d$`)

	errNotABound = errors.New("give earliest, latest, a date (2026-01-05), a time with its zone (2026-01-05T09:30:00Z), " +
		"an age (48h, 7d) or offsets by partition (0:100,1:250)")
)

// Bound is one end of a range. The zero value is one that was not given.
type Bound struct {
	text string
	// At most one of these is set; with neither, text is earliest or latest.
	time *time.Time
	// An offset's topic is empty where the user named none.
	offsets map[cluster.Partition]int64
}

// ParseBound reads earliest, latest, a date (midnight UTC), an RFC 3339 time, an
// age before now, or a list of [TOPIC/]PARTITION:OFFSET.
func ParseBound(text string, now time.Time) (Bound, error) {
	b := Bound{text: strings.TrimSpace(text)}
	if b.text == earliest || b.text == latest {
		return b, nil
	}
	if t, ok := parseTime(b.text, now); ok {
		b.time = &t
		return b, nil
	}

	b.offsets = map[cluster.Partition]int64{}
	for entry := range strings.SplitSeq(b.text, ",") {
		parts := offsetPattern.FindStringSubmatch(strings.TrimSpace(entry))
		if parts == nil {
			return Bound{}, errNotABound
		}
		partition, partitionErr := strconv.Atoi(parts[2])
		offset, offsetErr := strconv.ParseInt(parts[3], 10, 64)
		if partitionErr != nil || offsetErr != nil {
			return Bound{}, fmt.Errorf("%s is too large", entry)
		}
		at := cluster.Partition{Topic: parts[1], ID: partition}
		if _, twice := b.offsets[at]; twice {
			return Bound{}, fmt.Errorf("partition %d is named twice", partition)
		}
		b.offsets[at] = offset
	}
	return b, nil
}

func parseTime(text string, now time.Time) (time.Time, bool) {
	for _, layout := range []string{time.DateOnly, time.RFC3339} {
		if t, err := time.Parse(layout, text); err == nil {
			return t, true
		}
	}
	if parts := daysPattern.FindStringSubmatch(text); parts != nil {
		days, err := strconv.ParseInt(parts[1], 10, 64)
		return now.Add(-time.Duration(days) * day), err == nil && days <= int64(math.MaxInt64/day)
	}
	// A bare 0 is a duration to Go, but its author more likely meant an offset.
	age, err := time.ParseDuration(text)
	return now.Add(-age), err == nil && age >= 0 && text != "0"
}

// String is the bound as it was typed.
func (b Bound) String() string { return b.text }

func (b Bound) isSet() bool { return b.text != "" }

// qualified returns the offsets with every topic named.
func (b Bound) qualified(topics []string) (map[cluster.Partition]int64, error) {
	offsets := map[cluster.Partition]int64{}
	for at, offset := range b.offsets {
		if at.Topic == "" && len(topics) > 1 {
			return nil, fmt.Errorf("with several topics an offset names its own, as in %s/%d:%d", topics[0], at.ID, offset)
		}
		if at.Topic == "" {
			at.Topic = topics[0]
		}
		if _, twice := offsets[at]; twice {
			return nil, fmt.Errorf("%s is named twice", at)
		}
		offsets[at] = offset
	}
	return offsets, nil
}
