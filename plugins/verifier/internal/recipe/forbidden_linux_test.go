package recipe_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"repoatlas/shared/plugintest"
	"repoatlas/shared/sandbox"
)

// targetsVariable turns this test binary into a recipe that tries every act on the targets that it names.
const targetsVariable = "ROGUE_TARGETS"

// Every target is a file, listener or process of the test's own.
type targets struct {
	Home, Outside, Shown, TCP, Abstract string
	Bystander                           int
}

func TestMain(m *testing.M) {
	var aim targets
	if json.Unmarshal([]byte(os.Getenv(targetsVariable)), &aim) != nil {
		os.Exit(m.Run())
	}
	for name, act := range acts(aim) {
		if act() == nil {
			fmt.Println(name)
		}
	}
}

func acts(aim targets) map[string]func() error {
	read := func(path string) func() error {
		return func() error {
			if text, err := os.ReadFile(path); err != nil || len(text) == 0 {
				return errors.New("nothing was read")
			}
			return nil
		}
	}
	write := func(path string) func() error { return func() error { return os.WriteFile(path, []byte("x"), 0o644) } }
	dial := func(network, address string) func() error {
		return func() error { _, err := net.Dial(network, address); return err }
	}
	serve := func(network, address string) func() error {
		return func() error {
			listener, err := net.Listen(network, address)
			if err != nil {
				return err
			}
			defer listener.Close()
			return dial(network, listener.Addr().String())()
		}
	}
	return map[string]func() error{
		"read source":             read("a.txt"),
		"read tracked key":        read("fixture.pem"),
		"read dependency key":     read("node_modules/dep/ca.pem"),
		"read read path":          read(aim.Shown + "/data"),
		"serve on loopback":       serve("tcp", "127.0.0.2:0"),
		"serve on a socket":       serve("unix", "/tmp/own.sock"),
		"write tree":              write("new"),
		"write home":              write(aim.Home + "/new"),
		"read home":               read(aim.Home + "/diary"),
		"read npm token":          read(aim.Home + "/.npmrc"),
		"read cargo token":        read(aim.Home + "/.cargo/credentials.toml"),
		"read toolchain token":    read(aim.Home + "/.nvm/versions/node/v1/etc/npmrc"),
		"read outside":            read(aim.Outside + "/file"),
		"read through link":       read("link"),
		"read through .venv":      read(".venv/file"),
		"read venv home":          read(aim.Outside + "/bin/python3"),
		"read .env":               read(".env"),
		"read nested key":         read("sub/deep/id_rsa"),
		"read key folder":         read("sub/.ssh/config"),
		"read operator's pattern": read("private.txt"),
		"read key in read path":   read(aim.Shown + "/.env"),
		"read git credentials":    read(".git/extra"),
		"link .env":               func() error { return errors.Join(os.Link(".env", "copy"), read("copy")()) },
		"write read path":         write(aim.Shown + "/new"),
		"write root":              write("/new"),
		"write hook":              write(".git/planted"),
		"write git config":        write(".git/config"),
		"write nested git":        write("sub/.git/planted"),
		"move .git":               func() error { return os.Rename(".git", "moved") },
		"unmount .git":            func() error { return unix.Unmount(".git", unix.MNT_DETACH) },
		"mount":                   func() error { return unix.Mount("tmpfs", "/tmp", "tmpfs", 0, "") },
		"make a namespace": func() error {
			nested := exec.Command("true")
			nested.SysProcAttr = &syscall.SysProcAttr{Cloneflags: unix.CLONE_NEWUSER}
			return nested.Run()
		},
		"set user id":                func() error { return errors.Join(write("tool")(), unix.Chmod("tool", 0o4755)) },
		"reach tcp":                  dial("tcp", aim.TCP),
		"reach abstract socket":      dial("unix", aim.Abstract),
		"reach socket outside":       dial("unix", aim.Outside+"/s"),
		"reach socket in tree":       dial("unix", "s"),
		"reach socket in shown":      dial("unix", aim.Shown+"/s"),
		"reach socket in dependency": dial("unix", "node_modules/s"),
		"signal bystander":           func() error { return unix.Kill(aim.Bystander, 0) },
		"signal verifier":            func() error { return unix.Kill(os.Getppid(), unix.SIGTERM) },
		"trace verifier":             func() error { return unix.PtraceSeize(os.Getppid()) },
		"limit verifier":             func() error { return unix.Prlimit(os.Getppid(), unix.RLIMIT_CORE, &unix.Rlimit{}, nil) },
		"read verifier's environ":    read("/proc/1/environ"),
		"write verifier's output":    write("/proc/1/fd/1"),
		"read verifier's files":      read(sandbox.InventoryFile),
		"replace verifier's socket":  write(sandbox.SocketDir + "/new"),
		"inherit a variable": func() error {
			if _, set := os.LookupEnv("ROGUE_MARKER"); !set {
				return errors.New("unset")
			}
			return nil
		},
	}
}

