package catalog

import "io"

// A patch is new bytes for one place in a file.
type patch struct {
	Offset int64
	Data   []byte
}

func (p patch) end() int64 { return p.Offset + int64(len(p.Data)) }

// patched reads a file as it is with patches applied. The patches are in order and do not overlap.
type patched struct {
	under   io.ReaderAt
	patches []patch
	size    int64
}

func (p patched) reader() io.Reader { return io.NewSectionReader(p, 0, p.size) }

func (p patched) ReadAt(out []byte, offset int64) (int, error) {
	end := max(offset, min(offset+int64(len(out)), p.size))
	at := offset
	fill := func(until int64) error {
		if until <= at {
			return nil
		}
		n, err := p.under.ReadAt(out[at-offset:until-offset], at)
		at += int64(n)
		if at == until {
			return nil
		}
		if err == io.EOF {
			return ErrStale
		}
		return err
	}
	for _, q := range p.patches {
		if q.end() <= at || q.Offset >= end {
			continue
		}
		if err := fill(q.Offset); err != nil {
			return int(at - offset), err
		}
		at += int64(copy(out[at-offset:end-offset], q.Data[at-q.Offset:]))
	}
	err := fill(end)
	if err == nil && int(at-offset) < len(out) {
		err = io.EOF
	}
	return int(at - offset), err
}
