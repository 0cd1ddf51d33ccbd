package httpapi

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
)

// refusal is an answer other than 200. Its message never quotes the request.
type refusal struct {
	status  int
	message string
}

func (r *refusal) Error() string { return r.message }

func refuse(status int, format string, args ...any) *refusal {
	return &refusal{status, fmt.Sprintf(format, args...)}
}

// statusGone is nginx's code for a caller that closed its connection. Only metrics see it.
const statusGone = 499

var (
	errMethod   = refuse(http.StatusMethodNotAllowed, "use POST")
	errFull     = refuse(http.StatusTooManyRequests, "the server is full; try again in a moment")
	errGone     = refuse(statusGone, "the connection was closed before the answer")
	errBroken   = refuse(http.StatusInternalServerError, "the models have failed, and the server is stopping; its log has the cause")
	errStopping = refuse(http.StatusServiceUnavailable, "the server stopped before the request was finished")
)

// smallBodyBytes is how much of an unread body net/http discards by itself, to keep the connection.
const smallBodyBytes = 256 << 10

func (r *refusal) send(w http.ResponseWriter, request *http.Request) {
	switch r.status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusMethodNotAllowed:
		w.Header().Set("Allow", http.MethodPost)
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "1")
	}
	large := request.ContentLength < 0 || request.ContentLength >= smallBodyBytes
	if large {
		w.Header().Set("Connection", "close")
	}
	body, _ := json.Marshal(map[string]string{"error": r.message}) // a string cannot fail
	send(w, r.status, body)
	if large {
		// Many clients read nothing until they have sent everything, and would see only a reset. The read deadline bounds this.
		_ = http.NewResponseController(w).Flush()
		_, _ = io.Copy(io.Discard, request.Body)
	}
}

func send(w http.ResponseWriter, status int, body []byte) {
	body = append(body, '\n')
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_, _ = w.Write(body) // it fails only if the caller has gone
}
