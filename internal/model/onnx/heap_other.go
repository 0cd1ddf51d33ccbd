//go:build !linux

package onnx

func mapLargeBlocks() {}

// TrimHeap has nothing to do without glibc.
func TrimHeap() {}
