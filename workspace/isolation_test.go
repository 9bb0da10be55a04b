package workspace_test

import _ "github.com/memkeep/memkeep/internal/nouserdata"
