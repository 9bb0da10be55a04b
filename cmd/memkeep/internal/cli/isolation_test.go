package cli

import _ "github.com/memkeep/memkeep/internal/nouserdata"
