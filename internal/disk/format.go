package disk

import "errors"

// ErrNewerFormat means that a file is in a format that only a later release can read.
var ErrNewerFormat = errors.New("a later release of memkeep wrote it")
