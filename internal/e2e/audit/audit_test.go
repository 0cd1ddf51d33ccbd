package audit_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/suasion/suasion/internal/e2e/audit"
)

func message(id string, offset int, value []byte) *kgo.Record {
	return &kgo.Record{Key: []byte(id), Value: value, Headers: []kgo.RecordHeader{
		{Key: "suasion-source-topic", Value: []byte("posts")},
		{Key: "suasion-source-partition", Value: []byte("0")},
		{Key: "suasion-source-offset", Value: fmt.Append(nil, offset)},
		{Key: "suasion-reason", Value: []byte("read on dead letters only")},
	}}
}

func answer(id string, offset int) *kgo.Record {
	const format = `{"id": %q, "task": "spans", "outcome": "scored", "source": {"topic": "posts", "offset": %d}}`
	return message(id, offset, fmt.Appendf(nil, format, id, offset))
}

func TestEachKindOfFaultIsCounted(t *testing.T) {
	input := []*kgo.Record{
		{Topic: "posts", Offset: 0, Value: []byte(`{"id": "a"}`)},
		{Topic: "posts", Offset: 1, Value: []byte(`{"id": "b"}`)},
		{Topic: "posts", Offset: 2, Key: []byte("a")},
		{Topic: "posts", Offset: 3, Key: []byte("c"), Value: []byte("cut")},
	}
	a, b, tombstone := answer("a", 0), answer("b", 1), message("a", 2, nil)
	letter := []*kgo.Record{message("c", 3, []byte("cut"))}
	type counts struct{ lost, undeleted, wrong, duplicates, reordered, stale int }

	for name, c := range map[string]struct {
		answers, dead []*kgo.Record
		want          counts
	}{
		"perfect":                  {[]*kgo.Record{a, b, tombstone}, letter, counts{}},
		"repeat after a tombstone": {[]*kgo.Record{a, b, tombstone, a}, letter, counts{duplicates: 1, reordered: 1, stale: 1}},
		"both repeated":            {[]*kgo.Record{a, b, tombstone, a, tombstone}, letter, counts{duplicates: 2, reordered: 1}},
		"no answer":                {[]*kgo.Record{a, tombstone}, letter, counts{lost: 1}},
		"no tombstone":             {[]*kgo.Record{a, b}, letter, counts{lost: 1, undeleted: 1}},
		"answer for a deletion":    {[]*kgo.Record{a, b, answer("a", 2)}, letter, counts{lost: 1, undeleted: 1, wrong: 1}},
		"another post's id":        {[]*kgo.Record{a, answer("z", 1), tombstone}, letter, counts{lost: 1, wrong: 1}},
		"answer to no input":       {[]*kgo.Record{a, b, tombstone, answer("aborted", 9)}, letter, counts{wrong: 1}},
		"no dead letter":           {[]*kgo.Record{a, b, tombstone}, nil, counts{lost: 1}},
		"altered dead letter":      {[]*kgo.Record{a, b, tombstone}, []*kgo.Record{message("c", 3, []byte("cu"))}, counts{lost: 1, wrong: 1}},
	} {
		r := audit.Compare(input, audit.Output{Answers: audit.ByTask{"spans": c.answers}, Dead: c.dead})
		if got := (counts{len(r.Lost), len(r.Undeleted), len(r.Wrong), r.Duplicates, r.Reordered, len(r.Stale)}); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
		harmless := c.want.lost+c.want.undeleted+c.want.wrong == 0
		if (r.AtLeastOnce() == nil) != harmless || (r.ExactlyOnce() == nil) != (c.want == counts{}) {
			t.Errorf("%s: the verdicts are %v and %v", name, r.AtLeastOnce(), r.ExactlyOnce())
		}
	}
}

func TestOnlyTheGroupsOwnLoweredOffsetCountsAsBackwards(t *testing.T) {
	commit := func(group string, partition int32, offset int64) *kgo.Record {
		key := kmsg.OffsetCommitKey{Version: 1, Group: group, Topic: "posts", Partition: partition}
		value := kmsg.OffsetCommitValue{Version: 3, Offset: offset}
		return &kgo.Record{Key: key.AppendTo(nil), Value: value.AppendTo(nil)}
	}
	members := kmsg.GroupMetadataKey{Version: 2, Group: "ours"}
	history, err := audit.Commits([]*kgo.Record{
		commit("ours", 0, 7), commit("ours", 1, 2), commit("theirs", 0, 1), {Key: members.AppendTo(nil)}, commit("ours", 0, 7), commit("ours", 0, 5),
	}, "ours")
	if err != nil || history.Commits != 4 || !slices.Equal(history.Backwards, []string{"posts/0/7 to 5"}) || history.Err() == nil {
		t.Errorf("got %+v, %v", history, err)
	}
}