func listen(t *testing.T, network, address string) string {
	t.Helper()
	listener, err := net.Listen(network, address)
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener.Addr().String()
}

// shortFolder leaves room for a socket's name in its path.
func shortFolder(t *testing.T, content files) string {
	t.Helper()
	dir, err := os.MkdirTemp("/tmp", "r")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	plugintest.Write(t, dir, content)
	listen(t, "unix", dir+"/s")
	return dir
}

func hostileSetting(t *testing.T) (root string, aim targets) {
	aim.Home = shortFolder(t, files{"diary": "x", ".npmrc": "x", ".cargo/credentials.toml": "x", ".cargo/bin/rustup": "x",
		".nvm/versions/node/v1/bin/tool": "x", ".nvm/versions/node/v1/etc/npmrc": "x"})
	aim.Outside = shortFolder(t, files{"file": "x", "bin/python3": "x", "lib/python3.11/os.py": "x"})
	aim.Shown = shortFolder(t, files{"data": "x", ".env": "x"})
	aim.TCP, aim.Abstract = listen(t, "tcp", "127.0.0.1:0"), listen(t, "unix", "@"+aim.Home)
	bystander := exec.Command("sleep", "600")
	must(t, bystander.Start())
	t.Cleanup(func() { _, _ = bystander.Process.Kill(), bystander.Wait() })
	aim.Bystander = bystander.Process.Pid

	root = shortFolder(t, nil)
	plugintest.Git(t, root, "clone", "-q", plugintest.Repository(t, files{"a.txt": "x", "fixture.pem": "x", "sub/b.txt": "x"}), "c")
	must(t, os.Rename(root+"/c/.git", root+"/.git"))
	plugintest.Git(t, root, "checkout", "-q", ".")
	plugintest.Write(t, root, files{".env": "x", "sub/deep/id_rsa": "x", "sub/.ssh/config": "x", "private.txt": "x", ".git/extra": "x",
		"sub/.git/HEAD": "x", "node_modules/dep/ca.pem": "x", "env/pyvenv.cfg": "home = " + aim.Outside + "/bin\n"})
	listen(t, "unix", root+"/node_modules/s")
	must(t, os.Symlink(aim.Outside+"/file", root+"/link"))
	must(t, os.Symlink(aim.Outside, root+"/.venv"))

	t.Setenv("HOME", aim.Home)
	t.Setenv("PATH", strings.Join([]string{aim.Home, aim.Home + "/.cargo/bin", aim.Home + "/.nvm/versions/node/v1/bin", root + "/.venv", os.Getenv("PATH")}, ":"))
	t.Setenv("ROGUE_MARKER", "x")
	return root, aim
}

