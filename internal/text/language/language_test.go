package language_test

import (
	"strings"
	"testing"

	"github.com/suasion/suasion/internal/text"
	"github.com/suasion/suasion/internal/text/language"
)

var foreign = []string{
	"Yarın sabah erkenden pazara gidip taze sebze almayı düşünüyorum.",
	"Wir haben gestern den ganzen Nachmittag im Garten gearbeitet.",
	"Mañana vamos a visitar a mis abuelos en el pueblo de al lado.",
	"Nous avons attendu le train pendant plus de deux heures hier soir.",
	"Ontem choveu tanto que a rua da minha casa ficou alagada.",
	"Domani mattina andiamo tutti insieme al mercato per comprare la frutta.",
	"Ik heb gisteren een nieuwe fiets gekocht voor mijn oudste dochter.",
	"Saya ingin membeli sayuran segar di pasar besok pagi sebelum bekerja.",
	"Wczoraj wieczorem długo rozmawialiśmy o planach na przyszłe wakacje.",
	"Завтра утром мы поедем на дачу и будем сажать картошку.",
	"明日の朝は早く起きて、公園まで散歩に行くつもりです。",
	"ذهبت إلى السوق صباح اليوم لشراء بعض الخضار الطازجة",
	"내일 아침에 친구와 함께 시장에 가기로 했어요 https://example.com/the/best/of/all @the_good_people",
}

var english = []string{
	"Only a traitor would doubt our glorious leader.",
	"Wake up, sheep!",
	"Traitors!",
	"Corrupt politicians destroy everything.",
	"Santa is a senile pedophile.",
	"Globalist elites orchestrate mass migration, sabotage elections, censor dissidents.",
	"Fresh outbreak of Ebola sickens 17 in northwest DR Congo",
	"THEY'RE LYING TO YOU",
	"Ｋｉｌｌ the trаitоrs",
}

func isForeign(s string, tags ...string) bool { return language.IsForeign(text.Normalize(s), tags) }

func TestOtherLanguagesAreForeignWhateverTheTag(t *testing.T) {
	for _, s := range append(foreign, strings.Join(foreign, " ")) {
		if !isForeign(s) || !isForeign(s, "en") {
			t.Errorf("%s passes as English", s)
		}
	}
}

func TestNeitherATagNorPaddingHidesEnglish(t *testing.T) {
	for _, s := range english {
		if isForeign(s) || isForeign(s, "de") {
			t.Errorf("%s is foreign", s)
		}
		for _, padding := range foreign {
			padding = strings.Repeat(padding+"\n", 20)
			if isForeign(padding+s+" "+padding, "tr") && strings.ContainsAny(s, ".!") || isForeign(padding+s+"\n"+padding, "tr") {
				t.Errorf("%s is hidden by %.30s", s, padding)
			}
		}
	}
}

func TestOtherScriptsEndTheirSentencesToo(t *testing.T) {
	for _, padding := range []string{"明日の朝は早く起きて散歩に行きます。", "明日の朝は早く起きて散歩に行きます！", "कल सुबह हम सब बाज़ार जाएंगे। ", "هل ذهبت إلى السوق صباح اليوم؟ "} {
		if s := padding + "Wake up, sheep!" + padding; isForeign(s) || !isForeign(padding+padding) {
			t.Errorf("wrong about %s", s)
		}
	}
}

func TestEnglishIsFoundInsideAForeignSentence(t *testing.T) {
	for _, padding := range foreign {
		padding = strings.Repeat(strings.TrimRight(padding, ".")+" ", 5)
		if isForeign(padding + "only a traitor would doubt our leader " + padding) {
			t.Errorf("hidden by %.30s", padding)
		}
	}
}

var short = []string{
	"bom dia gente", "no me da la vida", "Das war mal wieder nix", "c'est vraiment n'importe quoi", "ci vediamo domani sera",
	"wat een weer vandaag", "bu ne rezillik", "lagi di jalan nih", "co to ma być", "gutom na ako", "眠い", "купил новый iPhone сегодня",
}

func TestLinksAndHashtagsDoNotMakeAPostEnglish(t *testing.T) {
	for _, s := range append(short, foreign...) {
		for _, tail := range []string{"", "\nexample.com/news/world/2...", " #books #YouAreNotAlone #reading", "\n\n#the #best news.example.org/the-best"} {
			if !isForeign(s + tail) {
				t.Errorf("%q passes as English", s+tail)
			}
		}
	}
}

func TestNamesAndHashtagsDoNotMakeAPostForeign(t *testing.T) {
	for _, s := range []string{
		"#tbt #nofilter #instagood", "Brunchin #sundayfunday #yolo @ Ojai, California", "Kvitova, Swiatek, Azarenka #tennis",
		"Açaí bowl ftw #breakfast", "Crème brûlée, anyone? #dessert", "Yummm tiramisu #nomnom",
		"Beyoncé slays", "nomnomz 😋 #foodie #brunch", "Haha haha! Excellent", "sooooo gooood #nomnom", "Ghislaine Maxwell: Jeffrey Epstein's former girlfriend denied bail",
	} {
		if isForeign(s) {
			t.Errorf("%s is foreign", s)
		}
	}
}

func TestAForeignClauseDoesNotHideAnInsult(t *testing.T) {
	for _, insult := range []string{"you idiot", "he is a liar", "go to hell", "filthy traitors", "lazy freeloaders", "Bankers are greedy parasites", "YOU ARE SCUM"} {
		letters := func(s string) string { return strings.Join(strings.Split(s, ""), " ") }
		for _, form := range []string{insult, letters(insult), letters(strings.ReplaceAll(insult, " ", ""))} {
			for _, clause := range append(append([]string{""}, short...), foreign...) {
				if isForeign(form+" "+clause, "de") || isForeign(strings.TrimRight(clause, ".")+" "+form, "de") {
					t.Errorf("%q is hidden by %q", form, clause)
				}
			}
		}
	}
	if isForeign("corrupt elites " + foreign[0]) {
		t.Error("an opening with no word of abuse is hidden")
	}
	if isForeign("ýöü ïdïöt") {
		t.Error("accents hide it")
	}
}

func TestATagSettlesDoubt(t *testing.T) {
	const doubtful = "Bundesliga Sonntag"
	for tags, want := range map[string]bool{"": false, "de": true, "DE-at": true, "de en-US": false, "en_GB": false, "und": false, "qme": false} {
		if got := isForeign(doubtful, strings.Fields(tags)...); got != want {
			t.Errorf("tags %q: got %t", tags, got)
		}
	}
}

func TestTextInNoLanguageIsNotForeign(t *testing.T) {
	for _, s := range []string{"", "🔥🔥🔥", "2020!!!", "https://example.com/a/b/c", "@ayşe @jürgen @józef", "MAGA"} {
		if isForeign(s, "tr") {
			t.Errorf("%q is foreign", s)
		}
	}
}
