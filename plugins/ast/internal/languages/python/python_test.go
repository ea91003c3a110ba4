package python_test

import (
	"fmt"
	"strings"
	"testing"

	"repoatlas/plugins/ast/internal/languages/python"
	lt "repoatlas/plugins/ast/internal/languagetest"
)

// analyze adds the empty others to files.
func analyze(t *testing.T, files lt.Files, others string) *lt.Session {
	t.Helper()
	for name := range strings.FieldsSeq(others) {
		files[name] = ""
	}
	return lt.Analyze(t, python.Language, files)
}

func TestImportsInOneProject(t *testing.T) {
	s := analyze(t, lt.Files{
		"src/p/ns/c.py": "import json, p.sub.leaf as leaf, docker\nfrom .. import b, name\nfrom ..sub import *\nfrom . import d\nfrom .gone import x\nfrom ..... import y\n" +
			"class A:\n  def f(self):\n    try:\n      from p.ns import d\n    finally:\n      import_module('p.b')\n",
		"tests/test_a.py": "from p.b import f\nimport helper\nimport p.gone",
	}, "pyproject.toml src/p/__init__.py src/p/b.py src/p/json.py src/p/ns/d.py src/p/ns/json.py src/p/sub/__init__.py src/p/sub/leaf.py tests/helper.py docker/Dockerfile")
	lt.Expect(t, s.Imports("src/p/ns/c.py"), "json -> standard json", "p.sub.leaf -> src/p/sub/leaf.py", "docker -> external docker",
		".. -> src/p/b.py", ".. -> src/p/__init__.py", "..sub -> src/p/sub/__init__.py", ". -> src/p/ns/d.py", ".gone -> unresolved",
		"..... -> unresolved", "p.ns -> src/p/ns/d.py", "p.b -> reference src/p/b.py")
	lt.Expect(t, s.Imports("tests/test_a.py"), "p.b -> src/p/b.py", "helper -> tests/helper.py", "p.gone -> unresolved")
}

func TestSeveralSourceRoots(t *testing.T) {
	s := analyze(t, lt.Files{
		"libs/tool/pyproject.toml": "[tool.setuptools.package-dir]\n'' = 'code'",
		"services/a/app/main.py":   "import app.db, acme.one, acme.two, single, requests",
		"scripts/run.py":           "import app.db",
	}, `services/a/app/__init__.py services/a/app/db.py services/b/app/__init__.py services/b/app/db.py libs/tool/code/single.py
		libs/one/setup.py libs/one/src/acme/one.py libs/two/setup.py libs/two/acme/two/__init__.py tests/fixtures/requests/__init__.py`)
	lt.Expect(t, s.Imports("services/a/app/main.py"), "app.db -> services/a/app/db.py", "acme.one -> libs/one/src/acme/one.py",
		"acme.two -> libs/two/acme/two/__init__.py", "single -> libs/tool/code/single.py", "requests -> external requests")
	lt.Expect(t, []string{s.Links["scripts/run.py"].Imports[0].Reason}, "ambiguous: could be any of services/a/app/db.py, services/b/app/db.py")
}

func TestFoldersOfANamespaceAreNoRoots(t *testing.T) {
	s := analyze(t, lt.Files{
		"out/pyproject.toml":               "[project]\nname = 'acme-export-grpc'",
		"out/src/acme/export/grpc/send.py": "import grpc\nfrom acme.kit import fake",
	}, "out/src/acme/export/grpc/__init__.py tests/acme-kit/setup.py tests/acme-kit/acme/kit/fake.py")
	lt.Expect(t, s.Imports("out/src/acme/export/grpc/send.py"), "grpc -> external grpc", "acme.kit -> tests/acme-kit/acme/kit/fake.py")
}

