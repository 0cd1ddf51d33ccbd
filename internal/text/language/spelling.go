package language

import (
	"math"
	"sync"

	"github.com/suasion/suasion/internal/text/lexicon"
)

const (
	// symbols are a word's edge and the letters a to z.
	symbols = 27
	// usualSurprise is what a letter of an English word costs under the trigram model, in nats.
	usualSurprise = 2.3
)

// trigrams counts each symbol after each two, in frequent English words. The last element is the total.
var trigrams = sync.OnceValue(func() *[symbols * symbols][symbols + 1]float32 {
	var counts [symbols * symbols][symbols + 1]float32
	for word := range lexicon.Frequent() {
		for _, form := range []string{word, word + "s"} {
			eachTrigram(form, func(context, next int) {
				counts[context][next]++
				counts[context][symbols]++
			})
		}
	}
	return &counts
})

// oddity says how much less English than usual the spelling of a word of the letters a to z is. It is at least 0.
func oddity(word string) float64 {
	counts, surprise := trigrams(), 0.0
	eachTrigram(word, func(context, next int) {
		const smoothing = 0.2
		surprise -= math.Log(float64((counts[context][next]+smoothing)/(counts[context][symbols]+smoothing*symbols))) + usualSurprise
	})
	return max(0, surprise/3)
}

func eachTrigram(word string, use func(context, next int)) {
	context := 0
	for i := range len(word) {
		next := int(word[i]-'a') + 1
		use(context, next)
		context = context%symbols*symbols + next
	}
	use(context, 0)
}
