package producer_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/twmb/franz-go/pkg/kadm"

	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/pipeline/record"
)

func TestAFlaggedPostReachesTheQueueHoweverLongItIs(t *testing.T) {
	t.Parallel()
	topic := strings.TrimSuffix(techniques, "techniques") + record.Flagged
	k := kafkatest.Start(t, 1, dead)
	_, err := k.Admin().CreateTopic(t.Context(), 1, 1, map[string]*string{"max.message.bytes": kadm.StringPtr("10000")}, topic)
	kafkatest.Must(t, err)
	out := newProducer(t, k)
	out.Compression = "none"
	for i, size := range []int{6000, 20_000} {
		result := scored(i, "id", "")
		result.Messages = []record.Message{{Task: record.Flagged, Value: fmt.Appendf(nil,
			`{"priority":0.9,"text":%[1]q,"fields":{"spans":[{"text":"kept"}]},"techniques":{"labels":["Smears"]},"spans":{"spans":[{"end":9,"text":%[1]q}]}}`, strings.Repeat("x", size))}}
		kafkatest.Must(t, out.Publish(t.Context(), ready(result)))
	}

	var got []map[string]json.RawMessage
	for _, r := range k.Records(topic) {
		var fields map[string]json.RawMessage
		kafkatest.Must(t, json.Unmarshal(r.Value, &fields))
		equal(t, `{"spans":[{"text":"kept"}]}`, string(fields["fields"]))
		got = append(got, fields)
	}
	equal(t, []int{2, 0}, []int{len(got), len(k.Records(dead))})
	equal(t, `{"quotes_omitted":true,"spans":[{"end":9,"text":""}]}`, string(got[0]["spans"]))
	equal(t, 6002, len(got[0]["text"]))
	equal(t, []string{"fields", "priority", "techniques", "text_omitted"}, slices.Sorted(maps.Keys(got[1])))
}
