package measure

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

// ReadRows reads a file of JSON lines, which may be gzipped and may not be empty.
func ReadRows[Row any](path string) ([]Row, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var r io.Reader = f
	if strings.HasSuffix(path, ".gz") {
		r, err = gzip.NewReader(f)
		if err != nil {
			return nil, fmt.Errorf("read %s: %w", path, err)
		}
	}
	var rows []Row
	for decoder := json.NewDecoder(r); ; {
		var row Row
		err := decoder.Decode(&row)
		if errors.Is(err, io.EOF) && len(rows) > 0 {
			return rows, nil
		}
		if err != nil {
			return nil, fmt.Errorf("read %s, row %d: %w", path, len(rows)+1, err)
		}
		rows = append(rows, row)
	}
}
