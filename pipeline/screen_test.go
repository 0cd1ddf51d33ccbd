package pipeline_test

import (
	"os"
	"path/filepath"
	"reflect"
	"sync/atomic"
	"testing"

	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/modeltest"
	"github.com/suasion/suasion/pipeline"
)

const (
	plainSentence  = "The river town bread window. "
	insultSentence = "The vile crook market stone. "
)

// work counts what the models were given.
type work struct {
	pipeline.Unobserved
	sequences, tier atomic.Int64
}

func (w *work) Batch(sequences, _, _ int)  { w.sequences.Add(int64(sequences)) }
func (w *work) Settled(_ string, tier int) { w.tier.Store(int64(tier)) }

// editedToy reads each of those sentences as a group.
func editedToy(t *testing.T, dir string, edit func(*bundle.Manifest)) string {
	t.Helper()
	if err := os.CopyFS(dir, os.DirFS(modeltest.Toy())); err != nil {
		t.Fatal(err)
	}
	modeltest.EditManifest(t, dir, func(m *bundle.Manifest) {
		m.GroupWords = 5
		edit(m)
	})
	return dir
}

func withScreen(cut float64) func(*bundle.Manifest) {
	return func(m *bundle.Manifest) {
		screen := m.Members[0]
		screen.Weight, screen.Tier, screen.Cut = 0, 1, cut
		m.Members = append(m.Members, screen)
	}
}

func scoreCounting(t *testing.T, s setup, text string) (map[string]pipeline.Answer, *work) {
	t.Helper()
	done := &work{}
	s.Observer = done
	result, err := open(t, s).Score(t.Context(), text)
	if err != nil {
		t.Fatal(err)
	}
	return result.Answers, done
}

func TestOnlyTheGroupsThatAScreenPassesOnReachTheEnsemble(t *testing.T) {
	alsoInTheEnsemble := func(m *bundle.Manifest) { m.Members[0].Tier, m.Members[0].Cut = 1, 0.5 }
	twoScreens := func(first, second float64) func(*bundle.Manifest) {
		return func(m *bundle.Manifest) {
			withScreen(first)(m)
			withScreen(second)(m)
			m.Members[2].Tier = 2
		}
	}
	long := plainSentence + insultSentence + plainSentence
	for name, c := range map[string]struct {
		edit            func(*bundle.Manifest)
		text            string
		sequences, tier int64
	}{
		"a plain text":                       {withScreen(0.5), plainSentence + plainSentence, 2, 1},
		"one loaded group":                   {withScreen(0.5), long, 3 + 1, 2},
		"a cut that would settle anything":   {withScreen(100), long, 3 + 1, 2},
		"a screen that was never calibrated": {withScreen(0), long, 3, 2},
		"a screen that is in the ensemble":   {alsoInTheEnsemble, long, 3, 2},
		"the first of two screens settles":   {twoScreens(0.5, 0.5), plainSentence, 1, 1},
		"the second of two screens settles":  {twoScreens(1e-9, 0.5), plainSentence, 1 + 1, 2},
		"two screens pass on one group":      {twoScreens(0.5, 0.5), long, 3 + 1 + 1, 3},
	} {
		t.Run(name, func(t *testing.T) {
			s := options()
			s.Models = editedToy(t, t.TempDir(), c.edit)
			screened, done := scoreCounting(t, s, c.text)
			if done.sequences.Load() != c.sequences || done.tier.Load() != c.tier {
				t.Errorf("ran %d sequences up to tier %d, want %d and %d", done.sequences.Load(), done.tier.Load(), c.sequences, c.tier)
			}
			// This screen is a copy of the ensemble, so only the model's ID may differ.
			s.NoScreen = true
			whole, _ := scoreCounting(t, s, c.text)
			for task, want := range whole {
				got := screened[task]
				if got.Model == want.Model {
					t.Errorf("%s has the ID %s with the screen and without", task, got.Model)
				}
				if got.Model = want.Model; !reflect.DeepEqual(got, want) {
					t.Errorf("got %+v, want %+v", got, want)
				}
			}
		})
	}
}

func TestALowerThresholdPassesOnMoreAndAHigherOneNoFewer(t *testing.T) {
	s := options()
	s.Models = editedToy(t, t.TempDir(), withScreen(0))
	answers, _ := scoreCounting(t, s, plainSentence)
	scores := answers[bundle.Techniques].Scores
	sum := scores["Insult"] + scores["Praise"]
	for _, c := range []struct {
		cut, threshold float64
		tier           int64
	}{{2 * sum, 0.5, 1}, {2 * sum, 0.1, 2}, {0.7 * sum, 1, 2}} {
		s.Models = editedToy(t, t.TempDir(), withScreen(c.cut))
		s.Thresholds = map[string]float64{"Insult": c.threshold, "Praise": c.threshold}
		if _, done := scoreCounting(t, s, plainSentence); done.tier.Load() != c.tier {
			t.Errorf("%+v: settled in tier %d", c, done.tier.Load())
		}
	}
}

func TestABundleOfSpansRunsOnlyWhereALabelWasGiven(t *testing.T) {
	s := options(bundle.Spans)
	s.Models = t.TempDir()
	for _, left := range []string{bundle.Techniques, bundle.Spans} {
		editedToy(t, filepath.Join(s.Models, "without-"+left), func(m *bundle.Manifest) { delete(m.Tasks, left) })
	}
	for text, spans := range map[string]int{plainSentence: 0, insultSentence: 1} {
		answers, done := scoreCounting(t, s, text)
		if got := answers[bundle.Spans].Spans; got == nil || len(got) != spans || done.sequences.Load() != int64(1+spans) {
			t.Errorf("%q took %d sequences, and has the spans %v", text, done.sequences.Load(), got)
		}
	}
}
