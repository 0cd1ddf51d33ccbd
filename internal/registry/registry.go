// Package registry decodes Avro with the schemas of a Confluent-compatible Schema Registry.
package registry

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"os"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/twmb/avro"
	"github.com/twmb/franz-go/pkg/sr"
	"go.uber.org/zap"

	"github.com/suasion/suasion/internal/cluster"
	"github.com/suasion/suasion/pipeline/record"
)

// Options say where the registry is. All but URL may be empty.
type Options struct {
	URL, Username, Password string
	// CAFile holds PEM certificates to trust instead of the system's.
	CAFile string
}

const (
	// A schema that is missing or unreadable is asked for again after retryAfter,
	// since it may yet be registered, or reach the replica that answered.
	retryAfter = 10 * time.Second
	// maxFaults bounds the memory that records with junk ids can take.
	maxFaults = 1024
)

// Registry is a record.Schemas. It fetches each schema once, since a registered schema never changes.
type Registry struct {
	client  *sr.Client
	log     *zap.Logger
	schemas sync.Map // record.SchemaID to *avro.Schema
	faults  *lru.Cache[record.SchemaID, fault]
	now     func() time.Time
}

// fault is why a schema could not be had.
type fault struct {
	err   error
	until time.Time
}

// New connects to nothing yet.
func New(options Options, log *zap.Logger) (*Registry, error) {
	settings := []sr.ClientOpt{sr.URLs(options.URL), sr.UserAgent("suasion")}
	if options.Username != "" {
		settings = append(settings, sr.BasicAuth(options.Username, options.Password))
	}
	if options.CAFile != "" {
		authorities, err := os.ReadFile(options.CAFile)
		if err != nil {
			return nil, fmt.Errorf("schema_registry_ca_file: %w", err)
		}
		trusted := x509.NewCertPool()
		if !trusted.AppendCertsFromPEM(authorities) {
			return nil, fmt.Errorf("schema_registry_ca_file: %s holds no PEM certificate", options.CAFile)
		}
		settings = append(settings, sr.DialTLSConfig(&tls.Config{RootCAs: trusted, MinVersion: tls.VersionTLS12}))
	}
	client, err := sr.NewClient(settings...)
	faults, _ := lru.New[record.SchemaID, fault](maxFaults) // only a size below 1 fails
	return &Registry{client: client, log: log, faults: faults, now: time.Now}, err
}

// ToJSON implements record.Schemas.
func (r *Registry) ToJSON(ctx context.Context, id record.SchemaID, payload []byte) ([]byte, error) {
	schema, err := r.schema(ctx, id)
	if err != nil {
		return nil, fmt.Errorf("schema %s: %w", id, err)
	}
	// The library's errors are left out, because they can quote the record.
	var decoded any
	if rest, err := schema.Decode(payload, &decoded); err != nil || len(rest) > 0 {
		return nil, fmt.Errorf("the record is not Avro of schema %s", id)
	}
	converted, err := toJSON(decoded)
	if err != nil {
		return nil, fmt.Errorf("the record is Avro of schema %s, but has no form in JSON", id)
	}
	return converted, nil
}

func (r *Registry) schema(ctx context.Context, id record.SchemaID) (*avro.Schema, error) {
	if known, ok := r.schemas.Load(id); ok {
		return known.(*avro.Schema), nil
	}
	if known, ok := r.faults.Get(id); ok && r.now().Before(known.until) {
		return nil, known.err
	}
	schema, err := r.load(ctx, id)
	if err == nil {
		r.schemas.Store(id, schema)
	} else if !errors.Is(err, record.ErrUnavailable) {
		r.faults.Add(id, fault{err, r.now().Add(retryAfter)})
	}
	return schema, err
}

func (r *Registry) load(ctx context.Context, id record.SchemaID) (*avro.Schema, error) {
	registered, err := r.fetch(ctx, func() (sr.Schema, error) {
		if id.GUID == "" {
			return r.client.SchemaByID(sr.WithParams(ctx, sr.Subject(id.Subject)), id.Number)
		}
		found, err := r.client.SchemaByGUID(ctx, id.GUID)
		return found.Schema, err
	})
	// A producer may name its subjects after its records, and not after the topic.
	if errors.Is(err, errNotRegistered) && id.GUID == "" && id.Subject != "" {
		return r.load(ctx, record.SchemaID{Number: id.Number})
	}
	if err != nil {
		return nil, err
	}
	return r.parse(ctx, registered, new(avro.SchemaCache), map[sr.SchemaReference]bool{})
}

// parse first puts into types those that the schema refers to.
func (r *Registry) parse(ctx context.Context, registered sr.Schema, types *avro.SchemaCache, seen map[sr.SchemaReference]bool) (*avro.Schema, error) {
	switch registered.Type {
	case sr.TypeAvro:
	case sr.TypeJSON:
		return nil, errors.New("it is for JSON, and the record is not a JSON object")
	default:
		return nil, fmt.Errorf("it is for %s, and only Avro and JSON can be read", registered.Type)
	}
	for _, reference := range registered.References {
		if seen[reference] {
			continue
		}
		seen[reference] = true
		referred, err := r.fetch(ctx, func() (sr.Schema, error) {
			found, err := r.client.SchemaByVersion(sr.WithParams(ctx, sr.ShowDeleted), reference.Subject, reference.Version)
			return found.Schema, err
		})
		if err == nil {
			_, err = r.parse(ctx, referred, types, seen)
		}
		if err != nil {
			return nil, fmt.Errorf("its reference %s: %w", reference.Name, err)
		}
	}
	return parseAvro(types, registered.Schema)
}

// ask retries until the registry gives an answer that waiting would not change.
func (r *Registry) ask(ctx context.Context, request func() error) (refusal *sr.ResponseError, err error) {
	err = cluster.Retry(ctx, r.log, "asking the schema registry", func() error {
		err := request()
		answer, answered := errors.AsType[*sr.ResponseError](err)
		switch {
		case !answered:
			return err
		case answer.StatusCode >= 500, answer.StatusCode == http.StatusTooManyRequests, answer.StatusCode == http.StatusRequestTimeout:
			return fmt.Errorf("%s gave status %d", answer.URL, answer.StatusCode)
		}
		refusal = answer
		return nil
	})
	return refusal, err
}

var errNotRegistered = errors.New("the schema registry does not have it")

// fetch tells a schema that is missing from a registry that cannot be used.
func (r *Registry) fetch(ctx context.Context, request func() (sr.Schema, error)) (schema sr.Schema, err error) {
	refusal, err := r.ask(ctx, func() (err error) {
		schema, err = request()
		return err
	})
	switch {
	case refusal == nil:
	// The registry's own codes, such as 40403, have five digits.
	case refusal.ErrorCode/100 == http.StatusNotFound, refusal.ErrorCode/100 == http.StatusUnprocessableEntity:
		return schema, errNotRegistered
	// A bare one comes of a wrong URL, or of a junk id that no route takes. A request with no id tells which.
	case refusal.StatusCode == http.StatusNotFound, refusal.StatusCode == http.StatusBadRequest:
		refusal, err = r.ask(ctx, func() error {
			_, err := r.client.SupportedTypes(ctx)
			return err
		})
		if refusal == nil && err == nil {
			return schema, errNotRegistered
		}
	}
	switch {
	case err != nil:
		return schema, fmt.Errorf("%w: %w", record.ErrUnavailable, err)
	case refusal == nil:
		return schema, nil
	}
	return schema, fmt.Errorf("%w: %s gave status %d; check schema_registry and its credentials", record.ErrUnavailable, refusal.URL, refusal.StatusCode)
}
