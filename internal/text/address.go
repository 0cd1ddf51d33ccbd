package text

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/suasion/suasion/internal/text/lexicon"
)

const (
	hostPattern = `[A-Za-z0-9][\w-]*(?:\.[\w-]+)+`
	pathPattern = `[!-~\p{Latin}…]*`
)

// address matches what may be one. Its groups are an e-mail address's host, and a link's host and path.
var address = regexp.MustCompile(strings.Join([]string{
	`(?i:(?:https?|ftp|at)://|\bwww\.)` + pathPattern,
	`^https?(?::/?)?(?:…|\.\.\.)?$`, // what a platform leaves of a link when it cuts a post short
	`\B[@＠][\pL\pN_][\pL\pN_-]*(?:\.[\w-]+)*(?:@` + hostPattern + `)?(?:['’]s\b)?`,
	`(?:\B/|\b)[ur]/\w[\w-]+(?:/[\w/]*)?(?:['’]s\b)?`,
	`(?:mailto:)?\w[\w.+-]{0,63}@(` + hostPattern + `)`, // the standard's limit, which keeps the search linear
	`\b(` + hostPattern + `)((?::\d+)?/` + pathPattern + `)?`,
}, "|"))

// findAddresses gives the mentions, e-mail addresses and links in a field with no white space.
func findAddresses(field string) (found []Range) {
	if !strings.ContainsAny(strings.TrimRight(field, "."), "@＠/.") && !strings.HasPrefix(field, "http") {
		return nil
	}
	for _, match := range address.FindAllStringSubmatchIndex(field, -1) {
		group := func(n int) string { return field[max(0, match[2*n]):max(0, match[2*n+1])] }
		whole, mailHost, host, path := group(0), group(1), group(2), group(3)
		switch {
		case mailHost != "" && !hasTopLevelDomain(mailHost),
			host != "" && (!hasTopLevelDomain(host) || path == "" && readsAsProse(host)),
			isDisguisedInsult(whole):
			continue
		}
		// A link that was cut short ends in dots of its own.
		if trimmed := strings.TrimRight(whole, `.,;:!?"')]*`); !strings.HasSuffix(whole, "...") {
			whole = trimmed
		}
		found = append(found, Range{match[0], match[0] + len(whole)})
	}
	return found
}

// hasTopLevelDomain refuses a capitalised one, which is a new sentence with no space before it.
func hasTopLevelDomain(host string) bool {
	domain := topLevelDomain(host)
	lower := strings.ToLower(domain)
	_, registered := publicsuffix.PublicSuffix("name." + lower)
	return registered && (domain == lower || host == strings.ToUpper(host) || slices.Contains(usualDomains, lower))
}

// readsAsProse is true of "liars.so" and "it.now", since many domains are words too.
func readsAsProse(host string) bool {
	domain := strings.ToLower(topLevelDomain(host))
	return !slices.Contains(usualDomains, domain) && lexicon.IsWord(domain)
}

var usualDomains = strings.Fields("com org net edu gov info io co uk social app blog")

func topLevelDomain(host string) string { return host[strings.LastIndexByte(host, '.')+1:] }

// isDisguisedInsult is true of "@sshole", which has the shape of a mention.
func isDisguisedInsult(mention string) bool {
	return strings.HasPrefix(strings.ToLower(mention), "@ss") && respell(mention) != mention
}
