package ensemble

import "github.com/suasion/suasion/internal/text"

// Window is a stretch of tokens and the part of it whose outputs count.
type Window struct{ Tokens, Keep text.Range }

// Windows covers total tokens with the fewest windows of at most size tokens
// that share overlap tokens with their neighbours. They are of even width, so a
// text just over the size costs little more than one just under it. The Keep
// ranges tile the text. overlap must be less than size.
func Windows(total, size, overlap int) []Window {
	if total <= size {
		all := text.Range{End: total}
		return []Window{{all, all}}
	}
	fresh := total - overlap
	count := (fresh + size - overlap - 1) / (size - overlap)
	windows := make([]Window, count)
	for i := range windows {
		start, next := i*fresh/count, (i+1)*fresh/count
		windows[i] = Window{
			Tokens: text.Range{Start: start, End: next + overlap},
			Keep:   text.Range{Start: start + overlap/2, End: next + overlap/2},
		}
	}
	windows[0].Keep.Start, windows[count-1].Keep.End = 0, total
	return windows
}
