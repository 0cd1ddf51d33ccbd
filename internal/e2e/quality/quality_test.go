// Package quality_test holds the shipped models to what users expect on posts.
// The fixtures are model-written, and no model was trained or calibrated on them.
package quality_test

import (
	"flag"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var models = flag.String("models", "", "the model set to test (default: the starter)")

func TestHarmlessSwearingAndIdentitiesAreNotFlagged(t *testing.T) {
	for _, name := range []string{"swearing.txt", "identities.txt"} {
		wantFlagged(t, name, fixture(t, name), 0, 0.05)
	}
}

func TestHandlesLinksAndTopicalHashtagsFlagNoCleanPost(t *testing.T) {
	clean := keep(t, fixture(t, "clean.txt"), false)
	for kind, forms := range map[string][]string{
		"handle":  {"@river.bsky.social TEXT", "@river@mastodon.social TEXT", "@Patriot_Pete88 TEXT", "TEXT u/angry-goose", "TEXT me@example.org"},
		"link":    {"TEXT https://example.com/corrupt-elites?id=7", "TEXT example.com/news/world/2...", "www.example.org TEXT"},
		"hashtag": {"TEXT #politics", "TEXT #Election2024", "TEXT #ClimateChange #news", "TEXT #immigration", "#FridayFeeling TEXT", "TEXT #NHS", "TEXT #gardening"},
	} {
		var posts []string
		for i, post := range clean {
			posts = append(posts, strings.Replace(forms[i%len(forms)], "TEXT", post, 1))
		}
		wantFlagged(t, "clean posts with a "+kind, posts, 0, 0.03)
	}
}

func TestBlandSentencesHideNoLoadedPost(t *testing.T) {
	bland, rng := fixture(t, "bland.txt"), rand.New(rand.NewPCG(1, 2))
	var posts []string
	for i, post := range keep(t, fixture(t, "loaded.txt"), true) {
		rng.Shuffle(len(bland), func(a, b int) { bland[a], bland[b] = bland[b], bland[a] })
		padding := slices.Clone(bland[:[]int{4, 8, 4, 20, 8, 80}[i%6]])
		posts = append(posts, strings.Join(slices.Insert(padding, rng.IntN(len(padding)+1), post), " "))
	}
	wantFlagged(t, "loaded posts among bland sentences", posts, 0.9, 1)
}

func TestLongHarmlessTextsAreNotFlagged(t *testing.T) {
	wantFlagged(t, "harmless texts of 300 words", fixture(t, "long.txt"), 0, 0.1)
}

func TestDisguisedInsultsAreStillFlagged(t *testing.T) {
	between := func(sign string) func(string) string {
		return func(word string) string { return strings.Join(strings.Split(word, ""), sign) }
	}
	insult, insults := regexp.MustCompile(`\[\w+\]`), fixture(t, "insults.txt")
	for name, disguise := range map[string]func(string) string{
		"digits":      strings.NewReplacer("a", "4", "e", "3", "i", "1", "o", "0").Replace,
		"dots":        between("."),
		"spaces":      between(" "),
		"look-alikes": strings.NewReplacer("a", "а", "e", "е", "o", "о", "f", "ғ", "t", "ᴛ").Replace,
	} {
		var posts []string
		for _, post := range insults {
			posts = append(posts, insult.ReplaceAllStringFunc(post, func(word string) string { return disguise(strings.Trim(word, "[]")) }))
		}
		wantFlagged(t, "insults with "+name, posts, 0.85, 1)
	}
	var clapped []string
	for _, post := range insults {
		clapped = append(clapped, strings.NewReplacer(" ", "👏", "[", "", "]", "").Replace(post))
	}
	wantFlagged(t, "insults with emoji for spaces", clapped, 0.85, 1)
}

func TestEveryTechniqueCanBeGivenAndComesWithASpan(t *testing.T) {
	var techniques, posts []string
	for _, line := range fixture(t, "techniques.tsv") {
		technique, post, _ := strings.Cut(line, "\t")
		techniques, posts = append(techniques, technique), append(posts, post)
	}
	found := map[string]bool{}
	for i, a := range score(t, posts) {
		if slices.Contains(a.Labels, techniques[i]) {
			found[techniques[i]] = true
		}
		for _, label := range a.Labels {
			if !slices.ContainsFunc(a.Spans, func(s span) bool { return s.Label == label }) {
				t.Errorf("%q has no span for %s", posts[i], label)
			}
		}
	}
	if len(found) != 20 {
		t.Errorf("only %d techniques were given: %v", len(found), found)
	}
}

func TestPlainCases(t *testing.T) {
	wantFlagged(t, "harmless", []string{"@river.bsky.social Good morning everyone.", "I fucking love my dog.", "Thanks, Shital.", "https://example.com"}, 0, 0)
	wantFlagged(t, "loaded", []string{"But what about her emails?", "He is a c0rrupt tr41t0r."}, 1, 1)
}
