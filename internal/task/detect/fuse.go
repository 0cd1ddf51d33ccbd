package detect

import (
	"math"
	"slices"

	"github.com/suasion/suasion/internal/model/bundle"
	"github.com/suasion/suasion/internal/text"
)

// cluster is spans of one label that are taken to be the same span.
type cluster struct {
	label, spans int
	// starts and ends are sums weighted by score.
	scores, starts, ends float64
}

func (c *cluster) words() text.Range {
	return text.Range{Start: int(math.Round(c.starts / c.scores)), End: int(math.Round(c.ends / c.scores))}
}

// Fuse is Decode by weighted box fusion: each member's spans are found alone,
// and those that overlap become one, which loses score for each member that missed it.
func Fuse(members [][][]float32, head *bundle.Head) []Span {
	// A member's weak span can still support another's.
	lenient := *head
	lenient.Threshold /= 2
	var spans []Span
	for _, words := range members {
		spans = append(spans, Decode(words, &lenient)...)
	}

	var fused []Span
	for _, c := range clusters(spans, head.Detector.FusionIoU) {
		if score := c.scores / float64(max(c.spans, len(members))); score >= head.Threshold {
			fused = append(fused, Span{c.label, c.words(), score})
		}
	}
	return inOrder(Suppress(fused, head.Detector))
}

// clusters puts each span, by falling score, in the cluster that it overlaps most.
func clusters(spans []Span, leastIoU float64) (all []*cluster) {
	filed := map[shelf][]*cluster{}
	slices.SortStableFunc(spans, byFallingScore)
	for _, span := range spans {
		first, last := blocks(span.Words)
		var best *cluster
		for block, most := first, leastIoU; block <= last; block++ {
			for _, c := range filed[shelf{span.Label, block}] {
				if overlap := iou(c.words(), span.Words); overlap > most {
					best, most = c, overlap
				}
			}
		}
		if best == nil {
			best = &cluster{label: span.Label}
			all = append(all, best)
		}
		best.spans++
		best.scores += span.Score
		best.starts += span.Score * float64(span.Words.Start)
		best.ends += span.Score * float64(span.Words.End)
		for block := first; block <= last; block++ {
			filed[shelf{span.Label, block}] = append(filed[shelf{span.Label, block}], best)
		}
	}
	return all
}
