package markdown

import _ "github.com/memkeep/memkeep/internal/nouserdata"