func TestDeclarations(t *testing.T) {
	s := analyze(t, lt.Files{"m.py": `LIMIT = 1
_cache: dict = {}
@overload
def f(a: int): ...
def f(a):
    def inner(): pass
class C:
    size = 1
    async def run(self): pass
    def _hide(self): pass
if TYPE_CHECKING:
    import a
if __name__ == "__main__":
    LIMIT = 2
`}, "")
	lt.Expect(t, s.Declarations("m.py"), "export constant LIMIT", "variable _cache", "export function f", "local function inner",
		"export class C", "export method C.run", "method C._hide")
	lt.Expect(t, []string{fmt.Sprint(s.Parsed["m.py"].MainLine, s.Parsed["m.py"].Imports[0].TypeOnly)}, "13 true")
}

func TestCallsAreBound(t *testing.T) {
	s := analyze(t, lt.Files{
		"p/__init__.py": "from .f import f\nfrom .jobs import *\nfrom . import jobs",
		"p/f.py":        "def f(): pass",
		"p/jobs.py":     "class Job:\n  def run(self): pass\ndef make() -> 'Job': pass",
		"m.py": `import p.jobs, os
from p import f, Job, jobs as j
class Mine(Job):
    def __init__(self, other: Optional[Job]):
        self.other = other
    def f(self):
        f(); self.run(); super().run(); self.other.run()
def g(f, jobs: list[Job], thing):
    f(); p.jobs.make().run(); j.make()
    [job.run() for job in jobs]
    with Job() as job: job.run()
    thing.run(); os.run()
@f
def h():
    Job(); Job = 1`,
	}, "")
	lt.Expect(t, s.Calls("m.py"), "7 p/f.py#f", "7 p/jobs.py#Job.run", "7 p/jobs.py#Job.run", "7 p/jobs.py#Job.run",
		"9 p/jobs.py#make", "9 p/jobs.py#Job.run", "9 p/jobs.py#make", "10 p/jobs.py#Job.run", "11 p/jobs.py#Job", "11 p/jobs.py#Job.run",
		"12 ?run", "13 p/f.py#f")
}

func TestBrokenFileKeepsTheRest(t *testing.T) {
	s := analyze(t, lt.Files{"m.py": "import os\ndef broken(a, [[:\n    x = (\nimport sys\ndef sound(): pass\n"}, "")
	lt.Expect(t, s.Imports("m.py"), "os -> standard os", "sys -> standard sys")
	lt.Expect(t, s.Declarations("m.py"), "export function broken", "export function sound")
}

func TestAnEndlessManifestIsAProblem(t *testing.T) {
	for _, text := range []string{"a = " + strings.Repeat("[", 200_000), strings.Repeat("a.", 200_000) + "a = 1", strings.Repeat("a = 1\n", 20_000)} {
		s := analyze(t, lt.Files{"pyproject.toml": text}, "m.py")
		lt.Expect(t, s.Problems, "pyproject.toml: it has too many keys, tables and arrays")
	}
	lt.Expect(t, analyze(t, lt.Files{"pyproject.toml": "a = ["}, "m.py").Problems, "pyproject.toml: it is not valid TOML")
}

func TestABaseInheritedAlongManyPathsIsSearchedOnce(t *testing.T) {
	classes := "class C0: pass\n"
	for i := range 12 {
		classes += fmt.Sprintf("class L%[1]d(C%[1]d): pass\nclass R%[1]d(C%[1]d): pass\nclass C%[2]d(L%[1]d, R%[1]d): pass\n", i, i+1)
	}
	s := lt.Analyze(t, python.Language, lt.Files{
		"lib.py":  classes + "class Runs:\n  def run(self): pass\nclass Job(C12, Runs): pass",
		"user.py": "from lib import Job\nJob().run()",
	})
	lt.Expect(t, s.Calls("user.py"), "2 lib.py#Job", "2 lib.py#Runs.run")
}

func FuzzManifests(f *testing.F) {
	for _, seed := range []string{"[tool.poetry]\npackages = [{from = '../..'}, 1]", "package_dir =\n  =/", "[tool]\npytest = [[[]]]", "a = [[[["} {
		f.Add(seed, "..a")
	}
	f.Fuzz(func(t *testing.T, manifest, module string) {
		analyze(t, lt.Files{"pyproject.toml": manifest, "a/setup.cfg": manifest, "a/m.py": "from " + module + " import b"}, "a/b.py").ExpectSound()
	})
}
