package decode

import (
	"bytes"
	"fmt"
	"io"
	"math/bits"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/twmb/franz-go/pkg/kgo"
)

const (
	// SmallBatchBytes is the size up to which a batch is decompressed at once.
	// Keeping its decompressor open would take more.
	SmallBatchBytes = 128 << 10
	// maxWindow is how much of what it has decompressed a decompressor may need to
	// keep. Only the two highest of zstd's 22 levels look back further.
	maxWindow = 32 << 20

	gzipMemory = 128 << 10
	// zstdBuffers is what a zstd decoder takes besides its window.
	zstdBuffers = 3 << 19
)

// spares decompress the small batches of the whole process. None is held while its
// user waits for anything, and their number bounds their memory.
var spares = func() chan *decompressor {
	all := make(chan *decompressor, 4)
	for range cap(all) {
		all <- new(decompressor)
	}
	return all
}()

// decompress gives a reader of src's content, and the memory that the reader holds.
// Only a large batch asks reserve first.
func decompress(codec kgo.CompressionCodecType, src []byte, reserve func(int) error) (io.Reader, int, error) {
	if codec == kgo.CodecNone {
		return bytes.NewReader(src), 0, nil
	}
	if content, ok := decompressSmall(codec, src); ok {
		return bytes.NewReader(content), len(content), nil
	}
	held, open, err := new(decompressor).prepare(codec, src, maxWindow)
	if err != nil {
		return nil, 0, corrupt(err)
	}
	if err := reserve(held); err != nil {
		return nil, 0, err
	}
	in, err := open()
	if err != nil {
		return nil, 0, corrupt(err)
	}
	return in, held, nil
}

// decompressSmall fails for a batch that is large or corrupt. Streaming it tells which.
func decompressSmall(codec kgo.CompressionCodecType, src []byte) (content []byte, ok bool) {
	if len(src) > SmallBatchBytes {
		return nil, false
	}
	d := <-spares
	defer func() { spares <- d }()
	_, open, err := d.prepare(codec, src, SmallBatchBytes)
	if err != nil {
		return nil, false
	}
	in, err := open()
	if err != nil {
		return nil, false
	}
	d.content.Reset()
	if n, err := d.content.ReadFrom(io.LimitReader(in, SmallBatchBytes+1)); err != nil || n > SmallBatchBytes {
		return nil, false
	}
	return bytes.Clone(d.content.Bytes()), true
}

// decompressor keeps its buffers from one batch to the next. It starts no goroutine, so it needs no closing.
type decompressor struct {
	gzip    gzip.Reader
	lz4     *lz4.Reader
	zstd    *zstd.Decoder
	content bytes.Buffer
}

// prepare says how much memory src's reader will hold. Nothing is allocated before open.
func (d *decompressor) prepare(codec kgo.CompressionCodecType, src []byte, window int) (held int, open func() (io.Reader, error), err error) {
	switch codec {
	case kgo.CodecGzip:
		return gzipMemory, func() (io.Reader, error) { return &d.gzip, d.gzip.Reset(bytes.NewReader(src)) }, nil
	case kgo.CodecSnappy:
		blocks := newSnappyReader(src)
		held, err = blocks.largest(window)
		return held, func() (io.Reader, error) { return blocks, nil }, err
	case kgo.CodecLz4:
		return lz4Memory(src), func() (io.Reader, error) {
			if d.lz4 == nil {
				d.lz4 = lz4.NewReader(nil)
			}
			d.lz4.Reset(bytes.NewReader(src))
			return d.lz4, nil
		}, nil
	case kgo.CodecZstd:
		frame, window, err := narrowWindow(src, window)
		return window + zstdBuffers, func() (_ io.Reader, err error) {
			if d.zstd == nil {
				d.zstd, err = zstd.NewReader(frame, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true), zstd.WithDecoderMaxMemory(uint64(window)))
				return d.zstd, err
			}
			return d.zstd, d.zstd.Reset(frame)
		}, err
	}
	return 0, nil, fmt.Errorf("compression codec %d is unknown", codec)
}

// narrowWindow gives src a frame header that asks for a window of limit at most. A
// streaming producer such as Java's claims its level's whole window however little it
// writes, and the decoder allocates the claim. Content that does look further back fails.
func narrowWindow(src []byte, limit int) (frame io.Reader, window int, err error) {
	const magic, hasChecksum, smallestWindowLog = "\x28\xb5\x2f\xfd", 1 << 2, 10
	var header zstd.Header
	blocks, err := header.DecodeAndStrip(src)
	if err != nil || header.Skippable {
		return bytes.NewReader(src), limit, err
	}
	claim := header.WindowSize
	if header.SingleSegment {
		claim = header.FrameContentSize
	}
	windowLog := bits.Len64(min(max(claim, SmallBatchBytes), uint64(limit)) - 1)
	narrowed := append([]byte(magic), src[len(magic)]&hasChecksum, byte(windowLog-smallestWindowLog)<<3)
	return io.MultiReader(bytes.NewReader(narrowed), bytes.NewReader(blocks)), 1 << windowLog, nil
}

// lz4Memory is small for one frame of 64 KiB blocks, which is what Kafka's clients
// write. Anything else is charged for the largest blocks that the format has.
func lz4Memory(src []byte) int {
	const blockSizeAt, blocksOf64KiB = 5, 4 << 4
	magic, legacyMagic := []byte("\x04\x22\x4d\x18"), []byte("\x02\x21\x4c\x18")
	if bytes.LastIndex(src, magic) == 0 && !bytes.Contains(src, legacyMagic) && len(src) > blockSizeAt && src[blockSizeAt] == blocksOf64KiB {
		return 384 << 10
	}
	return 17 << 20
}
