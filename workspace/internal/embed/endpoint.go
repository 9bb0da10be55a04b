package embed

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/memkeep/memkeep/workspace/internal/embed/vectors"
	"github.com/memkeep/memkeep/workspace/internal/redact"
)

const (
	// Of a text, about as much is sent as the built-in model reads. A server that still
	// finds it too long gets half as much, down to a length that every model takes.
	maxSentBytes = 1200
	minSentBytes = 100

	maxReplyBytes  = 64 << 20
	requestTimeout = 2 * time.Minute
	busyRetries    = 3
	maxRetryWait   = 30 * time.Second
)

// An endpoint is a server that speaks OpenAI's embeddings API.
type endpoint struct {
	url        *url.URL
	model, key string
	client     *http.Client
}

func newEndpoint(s Settings) (*endpoint, error) {
	u, err := parseAddress(envURL, s.URL)
	if err != nil {
		return nil, err
	}
	u.Path = strings.TrimRight(u.Path, "/")
	switch {
	case u.Path == "":
		u.Path = "/v1/embeddings"
	case !strings.HasSuffix(u.Path, "/embeddings"):
		u.Path += "/embeddings"
	}
	// The text goes where the user said, and nowhere that the server points to.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &endpoint{u, s.Model, s.Key, &http.Client{Timeout: requestTimeout, CheckRedirect: stay}}, nil
}

func (e *endpoint) id() string { return e.model + "@" + shown(e.url) }

func (e *endpoint) close() {}

func (e *endpoint) embed(ctx context.Context, texts []string) ([][]float32, error) {
	out, err := e.embedWithin(ctx, texts, maxSentBytes)
	if err != nil {
		return nil, fmt.Errorf("ask %s: %w", shown(e.url), err)
	}
	return out, nil
}

// embedWithin narrows a refusal that may be about the input down to one text, then shortens that.
func (e *endpoint) embedWithin(ctx context.Context, texts []string, limit int) ([][]float32, error) {
	input := make([]string, len(texts))
	for i, text := range texts {
		input[i] = strings.ToValidUTF8(text[:min(len(text), limit)], "")
	}
	out, err := e.askWithRetries(ctx, input)
	if refused, ok := errors.AsType[*refusal](err); !ok || !refused.maybeOfInput() {
		return out, err
	}
	if len(texts) == 1 {
		if len(input[0]) <= minSentBytes {
			return e.embedOrSkip(ctx, input[0])
		}
		return e.embedWithin(ctx, texts, len(input[0])/2)
	}
	first, err := e.embedWithin(ctx, texts[:len(texts)/2], limit)
	if err != nil {
		return nil, err
	}
	second, err := e.embedWithin(ctx, texts[len(texts)/2:], limit)
	return append(first, second...), err
}

// embedOrSkip gives zeros for a text that the server refuses although it works, so that the text holds up no other.
func (e *endpoint) embedOrSkip(ctx context.Context, text string) ([][]float32, error) {
	harmless, err := e.askWithRetries(ctx, probes()[:1])
	if err != nil {
		return nil, err
	}
	out, err := e.askWithRetries(ctx, []string{text}) // the server may have just recovered
	if refused, ok := errors.AsType[*refusal](err); ok && refused.maybeOfInput() {
		return [][]float32{make([]float32, len(harmless[0]))}, nil
	}
	return out, err
}

// askWithRetries waits out a server that is busy or still loading its model.
func (e *endpoint) askWithRetries(ctx context.Context, input []string) ([][]float32, error) {
	for attempt := 0; ; attempt++ {
		out, err := e.ask(ctx, input)
		refused, ok := errors.AsType[*refusal](err)
		if !ok || !refused.busy() || attempt == busyRetries {
			return out, err
		}
		wait := time.Second << attempt
		if seconds, err := strconv.ParseUint(refused.retryAfter, 10, 16); err == nil {
			wait = min(time.Duration(seconds)*time.Second, maxRetryWait)
		}
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return nil, err
		}
	}
}

// embeddingsRequest names no encoding_format: floats are the default, and not every server takes the name for them.
type embeddingsRequest struct {
	Model string   `json:"model,omitempty"`
	Input []string `json:"input"`
}

type embeddingsReply struct {
	Data []struct {
		Index     *int      `json:"index"`
		Embedding []float32 `json:"embedding"`
	} `json:"data"`
}

func (e *endpoint) ask(ctx context.Context, input []string) ([][]float32, error) {
	body, err := json.Marshal(embeddingsRequest{e.model, input})
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if e.key != "" {
		request.Header.Set("Authorization", "Bearer "+e.key)
	}
	response, err := e.client.Do(request)
	if err != nil {
		return nil, errors.Unwrap(err) // a *url.Error would repeat the address, with its query
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		return nil, &refusal{response.StatusCode, e.explanation(body), response.Header.Get("Retry-After")}
	}
	return parseReply(body, len(input))
}

func parseReply(body []byte, count int) ([][]float32, error) {
	var reply embeddingsReply
	if err := json.Unmarshal(body, &reply); err != nil {
		return nil, fmt.Errorf("the reply is not in OpenAI's format: %w", err)
	}
	if len(reply.Data) != count {
		return nil, fmt.Errorf("the reply has %d vectors for %d texts", len(reply.Data), count)
	}
	out := make([][]float32, count)
	for i, item := range reply.Data {
		if item.Index != nil {
			i = *item.Index
		}
		if i < 0 || i >= count || out[i] != nil {
			return nil, errors.New("the reply does not number its vectors by text")
		}
		if n := len(item.Embedding); n == 0 || n > vectors.MaxWidth || n != len(reply.Data[0].Embedding) {
			return nil, fmt.Errorf("the reply has a vector of %d dimensions; all need the same, from 1 to %d", n, vectors.MaxWidth)
		}
		out[i] = item.Embedding
	}
	return out, nil
}

// explanation returns the server's own words for an error, fit to print.
func (e *endpoint) explanation(body []byte) string {
	for _, path := range []string{"error.message", "error", "message", "detail"} {
		if found := gjson.GetBytes(body, path); found.Type == gjson.String {
			text := found.Str
			if e.key != "" {
				text = strings.ReplaceAll(text, e.key, redact.Mask)
			}
			return fmt.Sprintf("%.300s", redact.Terminal(redact.Secrets(text)))
		}
	}
	return ""
}

// A refusal is a reply other than 200.
type refusal struct {
	status                  int
	explanation, retryAfter string
}

func (r *refusal) Error() string {
	text := fmt.Sprintf("%d %s", r.status, http.StatusText(r.status))
	if r.explanation != "" {
		text += ": " + r.explanation
	}
	if r.status == http.StatusUnauthorized {
		text += "; check " + envKey
	}
	return text
}

func (r *refusal) busy() bool {
	return r.status == http.StatusTooManyRequests || r.status == http.StatusServiceUnavailable
}

// maybeOfInput includes 500, which is llama.cpp's answer to a text beyond its batch size, and a content filter's 403.
func (r *refusal) maybeOfInput() bool {
	switch r.status {
	case http.StatusBadRequest, http.StatusForbidden, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity,
		http.StatusInternalServerError:
		return true
	}
	return false
}
