package extract_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/suasion/suasion/pipeline/internal/extract"
)

func TestBlueskyAltTextsFollowTheText(t *testing.T) {
	const (
		id     = "new at://did:plc:abc/app.bsky.feed.post/3k "
		images = `{"$type": "app.bsky.embed.images", "images": [{"alt": "One", "image": {}}, {"alt": ""}, {"alt": "Two"}]}`
		video  = `{"$type": "app.bsky.embed.video", "video": {}, "alt": "A clip"}`
		slides = `{"$type": "app.bsky.embed.gallery", "items": [{"alt": "First"}, {"$type": "app.example.unknown"}, {"alt": "Last"}]}`
		card   = `{"$type": "app.bsky.embed.external", "external": {"title": "Not the author's", "description": "Nor this"}}`
	)
	for media, want := range map[string]string{
		images:                       `"Look\n\nOne\n\nTwo" rebuilt`,
		video:                        `"Look\n\nA clip" rebuilt`,
		slides:                       `"Look\n\nFirst\n\nLast" rebuilt`,
		card:                         `"Look"`,
		`{"images": [{"alt": ""}]}`:  `"Look"`,
		`{"images": []}`:             `"Look"`,
		`{"video": {}, "alt": null}`: `"Look"`,
	} {
		for _, embed := range []string{media, `{"record": {"record": {"uri": "at://x"}}, "media": ` + media + `}`} {
			rest := `, "record": {"text": "Look", "embed": ` + embed + `}`
			expect(t, extract.Presets["bluesky"], map[string]string{
				jetstream("create", "feed.post", rest): id + want, jetstream2("create", "feed.post", rest): id + want,
			})
		}
	}
	expect(t, extract.Presets["bluesky"], map[string]string{
		jetstream("create", "feed.post", `, "record": {"text": "", "embed": `+video+`}`): id + `"A clip" rebuilt`,
	})
}

func TestBlueskyAccountEvents(t *testing.T) {
	for account, want := range map[string]string{
		`"active": false, "status": "deleted"`:     "removed",
		`"active": false, "status": "takendown"`:   "removed",
		`"active": false, "status": "deactivated"`: "hidden",
		`"active": false, "status": "suspended"`:   "hidden",
		`"active": false`:                          "hidden",
		`"active": true`:                           "restored",
		`"active": true, "status": "throttled"`:    "restored",
	} {
		event := `"did": "did:plc:abc", "account": {"did": "did:plc:abc", "seq": 5, ` + account + `}`
		want += " suasion-author:did:plc:abc"
		// A user's own skip rule does not hide them.
		for _, skip := range [][]string{nil, {"kind!=commit"}} {
			expect(t, extract.Presets["bluesky"].With(extract.Shape{SkipWhen: skip}), map[string]string{
				`{"kind": "account", ` + event + `}`: want,
				`{"$type": "message", "payload": {"$type": "network.bsky.jetstream.subscribeEvents#account", ` + event + `}}`: want,
			})
		}
	}
}

func TestXTexts(t *testing.T) {
	expect(t, extract.Presets["x"], map[string]string{
		`{"data": {"id": "1", "text": "Tea &amp; cake &lt;3 &amp;gt;"}}`:                    `new 1 "Tea & cake <3 &gt;" rebuilt`,
		`{"data": {"id": "1", "text": "Cut…", "note_post": {"text": "Whole"}}}`:             `new 1 "Whole"`,
		`{"data": {"id": "1", "text": "Cut…", "note_tweet": {"text": "Q &amp; A"}}}`:        `new 1 "Q & A" rebuilt`,
		`{"data": {"id": "1", "text": "Hi"}, "errors": [{"title": "Authorization Error"}]}`: `new 1 "Hi"`,
	})
}

