package hook

import _ "github.com/memkeep/memkeep/internal/nouserdata"
