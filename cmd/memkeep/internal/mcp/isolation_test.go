package mcp

import _ "github.com/memkeep/memkeep/internal/nouserdata"