func TestARetweetIsReadFromItsOriginal(t *testing.T) {
	for _, noun := range []string{"tweet", "post"} {
		refers := func(kind, included string) string {
			return strings.ReplaceAll(fmt.Sprintf(`{"data": {"id": "9", "text": "RT @sam: The wh…", "lang": "und",
				"referenced_NOUNs": [{"type": "replied_to", "id": "3"}, {"type": %q, "id": "1890000000000000002"}]},
				"includes": {"NOUNs": [{"id": "3", "text": "Another"}, {"id": "1890000000000000001", "text": "A neighbour"}%s]}}`, kind, included), "NOUN", noun)
		}
		const original = `, {"id": "1890000000000000002", "text": "The whole &amp; more", "lang": "en"}`
		expect(t, extract.Presets["x"], map[string]string{
			refers("retweeted", original):          `new 9 "The whole & more" [en] rebuilt`,
			refers("retweeted", original+original): `new 9 "The whole & more" [en] rebuilt`,
			refers("retweeted", `, {"id": "1890000000000000002", "text": "Cut…", "note_NOUN": {"text": "Long"}}`): `new 9 "Long" [und] rebuilt`,
			refers("retweeted", ``):    `new 9 "RT @sam: The wh…" [und]`,
			refers("quoted", original): `new 9 "RT @sam: The wh…" [und]`,
		})
	}
}

func TestXPollsAndAltTextsFollowTheText(t *testing.T) {
	const (
		attached = `"attachments": {"poll_ids": ["6"], "media_keys": ["3_1", "3_2", "3_3"]}`
		included = `"polls": [{"id": "5", "options": [{"label": "Quoted"}]}, {"id": "6", "options": [{"label": "Tea"}, {"label": "Cake"}]}],
			"media": [{"media_key": "3_1", "alt_text": "One"}, {"media_key": "3_2"}, {"media_key": "3_9", "alt_text": "Quoted"}, {"media_key": "3_3", "alt_text": "Two"}]`
		whole = `new 9 "Which?\n\nTea\n\nCake\n\nOne\n\nTwo" rebuilt`
	)
	expect(t, extract.Presets["x"], map[string]string{
		`{"data": {"id": "9", "text": "Which?", ` + attached + `}, "includes": {` + included + `}}`: whole,
		`{"data": {"id": "9", "text": "RT @sam: Wh…", "referenced_tweets": [{"type": "retweeted", "id": "2"}]},
			"includes": {"tweets": [{"id": "2", "text": "Which?", ` + attached + `}], ` + included + `}}`: whole,
		`{"data": {"id": "9", "text": "Which?"}, "includes": {` + included + `}}`: `new 9 "Which?"`,
		`{"data": {"id": "9", "text": "Which?", ` + attached + `}}`:               `new 9 "Which?"`,
	})
}

func TestOnlyTheLatestVersionOfAnXPostStands(t *testing.T) {
	version := func(id, history string) string {
		return fmt.Sprintf(`{"data": {"id": %q, "text": "Hi", "edit_history_tweet_ids": [%s]}}`, id, history)
	}
	expect(t, extract.Presets["x"], map[string]string{
		version("1", `"1"`):                              `new 1 "Hi"`,
		version("3", `"1", "2", "3"`):                    `new 3 "Hi" replaces [1 2]`,
		version("2", `"1", "2", "3"`):                    `deleted 2 replaces [1]`,
		version("9", `"1", "2"`):                         `new 9 "Hi"`,
		version("1", strings.Repeat(`"2", `, 100)+`"1"`): `failed: the edit history is over the limit of 100 ids`,
		`{"data": {"id": "2", "text": "Hi", "edit_history_post_ids": ["1", "2"]}}`:            `new 2 "Hi" replaces [1]`,
		`{"data": {"tweet_edit": {"tweet": {"id": "3"}, "edit_tweet_ids": ["1", "2", "3"]}}}`: `not a post replaces [1 2]`,
	})
}

