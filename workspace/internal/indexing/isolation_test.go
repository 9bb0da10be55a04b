package indexing_test

import _ "github.com/memkeep/memkeep/internal/nouserdata"
