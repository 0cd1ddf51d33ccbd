package onnx

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"
)

// The lengths, the offsets and their order are those of the example in the schema of PackedMultiHeadAttention.
func TestPackingFollowsTheOperatorsSchema(t *testing.T) {
	got := fmt.Sprint(pack([]int64{1, 0, 0, 0, 1, 1, 0, 0, 1, 1, 1, 1}, 3, 4))
	const want = "[{[4] [0 1 3 7]} {[7] [0 0 1 0 1 2 3]} {[3 4] [0 4 5 8 9 10 11 1 2 3 6 7]} {[3 4] [0 0 0 0 1 2 1 1 3 4 5 6]}]"
	if got != want {
		t.Errorf("got %s", got)
	}
}

func field(number protowire.Number, parts ...[]byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), slices.Concat(parts...))
}

// modelWith has a node in that domain, beside other fields that merely hold the portable domain's name.
func modelWith(domain string) []byte {
	name, version := []byte(portableDomain), []byte{8, 11}
	nodes := slices.Concat(field(graphNode, field(3, name), field(nodeDomain, []byte(domain))), field(graphNode, field(nodeDomain, []byte("other"))))
	table := field(modelGraph, field(5, field(9, name)))
	return slices.Concat(version, field(modelGraph, nodes, field(graphInput, field(valueName, []byte("ids")))), field(25, name), table)
}

func TestOnlyTheNodesOfThePortableDomainMove(t *testing.T) {
	if got, err := withCUDAOperators(modelWith(portableDomain)); err != nil || !bytes.Equal(got, modelWith(microsoftDomain)) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAnInputIsFoundByItsName(t *testing.T) {
	model := modelWith(portableDomain)
	for name, want := range map[string]bool{"ids": true, portableDomain: false} {
		if got, err := hasInput(model, name); err != nil || got != want {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
	if _, err := hasInput(model[:len(model)-1], "ids"); !errors.Is(err, errNotONNX) {
		t.Errorf("a file that was cut short gave %v", err)
	}
}