func TestXComplianceEvents(t *testing.T) {
	cases := map[string]string{
		`{"data": {"drop": {"tweet": {"id": "5", "author_id": "7"}}}}`:   "deleted 5",
		`{"data": {"undrop": {"tweet": {"id": "5", "author_id": "7"}}}}`: "not a post",
	}
	for event, want := range map[string]string{
		"delete": "removed suasion-author:7", "undelete": "restored suasion-author:7",
		"suspend": "removed suasion-author:7", "unsuspend": "restored suasion-author:7",
		// The end of a suspension must not replace these.
		"protect": "hidden suasion-author:7/protected", "unprotect": "restored suasion-author:7/protected",
		"withheld": "hidden suasion-author:7/withheld",
	} {
		cases[`{"data": {"user_`+event+`": {"user": {"id": "7"}}}}`] = want
	}
	for countries, want := range map[string]string{
		`["DE", "FR"]`: "not a post", `[]`: "not a post", `null`: "not a post", `["DE", "XX"]`: "deleted 5", `["XY"]`: "deleted 5",
	} {
		cases[`{"data": {"withheld": {"tweet": {"id": "5"}, "withheld_in_countries": `+countries+`}}}`] = want
	}
	expect(t, extract.Presets["x"], cases)
}

const (
	xDrop     = `{"data": {"drop": {"tweet": {"id": "5", "author_id": "7"}}}}`
	xWithheld = `{"data": {"withheld": {"tweet": {"id": "5", "author_id": "7"}, "withheld_in_countries": ["XX"]}}}`
	xInFrance = `{"data": {"withheld": {"tweet": {"id": "5", "author_id": "7"}, "withheld_in_countries": ["FR"]}}}`
	xEdit     = `{"data": {"tweet_edit": {"tweet": {"id": "5"}, "initial_tweet_id": "4", "edit_tweet_ids": ["4", "5"]}}}`

	xEditUnnamed = "failed: the edit's earlier versions cannot be deleted, since input_id does not give the ids in its edit history; " +
		"input_skip_when can skip such events"
)

func TestXTakedownsDeleteUnderTheUsersOwnSettings(t *testing.T) {
	const plainID = "data.id|data.delete.tweet.id"
	for _, c := range []struct {
		own            extract.Shape
		takedown, edit string
	}{
		{extract.Shape{DeletedWhen: []string{"data.delete"}}, "deleted 5", "not a post replaces [4]"},
		{extract.Shape{ID: plainID}, "deleted 5", "not a post replaces [4]"},
		{extract.Shape{ID: "x:{" + plainID + "}", DeletedWhen: []string{"data.delete"}}, "deleted x:5", xEditUnnamed},
		{extract.Shape{ID: "{data.author_id|data.delete.tweet.author_id}/{" + plainID + "}"}, "deleted 7/5", xEditUnnamed},
	} {
		expect(t, extract.Presets["x"].With(c.own), map[string]string{
			xDrop: c.takedown, xWithheld: c.takedown, xInFrance: "not a post", xEdit: c.edit,
		})
	}
}

func TestAnXTakedownThatTheUsersIDCannotNameFails(t *testing.T) {
	expect(t, extract.Presets["x"].With(extract.Shape{ID: "url"}), map[string]string{
		xDrop: `failed: the record has no "url"; its fields are ["data"]`, xEdit: xEditUnnamed,
	})
}

func TestTheUsersSkipRulesDecideOnXTakedowns(t *testing.T) {
	shape := extract.Presets["x"].With(extract.Shape{SkipWhen: []string{"data.drop"}})
	expect(t, shape, map[string]string{xDrop: "not a post", xWithheld: "deleted 5", xEdit: "not a post replaces [4]"})
	if post, _ := read(t, roomy(shape), fromKafka(xInFrance)); post.Kind == extract.Deleted {
		t.Error("a post withheld in one country was deleted")
	}
}

