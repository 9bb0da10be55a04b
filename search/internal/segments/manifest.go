package segments

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"

	zap "github.com/blevesearch/zapx/v17"
)

// format changes with the layout of the files and with the way text becomes terms.
const format = 3

const manifestName = "manifest"

// manifest is stored as a line of JSON, after a line with the format and its checksum.
type manifest struct {
	Version string     `json:"version"`
	Parts   []partInfo `json:"segments"`
}

type partInfo struct {
	File     string `json:"file"` // empty while the segment is only in memory
	Size     int64  `json:"size"`
	Modified int64  `json:"modified"`
	Checksum uint32 `json:"checksum"`
	Length   Counts `json:"length"` // summed over the entries that are not deleted
	Deleted  []byte `json:"deleted,omitempty"`
}

func header(body []byte) string {
	return fmt.Sprintf("memkeep index %d %08x", format, crc32.ChecksumIEEE(body))
}

func readManifest(dir string) (manifest, error) {
	var m manifest
	data, err := os.ReadFile(filepath.Join(dir, manifestName))
	if err != nil {
		return m, err
	}
	first, body, _ := bytes.Cut(data, []byte("\n"))
	if string(first) != header(body) {
		return m, ErrDamaged
	}
	return m, json.Unmarshal(body, &m)
}

// write needs no flush: the segments had theirs, and a torn manifest fails its checksum.
func (m manifest) write(dir string) error {
	body, err := json.Marshal(m)
	if err != nil {
		return err
	}
	path := filepath.Join(dir, manifestName)
	if err := os.WriteFile(path+".new", fmt.Appendf(nil, "%s\n%s", header(body), body), 0o644); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

// openPart reads a whole file for its checksum only if something has touched it.
func openPart(dir string, info partInfo) (*part, error) {
	path := filepath.Join(dir, filepath.Base(info.File))
	stat, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if stat.Size() != info.Size || stat.ModTime().UnixNano() != info.Modified {
		now := info
		if err := now.describe(path); err != nil {
			return nil, err
		}
		if now.Size != info.Size || now.Checksum != info.Checksum {
			return nil, damaged(errors.New("wrong checksum"))
		}
	}
	opened, err := new(zap.ZapPlugin).Open(path)
	if err != nil {
		return nil, err
	}
	return newPart(info, opened)
}

// describe fills in the facts of the file at path.
func (info *partInfo) describe(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	stat, err := f.Stat()
	if err != nil {
		return err
	}
	sum := crc32.NewIEEE()
	if _, err := io.Copy(sum, f); err != nil {
		return err
	}
	info.File, info.Size, info.Modified, info.Checksum = stat.Name(), stat.Size(), stat.ModTime().UnixNano(), sum.Sum32()
	return nil
}
