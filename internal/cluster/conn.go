package cluster

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"io"
	"net"
)

// dialWithin opens every connection to Kafka. None outlives lifetime. TLS, if
// config is set, is applied here and not by kafka-go, so that conn sees through it.
func dialWithin(lifetime context.Context, config *tls.Config) func(context.Context, string, string) (net.Conn, error) {
	dial := new(net.Dialer).DialContext
	if config != nil {
		dial = (&tls.Dialer{Config: config}).DialContext
	}
	return func(connecting context.Context, network, address string) (net.Conn, error) {
		if err := lifetime.Err(); err != nil {
			return nil, err
		}
		ctx, cancel := context.WithCancel(connecting)
		defer cancel()
		defer context.AfterFunc(lifetime, cancel)()

		socket, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		// kafka-go cancels this context once it has logged in, but does not
		// apply its deadline to the login, which could otherwise hang forever.
		context.AfterFunc(connecting, func() {
			if errors.Is(connecting.Err(), context.DeadlineExceeded) {
				_ = socket.Close()
			}
		})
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
	n, err := c.checked.Read(p)
	if errors.Is(err, io.EOF) {
		// kafka-go takes EOF for a wrong password, even when a broker died in mid-login.
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

func (c *conn) Close() error {
	c.forget()
	return c.Conn.Close()
}

// readFirstHeader relies on a connection's first response being small and
// repeating its request's correlation id, which kafka-go counts from one.
func readFirstHeader(r io.Reader) ([]byte, error) {
	const tlsAlert, maxFirstResponseBytes = "\x15\x03", 1 << 20

	header := make([]byte, 8)
	size, request := header[:4], header[4:]
	// Read in two steps, since a TLS alert is shorter than the whole header.
	if _, err := io.ReadFull(r, size); err != nil {
		return nil, err
	}
	if bytes.HasPrefix(size, []byte(tlsAlert)) {
		return nil, errExpectTLS
	}
	if binary.BigEndian.Uint32(size) > maxFirstResponseBytes {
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
