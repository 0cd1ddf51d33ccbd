package cluster

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
)

var (
	errNotKafka  = errors.New("it answered, but not as a Kafka broker; is the port right?")
	errExpectTLS = errors.New("it answered in TLS, and this connection is plain text")
)

// dialWithin opens every connection to Kafka. None outlives lifetime.
func dialWithin(lifetime context.Context) func(context.Context, string, string) (net.Conn, error) {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		if err := lifetime.Err(); err != nil {
			return nil, err
		}
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		defer context.AfterFunc(lifetime, cancel)()

		socket, err := new(net.Dialer).DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return &conn{Conn: socket, forget: context.AfterFunc(lifetime, func() { _ = socket.Close() })}, nil
	}
}

// conn checks that its peer speaks Kafka before kafka-go reads from it, as the
// decoder takes a web server's reply for an array and allocates gigabytes.
type conn struct {
	net.Conn
	forget  func() bool
	checked io.Reader
}

func (c *conn) Read(p []byte) (int, error) {
	if c.checked == nil {
		header, err := readFirstHeader(c.Conn)
		if err != nil {
			return 0, err
		}
		c.checked = io.MultiReader(bytes.NewReader(header), c.Conn)
	}
	return c.checked.Read(p)
}

func (c *conn) Close() error {
	c.forget()
	return c.Conn.Close()
}

// readFirstHeader relies on a connection's first answer being small and
// repeating its request's number, which kafka-go counts from one.
func readFirstHeader(r io.Reader) ([]byte, error) {
	const tlsAlert, maxFirstAnswerBytes = "\x15\x03", 1 << 20

	header := make([]byte, 8)
	size, request := header[:4], header[4:]
	// Read in two steps, since a TLS alert is shorter than the whole header.
	if _, err := io.ReadFull(r, size); err != nil {
		return nil, err
	}
	if bytes.HasPrefix(size, []byte(tlsAlert)) {
		return nil, errExpectTLS
	}
	if binary.BigEndian.Uint32(size) > maxFirstAnswerBytes {
		return nil, errNotKafka
	}
	if _, err := io.ReadFull(r, request); err != nil {
		return nil, err
	}
	if binary.BigEndian.Uint32(request) != 1 {
		return nil, errNotKafka
	}
	return header, nil
}
