package extract

// Plain names the preset for values that are bare text.
const Plain = "plain"

// Presets holds the known shapes by name. "" is Suasion's own.
var Presets = map[string]Shape{
	"": {
		Text: []string{"text"}, ID: "id", IDOptional: true,
		Language: "lang", PreviousText: "previous_text", Clarification: "clarification",
	},
	Plain: {Plain: true},

	// Jetstream. Version 1 has an event under "commit", and version 2 under "payload".
	"bluesky": {
		Text:     []string{"commit.record.text|payload.record.text"},
		ID:       "at://{did|payload.did}/{commit.collection|payload.collection}/{commit.rkey|payload.rkey}",
		Language: "commit.record.langs|payload.record.langs",
		SkipWhen: []string{
			"commit.collection|payload.collection!=app.bsky.feed.post",
			"did|payload.did & !commit|collection|record|text|payload.collection|payload.record", // identity and account events
		},
		DeletedWhen: []string{"commit.operation|payload.operation=delete"},
		EditedWhen:  []string{"commit.operation|payload.operation=update"},
	},

	// Statuses, bare or in the streaming API's events. A boost keeps its own id, which its deletion names.
	"mastodon": {
		Text: []string{
			"payload.reblog.spoiler_text|payload.spoiler_text|reblog.spoiler_text|spoiler_text if present",
			"payload.reblog.content|payload.content|reblog.content|content as html",
		},
		ID:          "payload.id|id|payload",
		Language:    "payload.reblog.language|payload.language|reblog.language|language",
		SkipWhen:    []string{"event!=update|status.update|delete & payload|stream", "event=filters_changed"},
		DeletedWhen: []string{"event=delete"},
		EditedWhen:  []string{"event=status.update", "payload.edited_at|edited_at"},
	},

	// Submissions and comments, from the API or from archives, which leave out "data".
	"reddit": {
		Text: []string{
			"data.title|title as escaped if present",
			"data.selftext|data.body|selftext|body as escaped if present",
		},
		ID:          "data.name|name",
		SkipWhen:    []string{"kind=t2|t4|t5|t6|more"},
		DeletedWhen: []string{"data.selftext|data.body|selftext|body=[removed]|[deleted]"},
		EditedWhen:  []string{"data.edited|edited!=false"},
	},

	"x": {
		Text:        []string{"data.note_tweet.text|data.text"},
		ID:          "data.id|data.delete.tweet.id",
		Language:    "data.lang",
		DeletedWhen: []string{"data.delete.tweet.id"},
	},
}
