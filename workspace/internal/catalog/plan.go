package catalog

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/memkeep/memkeep/archiver"
	"github.com/memkeep/memkeep/schema"
)

// A plan turns edits into patches, and into the header that will describe the patched file. An entry that keeps its length
// is patched where it stands. From the first that does not, the rest of the file is written again.
type plan struct {
	*File
	next    header
	patches []patch
	changed map[int]schema.Learning // by row number; zero removes the row
	added   []schema.Learning
}

func (f *File) plan(edits []archiver.Edit, now time.Time) (*plan, error) {
	p := &plan{File: f, next: f.header, changed: map[int]schema.Learning{}}
	p.next.Recent = map[int]Row{}
	maps.Copy(p.next.Recent, f.header.Recent)
	p.locate(edits)

	if stamp := f.header.Layout.Stamp(now); stamp != "" {
		p.patches = append(p.patches, patch{f.header.Layout.Updated.Offset, []byte(stamp)})
	}
	cut := f.header.Rows
	numbers := slices.Sorted(maps.Keys(p.changed))
	for _, n := range numbers {
		if l := p.changed[n]; l.IsZero() || int64(len(f.header.Layout.Format(l))) != f.row(n).Span.Length {
			cut = n
			break
		}
	}
	replaced := func(n int) bool {
		_, changed := p.changed[n]
		return changed || n >= cut
	}
	p.next.Tracked = slices.DeleteFunc(slices.Clone(f.header.Tracked), replaced)
	p.next.Strays = slices.DeleteFunc(slices.Clone(f.header.Strays), replaced)
	for _, n := range numbers {
		if n < cut {
			old, text := f.row(n), f.header.Layout.Format(p.changed[n])
			p.next.sum(old, -1)
			p.set(n, newRow(old.Span.Offset, text, p.changed[n]))
			p.patches = append(p.patches, patch{old.Span.Offset, []byte(text)})
		}
	}
	if cut < f.header.Rows || len(p.added) > 0 {
		p.rewriteFrom(cut)
	}
	slices.Sort(p.next.Tracked)
	return p, f.err
}

// locate finds the row of each edit, and logs the ids.
func (p *plan) locate(edits []archiver.Edit) {
	var ids []string
	for _, e := range edits {
		ids = append(ids, cmp.Or(e.Now.ID(), e.Was.ID()))
		p.next.Highest = max(p.next.Highest, e.Now.Number())
		if e.Was.IsZero() {
			p.added = append(p.added, e.Now)
		} else if e.Stray > 0 && e.Stray <= len(p.header.Strays) {
			p.changed[p.header.Strays[e.Stray-1]] = e.Now
		} else if n, _, ok := p.findID(e.Was.ID()); ok {
			p.changed[n] = e.Now
		} else {
			p.fail(ErrStale)
		}
	}
	p.next.log(ids)
}

func (p *plan) set(n int, r Row) {
	p.next.Recent[n] = r
	p.next.count(n, r)
}

// An entry is the text of one row, and what stands between it and the row before.
type entry struct {
	gap, text []byte
	row       Row
}

func (p *plan) rewriteFrom(cut int) {
	start := p.header.Layout.Start
	if cut > 0 {
		start = p.row(cut - 1).Span.End()
	}
	entries, rest := p.entriesFrom(cut, start)
	if p.err != nil {
		return
	}
	separator := []byte("," + p.header.Layout.Lead)
	if len(entries) > mostRecent {
		// The rows that will change next go last, so that this long rewrite is not needed again.
		slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.row.Flags&Tracked, b.row.Flags&Tracked) })
	}
	for _, l := range p.added {
		entries = append(entries, p.newEntry(separator, l))
	}
	maps.DeleteFunc(p.next.Recent, func(n int, _ Row) bool { return n >= cut })
	out := make([]byte, 0, p.header.Size-start+1024)
	for i, e := range entries {
		switch comma := bytes.IndexByte(e.gap, ','); {
		case cut+i == 0:
			e.gap = e.gap[comma+1:]
		case comma < 0:
			e.gap = separator
		}
		out = append(out, e.gap...)
		e.row.Span.Offset = start + int64(len(out))
		out = append(out, e.text...)
		p.set(cut+i, e.row)
	}
	if p.header.Rows == 0 && rest[0] == ']' {
		out = append(out, strings.TrimRight(p.header.Layout.Lead, " \t")...)
	}
	out = append(out, rest...)
	p.patches = append(p.patches, patch{start, out})
	p.next.Rows, p.next.Size = cut+len(entries), start+int64(len(out))
}

// entriesFrom returns the rows from cut on as they will be, and the text that closes the file.
func (p *plan) entriesFrom(cut int, start int64) (entries []entry, rest []byte) {
	rows := p.rows(cut, p.header.Rows)
	old := p.bytes(schema.Span{Offset: start, Length: p.header.Size - start})
	at := int64(0)
	for i, r := range rows {
		from, to := r.Span.Offset-start, r.Span.End()-start
		if from < at || to > int64(len(old)) || !r.matches(old[from:to]) {
			p.fail(ErrStale)
			return nil, nil
		}
		p.next.sum(r, -1)
		if l, changed := p.changed[cut+i]; !changed {
			entries = append(entries, entry{old[at:from], old[from:to], r})
		} else if !l.IsZero() {
			entries = append(entries, p.newEntry(old[at:from], l))
		}
		at = to
	}
	if !bytes.HasPrefix(bytes.TrimSpace(old[at:]), []byte("]")) {
		p.fail(ErrStale)
	}
	return entries, old[at:]
}

func (p *plan) newEntry(gap []byte, l schema.Learning) entry {
	text := p.header.Layout.Format(l)
	return entry{gap, []byte(text), newRow(0, text, l)}
}
