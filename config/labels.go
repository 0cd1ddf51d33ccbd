package config

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// ByLabel is a setting that gives numbers to labels. Each source adds to those before it, label by label.
type ByLabel map[string]float64

const byLabelType = "LABEL=NUMBER"

// Labels hold commas, so only one that follows a number ends a pair.
var labelPair = regexp.MustCompile(`^\s*(\S.*?)\s*=\s*([-+]?[0-9.]+(?:[eE][-+]?[0-9]+)?)\s*(?:,|$)`)

// Set implements pflag.Value. It takes LABEL=NUMBER, or several with commas between them.
func (b *ByLabel) Set(pairs string) error {
	for pairs = strings.TrimSpace(pairs); pairs != ""; {
		pair := labelPair.FindStringSubmatch(pairs)
		if pair == nil {
			return errNotAPair
		}
		number, err := strconv.ParseFloat(pair[2], 64)
		if err != nil {
			return errNotAPair
		}
		if *b == nil {
			*b = ByLabel{}
		}
		(*b)[pair[1]], pairs = number, pairs[len(pair[0]):]
	}
	return nil
}

var errNotAPair = errors.New("it must be a label, = and a number, such as Smears=0.8")

// String implements pflag.Value. Set reads it back.
func (b *ByLabel) String() string {
	var pairs []string
	for _, label := range slices.Sorted(maps.Keys(*b)) {
		pairs = append(pairs, fmt.Sprintf("%s=%v", label, (*b)[label]))
	}
	return strings.Join(pairs, ",")
}

// Type implements pflag.Value.
func (*ByLabel) Type() string { return byLabelType }

// pairsIn gives a YAML map as the arguments of ByLabel.Set.
func pairsIn(node *yaml.Node) (pairs []string, ok bool) {
	var entries map[string]string
	if node.Decode(&entries) != nil {
		return nil, false
	}
	for _, label := range slices.Sorted(maps.Keys(entries)) {
		pairs = append(pairs, label+"="+entries[label])
	}
	return pairs, true
}
