package web

import (
	"crypto/rand"
	"slices"
	"sync"
)

// A board carries the latest values across a redirect. The URL holds only a ticket, so no link can put words on the page.
type board[T any] struct {
	mu     sync.Mutex
	posted []posting[T]
}

type posting[T any] struct {
	ticket string
	value  *T
}

func (b *board[T]) post(value *T) (ticket string) {
	const kept = 32
	b.mu.Lock()
	defer b.mu.Unlock()
	ticket = rand.Text()
	b.posted = append(b.posted[max(0, len(b.posted)-kept):], posting[T]{ticket, value})
	return ticket
}

// read returns the value of a ticket, or nil.
func (b *board[T]) read(ticket string) *T {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, p := range b.posted {
		if p.ticket == ticket {
			return p.value
		}
	}
	return nil
}

// take is like read, but gives the value only once, so that a reload does not repeat it.
func (b *board[T]) take(ticket string) *T {
	value := b.read(ticket)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.posted = slices.DeleteFunc(b.posted, func(p posting[T]) bool { return p.ticket == ticket })
	return value
}
