package setup

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"

	"github.com/tidwall/gjson"

	"github.com/memkeep/memkeep/internal/disk"
)

const receiptsVersion = 1

// receipts let removal give back a file's exact bytes.
//
// Cutting memkeep's entries out is nearly always enough. It is not when set-up
// filled an empty file or list, or added a final line end: the result does not
// tell whether those were there before. Only then is the original kept, and it
// is used only if the user has changed nothing else since.
type receipts struct {
	Version int                `json:"version"`
	Files   map[string]receipt `json:"files"`

	path  string
	dirty bool
	spent []string
}

type receipt struct {
	// Cut is the digest of the file once memkeep's entries are cut out.
	Cut      string `json:"cut"`
	Original []byte `json:"original"`
}

// loadReceipts fails only on a later format, which it must not overwrite. Without receipts, removal still keeps every
// setting.
func loadReceipts(path string) (*receipts, error) {
	r := &receipts{path: path}
	data, _ := os.ReadFile(path)
	if version := gjson.GetBytes(data, "version").Int(); version > receiptsVersion {
		return nil, fmt.Errorf("read %s: format %d: %w", path, version, disk.ErrNewerFormat)
	}
	if json.Unmarshal(data, r) != nil || r.Version != receiptsVersion || r.Files == nil {
		r.Version = receiptsVersion
		r.Files = map[string]receipt{}
	}
	return r, nil
}

func digest(c contents) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(c.text))) }

// note records that original, once set up and cut again, comes out as cut.
func (r *receipts) note(name string, original, cut contents) {
	_, stale := r.Files[name]
	delete(r.Files, name)
	if original.exists && original != cut {
		r.Files[name] = receipt{digest(cut), []byte(original.text)}
		r.dirty = true
	}
	r.dirty = r.dirty || stale
}

// restore returns the original that cut stands for.
func (r *receipts) restore(name string, cut contents) contents {
	kept, ok := r.Files[name]
	if !ok {
		return cut
	}
	r.spent = append(r.spent, name)
	if kept.Cut != digest(cut) {
		return cut
	}
	return contents{true, string(kept.Original)}
}

func (r *receipts) dropSpent() error {
	for _, name := range r.spent {
		delete(r.Files, name)
		r.dirty = true
	}
	return r.save()
}

func (r *receipts) save() error {
	if !r.dirty {
		return nil
	}
	r.dirty = false
	if len(r.Files) == 0 {
		return os.Remove(r.path)
	}
	data, err := json.Marshal(r)
	if err != nil {
		return err
	}
	return replaceFile(r.path, string(data), 0o600) // settings may hold tokens
}
