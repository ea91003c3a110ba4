// Command repoatlas-confine applies one grant to itself and then becomes the plugin.
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"runtime"

	"repoatlas/contracts/version"
	"repoatlas/shared/confine"
	"repoatlas/shared/refusal"
)

// The parent-death signal belongs to the main thread, so that thread must be the one that executes.
func init() { runtime.LockOSThread() }

func main() {
	if len(os.Args) == 2 && os.Args[1] == "--version" {
		fmt.Println(confine.Binary, version.Number)
		return
	}
	var request confine.Request
	if err := json.Unmarshal([]byte(os.Getenv(confine.RequestVariable)), &request); err != nil {
		fmt.Fprintln(os.Stderr, confine.Binary, "is started by repoatlas; run `repoatlas doctor` to see what it grants")
		os.Exit(int(refusal.ExitBadInput))
	}
	refused := refusal.From(confine.Exec(request))
	if err := json.NewEncoder(os.NewFile(confine.StatusFD, "status")).Encode(refused); err != nil {
		fmt.Fprintln(os.Stderr, confine.Binary+":", refused)
	}
	os.Exit(int(refused.Exit))
}
