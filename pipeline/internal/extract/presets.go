package extract

import (
	"maps"
	"slices"
	"strings"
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
		Text: []string{
			under(blueskyRecord, "text"),
			// Images, a gallery or a video, alone or beside a quoted post.
			under(under(blueskyRecord, "embed|embed.media"), "images.#.alt|items.#.alt|alt") + " if present",
		},
		MainText:   under(blueskyRecord, "text"),
		ID:         "at://{did|payload.did}/{commit.collection|payload.collection}/{commit.rkey|payload.rkey}",
		Author:     "did|payload.did",
		Language:   under(blueskyRecord, "langs"),
		KeepAlives: []string{""},
		ControlWhen: []string{
			"error & !did", "$type=error",
			"payload.$type|$type=network.bsky.jetstream.subscribeEvents#info|com.atproto.sync.subscribeRepos#info|#info",
		},
		AccountRemovedWhen:  []string{"account.active|payload.account.active=false & account.status|payload.account.status=deleted|takendown"},
		AccountHiddenWhen:   []string{"account.active|payload.account.active=false & did|payload.did"},
		AccountRestoredWhen: []string{"account.active|payload.account.active=true & did|payload.did"},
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
			under(mastodonStatus, "spoiler_text") + " if present",
			under(mastodonStatus, "content") + " as html",
			under(mastodonStatus, "poll.options.#.title") + " if present",
			under(mastodonStatus, "media_attachments.#.description") + " if present",
		},
		ID:          "payload.id|id|payload",
		Author:      "payload.account.id|account.id",
		Language:    under(mastodonStatus, "language"),
		KeepAlives:  []string{"", ":thump", ":)"},
		ControlWhen: []string{"error & !event & !id"},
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
			under(redditThing, "title") + " as escaped if present",
			under(redditThing, "selftext|body") + " as reddit if present",
		},
		ID: "data.name|name",
		OtherIDs: []OtherID{
			{When: "data.title|title", ID: "t3_{data.id|id}"},
			{When: under(redditThing, "body|parent_id"), ID: "t1_{data.id|id}"},
		},
		Author: "data.author|author", NoAuthor: "[deleted]",
		KeepAlives:  []string{""},
		ControlWhen: []string{"error & !data & !id & !name"},
		SkipWhen:    []string{"kind=t2|t4|t5|t6|more"},
		DeletedWhen: []string{
			under(redditThing, "selftext|body") + "=[removed]|[deleted]|" + removedByReddit,
			"data.title|title=[deleted by user]|" + removedByReddit,
			"data.removed_by_category|removed_by_category!=", // any value but an empty one
			"_meta.was_deleted_later=true",
		},
		EditedWhen: []string{"data.edited|edited!=false"},
	},

	// API v2, which says "post" for "tweet" under post.fields. A retweet keeps its own id, as a boost does.
	"x": {
		Text: []string{
			under(xPost, xText) + " as escaped",
			"includes.polls.#(id=" + xAttached("poll_ids") + ").options.#.label if present",
			"includes.media.#(media_key=" + xAttached("media_keys") + ")#.alt_text if present",
		},
		MainText:            under("data", xText),
		ID:                  "data.id|data.delete.tweet.id",
		IDAliases:           map[string]string{"data.delete": "data.drop|data.withheld|data.tweet_edit"},
		Author:              "data.author_id|" + under(under("data", xRemoved+"|"+xHidden+"|"+xRestored), "user.id"),
		EditHistory:         "data.edit_history_tweet_ids|data.edit_history_post_ids|data.tweet_edit.edit_tweet_ids",
		VersionID:           "data.id|data.tweet_edit.tweet.id",
		Language:            under(xPost, "lang"),
		KeepAlives:          []string{""},
		ControlWhen:         []string{"errors & !data", "title & detail & type & !data"},
		AccountRemovedWhen:  []string{under("data", xRemoved)},
		AccountHiddenWhen:   []string{under("data", xHidden)},
		AccountRestoredWhen: []string{under("data", xRestored)},
		AccountStates: []AccountState{
			{When: "data.user_protect|data.user_unprotect", Name: "protected"},
			{When: "data.user_withheld", Name: "withheld"},
		},
		SkipWhen: []string{
			"data.liked_tweet_id|data.delete.favorite",
			xWithheldIn + "!=" + xEverywhere, "data.withheld.tweet & !" + xWithheldIn,
			// The other compliance events.
			"data.undrop|data.scrub_geo|data.user_profile_modification",
		},
		EditEventWhen: []string{"data.tweet_edit"},
		DeletedWhen:   []string{"data.delete.tweet.id"},
		TakenDownWhen: []string{"data.drop.tweet.id", "data.withheld.tweet.id & " + xWithheldIn + "=" + xEverywhere},
	},
}

// The places where a post may lie, in the order in which they are tried. An empty one is the top of the record.
const (
	blueskyRecord  = "commit.record|payload.record"
	mastodonStatus = "payload.reblog|payload|reblog|"
	redditThing    = "data|"
	xPost          = "includes.tweets." + xRetweeted + "|includes.posts." + xRetweeted + "|data"
)

const (
	removedByReddit = "[ Removed by Reddit ]|[ Removed by moderator ]|" +
		"[ Removed by Reddit on account of violating the [content policy](/help/contentpolicy). ]|" +
		"[ Removed by reddit in response to a copyright notice. ]"

	xRetweeted = "#(id=$.data.referenced_tweets.#(type=retweeted).id|$.data.referenced_posts.#(type=retweeted).id)"
	xText      = "note_tweet.text|note_post.text|text"
	xRemoved   = "user_delete|user_suspend"
	xHidden    = "user_protect|user_withheld"
	xRestored  = "user_undelete|user_unsuspend|user_unprotect"

	xWithheldIn = "data.withheld.withheld_in_countries.#"
	// xEverywhere is X's codes for all countries, and for a copyright claim.
	xEverywhere = "XX|XY"
)

// xAttached refers to the keys of what the post has attached, since includes also holds what it quotes.
func xAttached(keys string) string { return under(under("$", xPost), "attachments."+keys) }

// under gives the path to any of the fields in any of the places: "a|b" and "x" give "a.x|b.x".
func under(places, fields string) string {
	var routes []string
	for _, place := range split(places, '|') {
		for _, field := range split(fields, '|') {
			routes = append(routes, strings.TrimPrefix(place+"."+field, "."))
		}
	}
	return strings.Join(routes, "|")
}

// PresetNames lists the presets but the default, which has no name.
func PresetNames() []string { return slices.Sorted(maps.Keys(Presets))[1:] }
