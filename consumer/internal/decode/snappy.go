package decode

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/snappy"
)

// snappyReader reads both of Kafka's layouts a block at a time: Java's, which is
// xerial's list of small blocks, and librdkafka's single block.
type snappyReader struct {
	src     []byte
	framed  bool
	block   []byte
	pending []byte
}

func newSnappyReader(src []byte) *snappyReader {
	const xerialMagic, xerialHeaderBytes = "\x82SNAPPY\x00", 16
	if len(src) >= xerialHeaderBytes && bytes.HasPrefix(src, []byte(xerialMagic)) {
		return &snappyReader{src: src[xerialHeaderBytes:], framed: true}
	}
	return &snappyReader{src: src}
}

// largest gives the most that a block claims to hold, which Read will allocate.
func (r *snappyReader) largest(limit int) (int, error) {
	largest := 0
	for ahead := *r; len(ahead.src) > 0; {
		block, err := ahead.cut()
		if err != nil {
			return 0, err
		}
		size, err := snappy.DecodedLen(block)
		if err != nil {
			return 0, err
		}
		if size > limit {
			return 0, fmt.Errorf("a snappy block claims %d bytes, over the limit of %d", size, limit)
		}
		largest = max(largest, size)
	}
	return largest, nil
}

func (r *snappyReader) cut() (block []byte, err error) {
	size := len(r.src)
	if r.framed {
		if size < 4 || int(binary.BigEndian.Uint32(r.src)) > size-4 {
			return nil, errors.New("a snappy block is cut short")
		}
		size, r.src = int(binary.BigEndian.Uint32(r.src)), r.src[4:]
	}
	block, r.src = r.src[:size], r.src[size:]
	return block, nil
}

func (r *snappyReader) Read(p []byte) (int, error) {
	for len(r.pending) == 0 {
		if len(r.src) == 0 {
			return 0, io.EOF
		}
		compressed, err := r.cut()
		if err == nil {
			r.block, err = snappy.Decode(r.block[:cap(r.block)], compressed)
		}
		if err != nil {
			// Put back, so that the next call fails too and does not go on past a hole.
			r.src, r.framed = compressed, false
			return 0, err
		}
		r.pending = r.block
	}
	n := copy(p, r.pending)
	r.pending = r.pending[n:]
	return n, nil
}
