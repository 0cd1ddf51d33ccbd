package rig

import "os"

// Cluster is a set of brokers, numbered from 0. A new one has not started, but
// its addresses are known, and they and its data on disk survive Kill.
type Cluster interface {
	// Start starts the brokers that are down, and returns when they answer.
	Start() error
	// Kill ends one broker, with no warning to its clients.
	Kill(node int)
	// Compact asks for compaction, where the brokers would not soon do it unasked.
	Compact()
	Endpoint(Listener) Endpoint
	Certificates() *Certificates
	// Close ends every broker and deletes the data.
	Close()
}

// home is a cluster's folder, with its certificates.
type home struct {
	dir          string
	certificates *Certificates
}

func newHome() (home, error) {
	dir, err := os.MkdirTemp("", "suasion-kafka-")
	if err != nil {
		return home{}, err
	}
	h := home{dir: dir}
	if h.certificates, err = NewCertificates(dir); err != nil {
		h.remove()
	}
	return h, err
}

func (h home) Certificates() *Certificates { return h.certificates }

func (h home) remove() { _ = os.RemoveAll(h.dir) }
