package ledger

import (
	"os"
	"os/user"
	"strconv"
	"sync"

	"github.com/skillgate-dev/skillgate/internal/base/version"
	"github.com/skillgate-dev/skillgate/internal/model/input"
)

// ThisProcess is the author of the rows that are written here.
var ThisProcess = sync.OnceValue(func() input.Author {
	// A container may run under an id that has no name.
	author := input.Author{User: strconv.Itoa(os.Getuid()), Version: version.String()}
	if account, err := user.Current(); err == nil {
		author.User = account.Username
	}
	author.Machine, _ = os.Hostname() // A row without it is better than no decision.
	return author
})
