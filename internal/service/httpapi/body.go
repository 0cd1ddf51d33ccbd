package httpapi

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/suasion/suasion/pipeline/record"
)

// readBody gives the body as UTF-8, with no byte-order mark.
func (h *handler) readBody(r *http.Request, claim *claim) ([]byte, *refusal) {
	if encoding := r.Header.Get("Content-Encoding"); encoding != "" && !strings.EqualFold(encoding, "identity") {
		return nil, refuse(http.StatusUnsupportedMediaType, "send the body uncompressed, with no Content-Encoding")
	}
	if r.ContentLength > int64(h.MaxBodyBytes) {
		return nil, bodyTooLarge(h.MaxBodyBytes)
	}
	body, err := io.ReadAll(&chargedReader{r.Body, claim, h.MaxBodyBytes})
	if err == nil {
		body, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), body)
	}
	if refused, ok := errors.AsType[*refusal](err); ok {
		return nil, refused
	} else if errors.Is(err, os.ErrDeadlineExceeded) {
		return nil, refuse(http.StatusRequestTimeout, "the request did not arrive within %s", h.TransferTimeout)
	} else if err != nil {
		return nil, refuse(http.StatusBadRequest, "the body is cut short, or its chunks are malformed")
	}
	return body, nil
}

func bodyTooLarge(limit int) *refusal {
	return refuse(http.StatusRequestEntityTooLarge, "the body is over the limit of %d bytes (max_body_bytes)", limit)
}

// chargedReader charges bytes as they come, so that a sender holds only what it has sent.
type chargedReader struct {
	body  io.Reader
	claim *claim
	limit int
}

func (r *chargedReader) Read(p []byte) (int, error) {
	n, err := r.body.Read(p)
	if r.claim.bytes+int64(n) > int64(r.limit) {
		return 0, bodyTooLarge(r.limit)
	} else if !r.claim.take(n) {
		return 0, errFull
	}
	return n, err
}

// recordsIn numbers records from 1, which names those that have no id. Broken JSON fails as a
// whole: callers match answers by position, and no position can be trusted after a syntax error.
func (h *handler) recordsIn(body []byte, contentType string) (records []record.Record, isArray bool, _ *refusal) {
	// The type decides, and never the content, or a post's author could choose the answer's shape.
	if mediaType, _, _ := mime.ParseMediaType(contentType); h.Plain && mediaType != "application/json" {
		return []record.Record{numbered(1, body)}, false, nil
	}
	if !json.Valid(body) {
		return nil, false, h.notJSON(body)
	}
	if body = bytes.TrimSpace(body); body[0] != '[' {
		return []record.Record{h.recordOf(1, body)}, false, nil
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	_, _ = decoder.Token() // the bracket; valid JSON gives no errors
	for decoder.More() {
		if len(records) == h.MaxArrayLength {
			return nil, false, refuse(http.StatusRequestEntityTooLarge, "the array is over the limit of %d records (max_array_length)", h.MaxArrayLength)
		}
		var element json.RawMessage
		_ = decoder.Decode(&element)
		records = append(records, h.recordOf(len(records)+1, element))
	}
	return records, true, nil
}

func (h *handler) notJSON(body []byte) *refusal {
	wanted := "one record, or an array of them"
	if h.Plain {
		wanted = "a string, an array of strings, or the bare text as text/plain"
	}
	// Only the offset is passed on, since the error's own words quote the body.
	syntax, _ := errors.AsType[*json.SyntaxError](json.Unmarshal(body, new(json.RawMessage)))
	return refuse(http.StatusBadRequest, "the body is not valid JSON (at byte %d of %d); send %s", syntax.Offset, len(body), wanted)
}

func (h *handler) recordOf(number int, value json.RawMessage) record.Record {
	if !h.Plain {
		return numbered(number, value)
	}
	var text string
	if value[0] != '"' || json.Unmarshal(value, &text) != nil {
		faulty := numbered(number, value)
		faulty.Fault = "with the plain preset, a record must be a JSON string"
		return faulty
	}
	return numbered(number, []byte(text))
}

func numbered(number int, value []byte) record.Record {
	if value == nil {
		value = []byte{} // nil would be a tombstone
	}
	return record.Record{Source: record.Source{Offset: int64(number)}, Value: value}
}
