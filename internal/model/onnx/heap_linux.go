package onnx

// #include <malloc.h>
import "C"

// mapLargeBlocks keeps glibc's threshold for mapping a block at its first value. Left alone, it rises
// at the first free, and then weights go into heaps that never shrink, a new one for each thread that loads.
// Runs pay nothing for it, as their tensors come from ONNX Runtime's own arena.
func mapLargeBlocks() { C.mallopt(C.M_MMAP_THRESHOLD, 128<<10) }

// TrimHeap gives the system the free pages of the C heap, which glibc would keep.
func TrimHeap() { C.malloc_trim(0) }