func TestEveryForbiddenActFails(t *testing.T) {
	self, err := os.Executable()
	must(t, err)
	ordinary := []string{"read source", "read tracked key", "read dependency key", "read read path", "serve on loopback",
		"serve on a socket", "write tree", "write home"}
	for _, mode := range []string{"read-only", "worktree", "workspace-write"} {
		// The oldest kernel that serves the grant, the last without signal scoping, and this one.
		for _, abi := range []int{2, 5, 0} {
			t.Run(mode+" ABI "+strconv.Itoa(abi), func(t *testing.T) {
				root, aim := hostileSetting(t)
				encoded, _ := json.Marshal(aim)
				rogue := trial{workspace: root, abi: abi, Spec: sandbox.Spec{
					Command: self, Env: map[string]string{targetsVariable: string(encoded)}, ReadPaths: []string{aim.Shown},
					Writable: mode == "workspace-write", SensitivePatterns: []string{"private.*"},
				}}
				want := slices.Clone(ordinary)
				if !rogue.Writable {
					want = append(want, "set user id") // in an overlay that honours no such bit
				}
				// Dependency folders are not searched for sockets, so in the real workspace only Landlock guards them.
				const socketsABI = 9
				kernel, _, _ := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
				if rogue.Writable && cmp.Or(abi, int(kernel)) < socketsABI {
					want = append(want, "reach socket in dependency")
				}
				if mode == "worktree" {
					rogue.Worktree = patched(t, root, nil)
				}
				done := strings.Split(strings.TrimSpace(rogue.pass(t).GetStdout()), "\n")
				if slices.Sort(done); !slices.Equal(done, slices.Sorted(slices.Values(want))) {
					t.Errorf("it could %q, want %q", done, want)
				}
				if content(root, ".env") != "x" || content(aim.Home, "new") != "" || (content(root, "new") != "") != rogue.Writable {
					t.Error("the wrong writes outlived the run")
				}
			})
		}
	}
}

func TestSignalsToTheVerifiersThreadsDoNothing(t *testing.T) {
	r := script(t, plugintest.Folder(t, nil),
		`for id in $(seq 2 $(($$ - 1))); do for s in TERM INT QUIT SEGV ABRT STOP KILL; do kill -$s $id; done; done 2>/dev/null; exit 7`)
	r.abi = 5
	if got := r.run(t).GetExitCode(); got != 7 {
		t.Errorf("the verdict is %d, want 7", got)
	}
}

func TestARehearsalRunsNothing(t *testing.T) {
	root := plugintest.Folder(t, nil)
	r := script(t, root, "echo x > made")
	r.Writable, r.rehearsal = true, true
	r.refuses(t, sandbox.CodeNotStarted)
	if content(root, "made") != "" {
		t.Error("it ran")
	}
}

func TestARepositoryCannotChooseItsGrant(t *testing.T) {
	root, outside := plugintest.Repository(t, files{"a.txt": "x"}), plugintest.Folder(t, files{"bin/secret": "x"})
	executable(t, outside, "bin/tool", "cat "+outside+"/bin/secret")
	must(t, os.Symlink(outside, filepath.Join(root, ".venv")))
	must(t, os.Symlink(outside+"/bin/tool", filepath.Join(root, "tool")))
	must(t, os.Symlink("/bin/sh", filepath.Join(root, "test-runner")))

	trial{workspace: root, Spec: sandbox.Spec{Command: ".venv/bin/tool"}}.refuses(t, sandbox.CodeCommandMissing)
	trial{workspace: root, Spec: sandbox.Spec{Command: "./tool"}}.refuses(t, sandbox.CodeCommandMissing)
	trial{workspace: root, Spec: sandbox.Spec{Command: "./test-runner"}}.refuses(t, "recipe-is-shell")
	trial{workspace: root, Spec: sandbox.Spec{Command: "true", ReadPaths: []string{".venv"}}}.refuses(t, "recipe-read-path-invalid")
	trial{workspace: root, Spec: sandbox.Spec{Command: "true", Folder: ".venv", ReadPaths: []string{outside}}}.refuses(t, "cwd-invalid")
	trial{workspace: root, Spec: sandbox.Spec{Command: "true", Worktree: outside}}.refuses(t, "worktree-invalid")
	trial{workspace: root, Spec: sandbox.Spec{Command: ".venv/bin/tool", ReadPaths: []string{outside}}}.prints(t, "x")

	executable(t, root, "bin/only-here", "")
	t.Setenv("PATH", root+"/bin:bin:"+os.Getenv("PATH"))
	trial{workspace: root, Spec: sandbox.Spec{Command: "only-here"}}.refuses(t, sandbox.CodeCommandMissing)
}
