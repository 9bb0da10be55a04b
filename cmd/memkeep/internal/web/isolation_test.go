package web

import _ "github.com/memkeep/memkeep/internal/nouserdata"
