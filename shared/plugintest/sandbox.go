package plugintest

import (
	"os/exec"
	"sync"
	"testing"
)

// The answer comes from util-linux and not from our own code, whose faults must not become skips.
var namespaceRefusal = sync.OnceValue(func() string {
	unshare, err := exec.LookPath("unshare")
	if err != nil {
		return ""
	}
	output, err := exec.Command(unshare, "--map-root-user", "--mount-proc", "--pid", "--fork", "--net", "true").CombinedOutput()
	if err != nil {
		return string(output) + err.Error()
	}
	return ""
})

// NeedSandbox skips a test of recipes on a machine that forbids user namespaces.
func NeedSandbox(t testing.TB) {
	t.Helper()
	if cause := namespaceRefusal(); cause != "" {
		t.Skipf("recipes need user namespaces, which this machine forbids: %s", cause)
	}
}
