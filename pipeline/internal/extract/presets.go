package extract

import (
	"maps"
	"slices"
)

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
			"did & kind=identity|account|sync",
			"payload.did & payload.$type|payload.identity|payload.account|payload.sync & !payload.collection|payload.record",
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
		ID:       "payload.id|id|payload",
		Language: "payload.reblog.language|payload.language|reblog.language|language",
		SkipWhen: []string{
			"stream & event!=update|status.update|delete",
			"event=notification|notifications_merged|conversation|filters_changed|encrypted_message",
			"event=announcement|announcement.reaction|announcement.delete",
			"type & account & !content", // a bare notification
		},
		DeletedWhen: []string{"event=delete"},
		EditedWhen:  []string{"event=status.update", "payload.edited_at|edited_at"},
	},

	// Submissions and comments, from the API or from archives, which leave out "data".
	"reddit": {
		Text: []string{
			"data.title|title as escaped if present",
			"data.selftext|data.body|selftext|body as escaped",
		},
		ID:          "data.name|name",
		SkipWhen:    []string{"kind=t2|t4|t5|t6|more"},
		DeletedWhen: []string{"data.selftext|data.body|selftext|body=[removed]|[deleted]"},
		EditedWhen:  []string{"data.edited|edited!=false"},
	},

	"x": {
		Text:     []string{"data.note_tweet.text|data.text"},
		ID:       "data.id|data.delete.tweet.id",
		Language: "data.lang",
		SkipWhen: []string{
			"data.liked_tweet_id|data.delete.favorite",
			// The other compliance events.
			"data.withheld.tweet|data.drop|data.undrop|data.tweet_edit|data.scrub_geo",
			"data.user_delete|data.user_undelete|data.user_protect|data.user_unprotect|data.user_suspend|data.user_unsuspend",
			"data.user_withheld|data.user_profile_modification",
		},
		DeletedWhen: []string{"data.delete.tweet.id"},
	},
}

// PresetNames lists the presets but the default, which has no name.
func PresetNames() []string { return slices.Sorted(maps.Keys(Presets))[1:] }
