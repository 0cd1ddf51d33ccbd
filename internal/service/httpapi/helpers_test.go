package httpapi_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"
	"go.uber.org/zap"

	"github.com/suasion/suasion/internal/kafkatest"
	"github.com/suasion/suasion/internal/modeltest"
	"github.com/suasion/suasion/internal/service/httpapi"
	"github.com/suasion/suasion/internal/service/monitor"
	"github.com/suasion/suasion/pipeline"
	"github.com/suasion/suasion/pipeline/record"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	insult = "He is a vile crook and we all know it."
	draft  = `{"text": "` + insult + `"}`
)

// site is a server on loopback, with a real pipeline.
type site struct {
	t       *testing.T
	address string
	client  *http.Client
	// stop starts the drain, and ended waits for what Serve returns.
	stop  func()
	ended func() error
}

// change edits the defaults, which are the toy model and limits that no test meets by chance.
type change func(*httpapi.Server, *pipeline.Options)

func start(t *testing.T, changes ...change) *site {
	t.Helper()
	metrics := monitor.New()
	options := pipeline.Options{
		Models: []string{modeltest.Toy()}, Runtime: pipeline.Runtime{Library: modeltest.Runtime(), Workers: 1},
		Input: pipeline.Input{IDOptional: true}, Observer: metrics,
	}
	var p *pipeline.Pipeline
	server := &httpapi.Server{
		Stream: func(ctx context.Context, records <-chan record.Record, results chan<- record.Result) error {
			return p.Stream(ctx, records, results)
		},
		MaxBodyBytes: 4 << 20, MaxArrayLength: 1000, MaxRequests: 512, TransferTimeout: time.Minute, DrainTimeout: time.Minute,
		Requests: metrics.ForRequests(), Log: zap.NewNop(),
	}
	for _, apply := range changes {
		apply(server, &options)
	}
	server.Plain = options.Input.Preset == pipeline.Plain
	p, err := pipeline.Open(options)
	kafkatest.Must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	kafkatest.Must(t, err)

	ctx, stop := context.WithCancel(t.Context())
	returned := make(chan error, 1)
	routes := monitor.Routes(metrics, func() monitor.State { return monitor.State{NoKafka: true} })
	go func() { returned <- server.Serve(ctx, listener, routes) }()
	s := &site{t, listener.Addr().String(), &http.Client{Transport: &http.Transport{}}, stop, sync.OnceValue(func() error { return kafkatest.Receive(t, returned) })}
	t.Cleanup(func() {
		s.client.CloseIdleConnections()
		_ = s.ended() // the tests that stop it look at this
		kafkatest.Must(t, p.Close())
	})
	return s
}

// gate holds requests on their way into the pipeline, until it is opened.
type gate struct {
	arrived chan struct{}
	opened  chan struct{}
}

func newGate() *gate { return &gate{make(chan struct{}, 1000), make(chan struct{})} }

func (g *gate) install(server *httpapi.Server, _ *pipeline.Options) {
	stream := server.Stream
	server.Stream = func(ctx context.Context, records <-chan record.Record, results chan<- record.Result) error {
		g.arrived <- struct{}{}
		select {
		case <-g.opened:
		case <-ctx.Done():
		}
		return stream(ctx, records, results)
	}
}

type reply struct {
	t *testing.T
	*http.Response
	body string
}

// result is the part of an answer that tests look at.
type result struct {
	ID, Outcome, Reason, Text string
	Techniques, Spans         pipeline.Answer
}

func (s *site) request(ctx context.Context, method, path, body string, headers ...string) *http.Request {
	request, err := http.NewRequestWithContext(ctx, method, "http://"+s.address+path, strings.NewReader(body))
	kafkatest.Must(s.t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded") // curl's default
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		if request.Header.Set(name, value); name == "Host" {
			request.Host = value
		}
	}
	return request
}

// send starts a request, and gives a function that waits for its reply.
func (s *site) send(request *http.Request) func() reply {
	var response *http.Response
	done := make(chan error, 1)
	go func() {
		var err error
		response, err = s.client.Do(request)
		done <- err
	}()
	return func() reply {
		s.t.Helper()
		kafkatest.Must(s.t, kafkatest.Receive(s.t, done))
		return s.read(request.URL.Path, response)
	}
}

func (s *site) begin(body string, headers ...string) func() reply {
	return s.send(s.request(kafkatest.Context(s.t), http.MethodPost, "/v1/score", body, headers...))
}

func (s *site) post(body string, headers ...string) reply {
	s.t.Helper()
	return s.begin(body, headers...)()
}

func (s *site) get(path string) reply {
	s.t.Helper()
	return s.send(s.request(kafkatest.Context(s.t), http.MethodGet, path, ""))()
}

// read checks every reply of every test against the OpenAPI description.
func (s *site) read(path string, response *http.Response) reply {
	s.t.Helper()
	body, err := io.ReadAll(response.Body)
	kafkatest.Must(s.t, err)
	kafkatest.Must(s.t, response.Body.Close())
	if err := described(path, response, body); err != nil {
		s.t.Errorf("%d %.300s\nis not as docs/openapi.json says: %v", response.StatusCode, body, err)
	}
	return reply{s.t, response, string(body)}
}

// dial sends the headers and what there is of a body, for what Go's client will not do.
func (s *site) dial(length int, body string) *net.TCPConn {
	s.t.Helper()
	conn, err := net.Dial("tcp", s.address)
	kafkatest.Must(s.t, err)
	s.t.Cleanup(func() { _ = conn.Close() })
	_, err = fmt.Fprintf(conn, "POST /v1/score HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", length, body)
	kafkatest.Must(s.t, err)
	return conn.(*net.TCPConn)
}

func (s *site) replyOn(conn net.Conn) reply {
	s.t.Helper()
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	kafkatest.Must(s.t, err)
	return s.read("/v1/score", response)
}

func (s *site) awaitMetric(line string) {
	s.t.Helper()
	kafkatest.Eventually(s.t, func() (any, bool) {
		return "no " + line, strings.Contains(s.get("/metrics").body, "\n"+line+"\n")
	})
}

func (r reply) want(status int, parts ...string) reply {
	r.t.Helper()
	if r.StatusCode != status {
		r.t.Fatalf("got %d %.300s, want %d", r.StatusCode, r.body, status)
	}
	for _, part := range parts {
		if !strings.Contains(r.body, part) {
			r.t.Errorf("%.300s does not hold %s", r.body, part)
		}
	}
	if status != http.StatusOK && strings.Contains(r.body, "crook") {
		r.t.Errorf("%s quotes the request", r.body)
	}
	return r
}

func decoded[T any](r reply) (value T) {
	r.t.Helper()
	kafkatest.Must(r.t, json.Unmarshal([]byte(r.want(http.StatusOK).body), &value))
	return value
}

func arrayOf(n int, element string) string {
	return "[" + strings.Repeat(element+",", n-1) + element + "]"
}
