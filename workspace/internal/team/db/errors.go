package db

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/memkeep/memkeep/internal/text"
)

// The kinds of error that callers tell apart.
var (
	ErrSettings    = errors.New("bad settings")
	ErrAway        = errors.New("the team database is out of reach")
	ErrLogin       = errors.New("the team database refused the connection")
	ErrPrivilege   = errors.New("the team database refused the request")
	ErrNewerSchema = errors.New("a later release of memkeep has changed the team database")
)

type settingsError string

func (e settingsError) Error() string { return string(e) }

func (settingsError) Is(kind error) bool { return kind == ErrSettings }

// A failure is an error in words that are safe to show.
type failure struct {
	message string
	kind    error
}

func (f *failure) Error() string { return f.message }

func (f *failure) Unwrap() error { return f.kind }

// explain gives an error of the driver its kind. It keeps only the words, since the driver's errors carry the settings.
func (t Target) explain(err error, connecting bool) error {
	_, explained := errors.AsType[*failure](err)
	if err == nil || explained || errors.Is(err, ErrNewerSchema) {
		return err
	}
	if errors.Is(err, context.Canceled) {
		return context.Canceled
	}
	cause, kind := t.classify(err, connecting)
	lead := "the team database failed"
	if kind != nil {
		lead = kind.Error()
	}
	return &failure{fmt.Sprintf("%s at %s: %s", lead, t, cause), kind}
}

// classify returns the cause of an error in words that are safe to show, and its kind, which may be nil.
func (t Target) classify(err error, connecting bool) (cause string, kind error) {
	if refusal, refused := errors.AsType[*pgconn.PgError](err); refused {
		mayQuotePassword := connecting && t.loosePassword && isUnknownSetting(refusal.Code)
		if mayQuotePassword {
			return URLVariable + " has a setting that the server does not know; in a password, write & as %26", ErrLogin
		}
		return refusal.Message, kindOf(refusal.Code, connecting)
	}
	network, ofNetwork := errors.AsType[*net.OpError](err)
	switch {
	case pgconn.Timeout(err), errors.Is(err, context.DeadlineExceeded):
		return "no answer in time", ErrAway
	case ofNetwork:
		return network.Err.Error(), ErrAway
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF), errors.Is(err, pgconn.ErrConnClosed):
		return "the connection was cut", ErrAway
	}
	if failed, ok := errors.AsType[*pgconn.ConnectError](err); ok { // its own words quote the settings
		return text.Squeeze(failed.Unwrap().Error()), ErrAway
	}
	return err.Error(), nil
}

// isUnknownSetting knows the SQLSTATEs with which a server quotes the name of a setting.
func isUnknownSetting(code string) bool {
	const undefinedObject, invalidName = "42704", "42602"
	return code == undefinedObject || code == invalidName
}

// kindOf sorts an SQLSTATE.
func kindOf(code string, connecting bool) error {
	const lockTimeout, idleTimeout, readOnly, noPrivilege, noSchema = "55P03", "25P03", "25006", "42501", "3F000"
	switch class := code[:min(2, len(code))]; {
	case class == "08", class == "53", class == "57", code == lockTimeout, code == idleTimeout, code == readOnly:
		return ErrAway
	case connecting:
		return ErrLogin
	case code == noPrivilege, code == noSchema:
		return ErrPrivilege
	}
	return nil
}
