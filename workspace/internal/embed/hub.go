package embed

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// stallTimeout is long because a mirror may fetch a whole file before it sends a byte.
const stallTimeout = 2 * time.Minute

// A hub is Hugging Face or a mirror of it.
type hub struct {
	address string
	stall   time.Duration // how long it may stay silent
}

func (h hub) open(ctx context.Context, name string, offset int64) (io.ReadCloser, int64, error) {
	base, err := parseAddress(envHub, h.address)
	if err != nil {
		return nil, 0, err
	}
	address := base.JoinPath(repository, "resolve", revision, name)
	ctx, cancel := context.WithCancelCause(ctx)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		cancel(nil)
		return nil, 0, err
	}
	if offset > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	silence := time.AfterFunc(h.stall, func() { cancel(fmt.Errorf("%s sent nothing for %s", base.Host, h.stall)) })
	response, err := http.DefaultClient.Do(request) //nolint:bodyclose // download.Close does
	if err != nil {
		silence.Stop()
		cancel(nil)
		return nil, 0, err
	}
	body := &download{response.Body, silence, h.stall, cancel}
	switch {
	case response.StatusCode == http.StatusOK:
		return body, 0, nil
	case response.StatusCode == http.StatusPartialContent &&
		strings.HasPrefix(response.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", offset)):
		return body, offset, nil
	}
	body.Close()
	return nil, 0, fmt.Errorf("%s answered %s", shown(address), response.Status)
}

// A download is a response body that fails when the server falls silent.
type download struct {
	body    io.ReadCloser
	silence *time.Timer
	stall   time.Duration
	cancel  context.CancelCauseFunc
}

func (d *download) Read(p []byte) (int, error) {
	d.silence.Reset(d.stall)
	return d.body.Read(p)
}

func (d *download) Close() error {
	d.silence.Stop()
	defer d.cancel(nil)
	return d.body.Close()
}

// parseAddress reads the URL that a variable holds. The error leaves it out: it may hold a password.
func parseAddress(variable, text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" || !slices.Contains([]string{"http", "https"}, u.Scheme) {
		return nil, errors.New(variable + " is not an address that starts with http:// or https://")
	}
	return u, nil
}

// shown spells an address without the parts that may hold a secret.
func shown(u *url.URL) string {
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
}