func TestAnXEditEventDeletesEarlierVersionsOrFails(t *testing.T) {
	const replaces = "not a post replaces [4]"
	for id, want := range map[string]string{
		"":                               replaces,
		"data.id":                        replaces,
		"{data.delete.tweet.id|data.id}": replaces,
		"data.tweet_edit.initial_tweet_id|data.id": replaces,
		"x:{data.id}": xEditUnnamed,
		// The live post's results are under 4.
		"data.edit_history_tweet_ids.0|data.delete.tweet.id":             xEditUnnamed,
		"data.edit_history_tweet_ids.0|data.tweet_edit.initial_tweet_id": "not a post",
	} {
		t.Run(id, func(t *testing.T) {
			for _, own := range []extract.Shape{
				{ID: id},
				{ID: id, SkipWhen: []string{"data.drop"}},
				{ID: id, SkipWhen: []string{"data.drop"}, DeletedWhen: []string{"data & !data.text"}},
			} {
				expect(t, extract.Presets["x"].With(own), map[string]string{xEdit: want})
			}
			// The user's own rule for the event only turns the failure off.
			skipping := extract.Presets["x"].With(extract.Shape{ID: id, SkipWhen: []string{"data.tweet_edit"}})
			expect(t, skipping, map[string]string{xEdit: strings.Replace(want, xEditUnnamed, "not a post", 1)})
		})
	}
}

func TestAnXEditEventWithoutItsHistoryFails(t *testing.T) {
	_, err := read(t, roomy(extract.Presets["x"]), fromKafka(`{"data": {"tweet_edit": {"tweet": {"id": "5"}}}}`))
	if err == nil || !strings.Contains(err.Error(), "edit_tweet_ids") {
		t.Errorf("got %v", err)
	}
}

func TestAnXEditKeptUnderItsFirstIDIsNoDeletion(t *testing.T) {
	const edited = `{"first": "4", "data": {"id": "5", "text": "Hi", "edit_history_tweet_ids": ["4", "5"]}}`
	cases := map[string]string{edited: `new 4 "Hi"`, xEdit: "not a post"}
	expect(t, extract.Presets["x"].With(extract.Shape{ID: "first|data.tweet_edit.initial_tweet_id"}), cases)
	for value, want := range cases {
		options, r := roomy(extract.Presets["x"]), fromKafka(value)
		options.IDFromKey, r.Key = true, []byte("4")
		if got := summary(read(t, options, r)); got != want {
			t.Errorf("%s by its key: got %s, want %s", value, got, want)
		}
	}
}

func TestRedditArchives(t *testing.T) {
	expect(t, extract.Presets["reddit"], map[string]string{
		`{"id": "c1", "body": "No.", "link_id": "t3_a"}`:                                   `new t1_c1 "No." rebuilt`,
		`{"id": "s1", "name": null, "title": "A link", "url": "https://example.com"}`:      `new t3_s1 "A link" rebuilt`,
		`{"kind": "t3", "data": {"id": "s1", "title": "Hi", "selftext": null}}`:            `new t3_s1 "Hi" rebuilt`,
		`{"id": "c1", "body": "a\n\n&amp;#x200B;\n\nb&amp;nbsp;&gt;"}`:                     `new t1_c1 "a\n\n\u200b\n\nb\u00a0>" rebuilt`,
		`{"id": "c1", "body": "[deleted]"}`:                                                `deleted t1_c1`,
		`{"id": "c1", "body": "[ Removed by Reddit ]"}`:                                    `deleted t1_c1`,
		`{"id": "c1", "body": "[ Removed by reddit in response to a copyright notice. ]"}`: `deleted t1_c1`,
		`{"id": "s1", "title": "[ Removed by Reddit ]"}`:                                   `deleted t3_s1`,
		`{"id": "s1", "title": "Hi", "removed_by_category": "moderator"}`:                  `deleted t3_s1`,
		`{"id": "s1", "title": "Hi", "removed_by_category": null}`:                         `new t3_s1 "Hi" rebuilt`,
		`{"id": "s1", "title": "Hi", "removed_by_category": ""}`:                           `new t3_s1 "Hi" rebuilt`,
		`{"id": "c1", "body": "Still here", "_meta": {"was_deleted_later": true}}`:         `deleted t1_c1`,
		`{"id": "c1", "body": "Back again", "_meta": {"was_initially_deleted": true}}`:     `new t1_c1 "Back again" rebuilt`,
	})
}

