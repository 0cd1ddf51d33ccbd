package text

// Groups packs whole sentences into ranges of at most size words. A longer
// sentence is a group of its own. Size 0 gives the text as one group.
func (t *Text) Groups(size int) []Range {
	if len(t.Words) == 0 {
		return nil
	}
	if size == 0 || len(t.Words) <= size {
		return []Range{{0, len(t.Words)}}
	}
	var groups []Range
	var open Range
	for i := range t.Words {
		if !t.endsSentence(i) {
			continue
		}
		if open.Len() > 0 && i+1-open.Start > size {
			groups = append(groups, open)
			open.Start = open.End
		}
		open.End = i + 1
	}
	return append(groups, open)
}
