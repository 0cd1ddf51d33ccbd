package rig

import (
	"crypto/tls"
	"path/filepath"

	"github.com/twmb/franz-go/pkg/kfake"

	"github.com/suasion/suasion/internal/demo/broker"
)

// embedded is the broker behind `suasion broker`. That one has no security, so
// each secure listener is a server of the same make with topics of its own.
type embedded struct {
	home
	ports   map[Listener]int
	dataDir string
	open    *broker.Broker
	secure  []*kfake.Cluster
}

// Storage says where an embedded broker keeps its data.
type Storage int

const (
	// InMemory loses the data at Kill.
	InMemory Storage = iota
	// OnDisk syncs a file for each new topic and answers nobody meanwhile. On a
	// busy disk that takes seconds, so it is only for a test that kills its broker.
	OnDisk
)

// NewEmbedded gives a cluster of one broker that needs no Java.
func NewEmbedded(storage Storage, secure ...Listener) (Cluster, error) {
	h, err := newHome()
	if err != nil {
		return nil, err
	}
	e := &embedded{home: h, ports: map[Listener]int{Plaintext: freePort()}}
	if storage == OnDisk {
		e.dataDir = filepath.Join(e.dir, "data")
	}
	for _, l := range secure {
		e.ports[l] = freePort()
	}
	return e, nil
}

func (e *embedded) Start() error {
	if e.open != nil {
		return nil
	}
	open, err := broker.Start(broker.Options{Port: e.ports[Plaintext], DataDir: e.dataDir})
	if err != nil {
		return err
	}
	e.open = open
	for l := range e.ports {
		if l == Plaintext {
			continue
		}
		server, err := kfake.NewCluster(e.secureOptions(l)...)
		if err != nil {
			return err
		}
		e.secure = append(e.secure, server)
	}
	return nil
}

func (e *embedded) secureOptions(l Listener) []kfake.Opt {
	options := []kfake.Opt{kfake.Ports(e.ports[l])}
	if l.encrypted() {
		config := &tls.Config{Certificates: []tls.Certificate{e.certificates.broker}}
		if l == MutualTLS {
			config.ClientAuth, config.ClientCAs = tls.RequireAndVerifyClientCert, e.certificates.trusted
		}
		options = append(options, kfake.TLS(config))
	}
	if l.usesSASL() {
		options = append(options, kfake.EnableSASL())
		for _, mechanism := range []string{"PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"} {
			options = append(options, kfake.Superuser(mechanism, Username, Password))
		}
	}
	return options
}

func (e *embedded) Kill(int) {
	if e.open != nil {
		e.open.Close()
	}
	for _, server := range e.secure {
		server.Close()
	}
	e.open, e.secure = nil, nil
}

func (e *embedded) Compact() { e.open.Fake().Compact() }

func (e *embedded) Endpoint(l Listener) Endpoint {
	return e.certificates.endpoint(l, address(e.ports[l]))
}

func (e *embedded) Close() {
	e.Kill(0)
	e.remove()
}