func TestMastodonPollsAndMediaDescriptions(t *testing.T) {
	const status = `{"id": "11", "spoiler_text": "", "content": "<p>Which?</p>", "poll": {"options": [{"title": "Tea <b>"}, {"title": "Cake"}]},
		"media_attachments": [{"description": null}, {"description": "A table"}]}`
	const boost = `{"id": "12", "spoiler_text": "", "content": "", "poll": null, "media_attachments": [], "reblog": ` + status + `}`
	const text = ` "Which?\n\nTea <b>\n\nCake\n\nA table" rebuilt`
	expect(t, extract.Presets["mastodon"], map[string]string{
		status: "new 11" + text, streamed("update", status): "new 11" + text,
		boost: "new 12" + text, streamed("update", boost): "new 12" + text,
	})
}

func TestMastodonInstancesCanBeKeptApart(t *testing.T) {
	from := func(event string) string { return `{"instance": "a.example", ` + event[1:] }
	expect(t, extract.Presets["mastodon"].With(extract.Shape{ID: "{instance}/{payload.id|id|payload}"}), map[string]string{
		from(streamed("update", `{"id": "11", "content": "Hi"}`)): `new a.example/11 "Hi" rebuilt`,
		from(streamed("delete", "11")):                            `deleted a.example/11`,
	})
}

func TestControlFramesNeedNoKey(t *testing.T) {
	for preset, frames := range map[string][]string{
		"bluesky": {
			`{"$type": "error", "error": "ConsumerTooSlow", "message": "Goodbye"}`,
			`{"$type": "message", "payload": {"$type": "network.bsky.jetstream.subscribeEvents#info", "name": "OutdatedCursor"}}`,
		},
		"x": {
			`{"errors": [{"title": "operational-disconnect", "disconnect_type": "UpstreamOperationalDisconnect"}]}`,
			`{"title": "ConnectionException", "detail": "Too many connections", "type": "about:blank"}`,
		},
		"mastodon": {`{"error": "Unknown stream type", "status": 400}`, ":thump\n"},
		"reddit":   {`{"message": "Too Many Requests", "error": 429}`},
	} {
		for _, frame := range append(frames, "", "\r\n") {
			for _, fromKey := range []bool{false, true} {
				options, r := roomy(extract.Presets[preset]), fromKafka(frame)
				options.IDFromKey, r.Key = fromKey, nil
				if got := summary(read(t, options, r)); got != "control frame" {
					t.Errorf("%s, %q: %s", preset, frame, got)
				}
			}
		}
	}
}

func TestPostsNameTheirAuthors(t *testing.T) {
	for _, c := range [][3]string{
		{"bluesky", jetstream2("create", "feed.post", `, "record": {"text": "Hi"}`), "did:plc:abc"},
		{"mastodon", streamed("update", `{"id": "2", "account": {"id": "7"}, "reblog": {"content": "Hi", "account": {"id": "8"}}}`), "7"},
		{"reddit", `{"id": "c", "body": "Hi", "author": "sam"}`, "sam"},
		{"reddit", `{"id": "c", "body": "Hi", "author": "[deleted]"}`, ""},
		{"x", `{"data": {"id": "1", "text": "Hi", "author_id": "7"}}`, "7"},
		{"x", `{"data": {"id": "1", "text": "Hi"}}`, ""},
		{"", `{"id": "1", "text": "Hi", "author": "not asked for"}`, ""},
	} {
		if post, err := read(t, roomy(extract.Presets[c[0]]), fromKafka(c[1])); err != nil || post.Author != c[2] {
			t.Errorf("%s: got %q (%v)", c, post.Author, err)
		}
	}
}
