// Command repoatlas maps a repository and guards changes to it, through confined plugins.
package main

import (
	"os"

	"repoatlas/shared/confine"
	"repoatlas/supervisor/internal/cli"
)

func main() {
	confine.RelaxTimers()
	os.Exit(cli.Main(os.Args[1:]))
}
