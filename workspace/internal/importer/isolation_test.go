package importer

import _ "github.com/memkeep/memkeep/internal/nouserdata"
