package onnx

import (
	"errors"

	"google.golang.org/protobuf/encoding/protowire"
)

// A graph's file defines, in portableDomain, stand-ins for those of Microsoft's operators that only a GPU has.
const portableDomain, microsoftDomain = "suasion.portable", "com.microsoft"

// The numbers of fields in onnx.proto.
const (
	modelGraph = 7
	graphNode  = 1
	graphInput = 11
	nodeDomain = 7
	valueName  = 1
)

var errNotONNX = errors.New("it is not an ONNX file")

// withCUDAOperators gives a model whose nodes call the real operators in place of their stand-ins.
func withCUDAOperators(model []byte) ([]byte, error) {
	return replaceAt(model, []protowire.Number{modelGraph, graphNode, nodeDomain}, func(domain []byte) []byte {
		if string(domain) == portableDomain {
			return []byte(microsoftDomain)
		}
		return domain
	})
}

// hasInput says whether a model's graph has an input of that name.
func hasInput(model []byte, name string) (found bool, err error) {
	err = visitAt(model, []protowire.Number{modelGraph, graphInput, valueName}, func(value []byte) { found = found || string(value) == name })
	return found, err
}

// visitAt sees every string at a path of nested fields.
func visitAt(message []byte, path []protowire.Number, visit func([]byte)) error {
	if len(path) == 0 {
		visit(message)
		return nil
	}
	return eachField(message, path[0], func(value []byte) error { return visitAt(value, path[1:], visit) }, func([]byte) {})
}

// replaceAt gives a copy of a message, with every string at a path of nested fields replaced.
func replaceAt(message []byte, path []protowire.Number, replace func([]byte) []byte) ([]byte, error) {
	if len(path) == 0 {
		return replace(message), nil
	}
	out := make([]byte, 0, len(message))
	err := eachField(message, path[0], func(value []byte) error {
		replaced, err := replaceAt(value, path[1:], replace)
		out = protowire.AppendBytes(protowire.AppendTag(out, path[0], protowire.BytesType), replaced)
		return err
	}, func(field []byte) { out = append(out, field...) })
	return out, err
}

// eachField gives wanted the value of each string or message with that number, and other every other field whole.
func eachField(message []byte, number protowire.Number, wanted func(value []byte) error, other func(field []byte)) error {
	for len(message) > 0 {
		found, kind, size := protowire.ConsumeField(message)
		if size < 0 {
			return errNotONNX
		}
		field := message[:size]
		if message = message[size:]; found != number || kind != protowire.BytesType {
			other(field)
			continue
		}
		_, _, tagSize := protowire.ConsumeTag(field)
		value, _ := protowire.ConsumeBytes(field[tagSize:])
		if err := wanted(value); err != nil {
			return err
		}
	}
	return nil
}
