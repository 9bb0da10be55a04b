package locks

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/memkeep/memkeep/schema"
	"github.com/memkeep/memkeep/workspace/internal/access"
	"github.com/memkeep/memkeep/workspace/internal/redact"
)

// errLost means that somebody broke a lock.
var errLost = errors.New("its lock was broken")

// A heldError tells the loop in acquire that waiting may help.
type heldError struct{ grant Grant }

func (e *heldError) Error() string { return Title(e.grant.Name) + " is " + Describe(e.grant.InfraLock) }

// Title names a lock in a sentence.
func Title(name string) string {
	if name == Infra || name == "" {
		return "the infra lock"
	}
	return fmt.Sprintf("the lock %q", name)
}

// Describe says in a few words who holds a lock, with secrets redacted.
func Describe(lock schema.InfraLock) string {
	switch {
	case !lock.Locked:
		return "free"
	case lock.LockedBy == "":
		return "held" + terms(lock)
	}
	return "held by " + redact.Secrets(lock.LockedBy) + terms(lock)
}

// terms words the reason and the expiry.
func terms(lock schema.InfraLock) string {
	reason := ""
	if lock.Reason != "" {
		reason = fmt.Sprintf(" for %q", redact.Secrets(lock.Reason))
	}
	if lock.ExpiresAt.IsZero() {
		return reason + " with no expiry"
	}
	return reason + " until " + lock.ExpiresAt.UTC().Format(time.RFC3339)
}

func refusal(verb string, grant Grant, hint string) error {
	holder := redact.Secrets(cmp.Or(grant.LockedBy, "somebody"))
	return access.Fail(access.ErrLocked, hint, "cannot %s %s: %s holds it%s", verb, Title(grant.Name), holder, terms(grant.InfraLock))
}

// command returns a lock command for somebody to paste.
func command(verb, name string) string {
	if name == Infra {
		return "memkeep lock " + verb
	}
	if withoutSlashes := strings.ReplaceAll(name, "/", ""); access.InCommand(withoutSlashes) != withoutSlashes {
		name = "NAME"
	}
	return "memkeep lock " + verb + " --name " + name
}
