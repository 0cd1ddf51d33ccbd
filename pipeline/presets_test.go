package pipeline_test

import (
	"bytes"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/suasion/suasion/pipeline/record"
)

func TestAccountEventsAreListedInThePublishedForm(t *testing.T) {
	o := options("techniques")
	o.Input.Preset, o.Input.CopyFields = "bluesky", []string{"account.status"}
	event := func(account string) []byte {
		return []byte(`{"did": "did:plc:abc", "kind": "account", "account": ` + account + `}`)
	}
	results := stream(t, open(t, o),
		event(`{"active": false, "status": "takendown"}`), event(`{"active": false, "status": "deactivated"}`), event(`{"active": true}`))
	for i, want := range []string{
		`"outcome":"deleted","reason":"account removed","author":"did:plc:abc"`,
		`"outcome":"skipped","reason":"account hidden","author":"did:plc:abc"`,
		`"outcome":"skipped","reason":"account restored","author":"did:plc:abc"`,
	} {
		messages := results[i].Messages
		if len(messages) != 1 || messages[0].Task != record.SkippedList || !bytes.Contains(messages[0].Value, []byte(want)) {
			t.Fatalf("got %s, want %s", messages, want)
		}
		instance, err := jsonschema.UnmarshalJSON(bytes.NewReader(messages[0].Value))
		if err == nil {
			err = strictSchema(t).Validate(instance)
		}
		if err != nil {
			t.Error(err)
		}
	}
	if value := results[0].Messages[0].Value; !bytes.Contains(value, []byte(`"fields":{"account.status":"takendown"}`)) {
		t.Errorf("the platform's own word is not copied: %s", value)
	}
}

func TestOffsetsIndexTheDecodedText(t *testing.T) {
	o := options("techniques", "spans")
	o.Input.Preset = "x"
	result := stream(t, open(t, o), []byte(`{"data": {"id": "1", "text": "&gt; Tea &amp; café. `+loaded+`"}}`))[0]
	got := decode(t, result)
	if got.Text != "> Tea & café. "+loaded || len(got.Spans) == 0 {
		t.Fatalf("got %+v", got)
	}
	for _, span := range got.Spans {
		if indexed := string([]rune(got.Text)[span.Start:span.End]); indexed != span.Text {
			t.Errorf("%+v indexes %q", span, indexed)
		}
	}
}
