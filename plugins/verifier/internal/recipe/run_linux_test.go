package recipe_test

import (
	"os"
	"strings"
	"testing"

	"repoatlas/contracts/gen/verifierv1"
	"repoatlas/shared/plugintest"
	"repoatlas/shared/sandbox"
)

func TestHowARunEndedIsReported(t *testing.T) {
	root := plugintest.Folder(t, nil)
	if got := script(t, root, "echo out; echo err > /dev/stderr; exit 3").run(t); got.GetExitCode() != 3 || got.GetStdout() != "out\n" || got.GetStderr() != "err\n" {
		t.Errorf("got %v", got)
	}
	if got := script(t, root, "kill -SEGV $$").run(t); got.GetSignal() != "SIGSEGV" || got.GetTimedOut() {
		t.Errorf("got %v", got)
	}
	// A daemon holds the pipes open, and must not hold up the verdict.
	script(t, root, "setsid sleep 3000 & cat; echo done").prints(t, "done")

	hanging := script(t, root, "trap '' TERM; setsid sleep 3000 & sleep 3000")
	hanging.request = &verifierv1.RunRequest{TimeoutMs: 200, MaxOutputBytes: 100}
	if got := hanging.run(t); !got.GetTimedOut() {
		t.Errorf("got %v", got)
	}
}

func TestAFileThatIsNoProgramIsNotARun(t *testing.T) {
	root := plugintest.Folder(t, files{"plain": "echo no first line\n", "orphan": "#!/nowhere/python\n", "data": ""})
	must(t, os.Chmod(root+"/plain", 0o755))
	must(t, os.Chmod(root+"/orphan", 0o755))
	for command, code := range map[string]string{
		"./plain": sandbox.CodeNotStarted, "./orphan": sandbox.CodeCommandMissing, "./data": sandbox.CodeCommandMissing,
	} {
		trial{workspace: root, Spec: sandbox.Spec{Command: command}}.refuses(t, code)
	}
}

func TestScratchCarriesFilesBothWaysWithinBounds(t *testing.T) {
	r := script(t, plugintest.Folder(t, nil), `cd "${1%/*}"; cp "$1" 1; echo two > 2; ln -s /etc/passwd 0; mkfifo 00; seq 100 > 3`)
	for room, want := range map[int64]string{1000: "1 2 3", 10: "1 2 …"} {
		r.request = &verifierv1.RunRequest{TimeoutMs: 600_000, MaxOutputBytes: 1000, MaxScratchFiles: 9, MaxScratchBytes: room,
			ArgumentFile: "driver", Inputs: []*verifierv1.ScratchFile{{Name: "driver", Content: []byte("one")}}}
		response := r.pass(t)
		var names []string
		for _, file := range response.GetOutputs() {
			names = append(names, file.GetName())
		}
		if response.GetOutputsTruncated() {
			names = append(names, "…")
		}
		if got := strings.Join(names, " "); got != want || string(response.GetOutputs()[0].GetContent()) != "one" {
			t.Errorf("got %v, want %s", response.GetOutputs(), want)
		}
	}
	r.request.Inputs[0].Name = "../driver"
	r.refuses(t, sandbox.CodeNotStarted)
}
