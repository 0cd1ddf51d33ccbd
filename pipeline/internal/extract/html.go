package extract

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// blockBreaks gives the line breaks around each element that starts a line.
var blockBreaks = map[atom.Atom]int{
	atom.P: 2, atom.Blockquote: 2, atom.Pre: 2, atom.Ul: 2, atom.Ol: 2, atom.Hr: 2, atom.Table: 2,
	atom.H1: 2, atom.H2: 2, atom.H3: 2, atom.H4: 2, atom.H5: 2, atom.H6: 2,
	atom.Div: 1, atom.Li: 1, atom.Tr: 1, atom.Td: 1, atom.Th: 1, atom.Dt: 1, atom.Dd: 1,
}

// htmlText gives the words that the author wrote, with their line breaks. It
// builds no tree, so nesting costs nothing.
func htmlText(markup string) string {
	var out strings.Builder
	var dropped dropping
	breaks := 0
	for tokens := html.NewTokenizer(strings.NewReader(markup)); tokens.Next() != html.ErrorToken; {
		switch token := tokens.Token(); {
		case dropped.covers(token):
		case token.DataAtom == atom.Br:
			breaks++
		case token.Type != html.TextToken:
			breaks = max(breaks, blockBreaks[token.DataAtom])
		case breaks == 0 || strings.TrimSpace(token.Data) != "":
			if out.Len() > 0 {
				out.WriteString(strings.Repeat("\n", breaks))
			}
			out.WriteString(token.Data)
			breaks = 0
		}
	}
	return out.String()
}

// dropping follows an element whose content is not the author's.
type dropping struct {
	element string
	depth   int
}

func (d *dropping) covers(token html.Token) bool {
	starts := token.Type == html.StartTagToken
	if d.depth > 0 && starts && token.Data == "p" && d.element == "p" {
		d.depth = 0 // a paragraph needs no end tag
	}
	switch {
	case d.depth == 0 && starts && isNotTheAuthors(token):
		d.element, d.depth = token.Data, 1
	case d.depth == 0:
		return false
	case starts && token.Data == d.element:
		d.depth++
	case token.Type == html.EndTagToken && token.Data == d.element:
		d.depth--
	}
	return true
}

// Mastodon adds a quote-inline element, with a link, for clients that cannot show quotes.
func isNotTheAuthors(token html.Token) bool {
	switch token.DataAtom {
	case atom.Script, atom.Style:
		return true
	case atom.P, atom.Span:
		return slices.ContainsFunc(token.Attr, func(a html.Attribute) bool {
			return a.Key == "class" && slices.Contains(strings.Fields(a.Val), "quote-inline")
		})
	}
	return false
}
