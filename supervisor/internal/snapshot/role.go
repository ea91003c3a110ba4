package snapshot

import (
	"path"
	"slices"
	"strings"
)

// A Role is what a file is for, as far as common conventions tell.
type Role string

// The roles.
const (
	RoleSource    Role = "source"
	RoleTest      Role = "test"
	RoleFixture   Role = "fixture"
	RoleExample   Role = "example"
	RoleGenerated Role = "generated"
	RoleDocs      Role = "docs"
	RoleConfig    Role = "config"
	RoleTooling   Role = "tooling"
)

const generatedMarkBytes = 1024

func setOf(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

func rolesOf(words map[Role]string) map[string]Role {
	roles := map[string]Role{}
	for role, names := range words {
		for name := range strings.FieldsSeq(names) {
			roles[name] = role
		}
	}
	return roles
}

var (
	// anywhereFolders mean the same at any depth.
	anywhereFolders = rolesOf(map[Role]string{
		RoleFixture:   "testdata test-data test_data fixtures __fixtures__ __testfixtures__ __snapshots__ __mocks__ testfixtures test-fixtures golden",
		RoleTest:      "test tests __tests__ __test__ __tests_dts__ e2e testscripts testutil testutils test-utils test-support testsuite",
		RoleTooling:   "benchmarks __benchmarks__",
		RoleGenerated: "generated __generated__ third_party third-party vendored vendor",
	})
	// outerFolders are ordinary words once inside a source folder: src/tools, com/example.
	outerFolders = rolesOf(map[Role]string{
		RoleFixture: "fixture snapshots",
		RoleTest:    "spec specs",
		RoleExample: "example examples _example _examples sample samples demo demos playground playgrounds starters",
		RoleDocs:    "doc docs documentation website",
		RoleTooling: "scripts bench benches benchmark fuzz codemod codemods",
	})
	rootToolFolders = setOf("script tools tooling hack ci build devtools codegen")
	sourceFolders   = setOf("src lib internal pkg")

	otherCodeExtensions = setOf(".c .h .cc .cpp .cxx .hpp .cs .fs .kt .kts .scala .groovy .swift .m .mm .rb .php .pl .lua .dart " +
		".ex .exs .erl .hs .ml .clj .zig .nim .jl .r .vue .svelte .astro .sh .bash .zsh .ps1")
	docsExtensions   = setOf(".md .mdx .markdown .rst .adoc .txt .1")
	docsNames        = setOf("readme license licence copying unlicense notice authors changelog changes contributors")
	configExtensions = setOf(".json .jsonc .json5 .yaml .yml .toml .ini .cfg .conf .properties .xml .mod .work .gradle")
	configNames      = setOf("setup.py build.gradle.kts settings.gradle.kts requirements.txt cmakelists.txt")
	toolingNames     = setOf("makefile dockerfile justfile rakefile magefile.go noxfile.py gulpfile.js gruntfile.js gradlew mvnw")
	testSupportStems = setOf("conftest testutil testutils test_util test_utils test-utils test_helpers test-helpers testhelpers")
	lockNames        = setOf("package-lock.json npm-shrinkwrap.json pnpm-lock.yaml go.sum go.work.sum")

	generatedEndings = []string{".lock", ".min.js", ".min.css", ".min.mjs", ".bundle.js", ".js.map", ".css.map", ".pb.go", "_pb2.py", "_pb2_grpc.py"}
	testStemEndings  = []string{"_test", "_tests", "_spec", ".test", ".spec", ".e2e", ".test-d", ".spec-d", ".cy"}
)

// RoleOf judges by the path, and by a few marks in the text.
func RoleOf(filePath, text string) Role {
	folders, name := path.Split(filePath)
	folderRole := roleOfFolders(strings.ToLower(folders))
	switch {
	case folderRole == RoleFixture && !strings.HasSuffix(name, "_test.go"):
		return RoleFixture
	case NamedAsTest(name), isGoTestSupport(filePath, text):
		return RoleTest
	case isGenerated(name, text):
		return RoleGenerated
	case folderRole != RoleSource:
		return folderRole
	case strings.HasPrefix(folders, "testing/") && !strings.HasSuffix(name, ".go"): // in Go it is a package to import
		return RoleTest
	}
	return roleOfName(strings.ToLower(name))
}

// roleOfFolders lets the outermost telling folder decide, except that fixtures are fixtures anywhere.
func roleOfFolders(folders string) Role {
	role, depth, inSource := RoleSource, 0, false
	for folder := range strings.SplitSeq(folders, "/") {
		found := anywhereFolders[folder]
		switch {
		case found != "":
		case strings.HasPrefix(folder, ".") || depth == 0 && rootToolFolders[folder]:
			found = RoleTooling
		case inSource:
		case hasAnySuffix(folder, []string{"-tests", "_tests", "-e2e"}) || strings.HasPrefix(folder, "tests-"),
			depth == 0 && (folder == "integration" || strings.HasSuffix(folder, "-test")):
			found = RoleTest
		case strings.HasPrefix(folder, "perf-") || hasAnySuffix(folder, []string{"-benchmarks", "-bench", "-codemod", "-codemods"}):
			found = RoleTooling
		case strings.HasPrefix(folder, "template-"):
			found = RoleExample
		default:
			found = outerFolders[folder]
		}
		if found == RoleFixture {
			return found
		}
		if role == RoleSource && found != "" {
			role = found
		}
		depth, inSource = depth+1, inSource || sourceFolders[folder]
	}
	return role
}

// NamedAsTest reports whether a test runner would pick up a file of this base name.
func NamedAsTest(name string) bool {
	extension := path.Ext(name)
	stem := strings.TrimSuffix(name, extension)
	switch {
	case docsExtensions[extension] || configExtensions[extension]:
		return false
	case extension == ".go":
		return strings.HasSuffix(stem, "_test")
	case extension == ".py" && (strings.HasPrefix(stem, "test_") || stem == "tests"), name == "tests.rs":
		return true
	case extension == ".java" || extension == ".kt" || extension == ".cs":
		return hasAnySuffix(stem, []string{"Test", "Tests"})
	}
	return hasAnySuffix(stem, testStemEndings)
}

// isGoTestSupport finds helpers that several packages' tests share, which cannot end in _test.go.
func isGoTestSupport(filePath, text string) bool {
	return strings.HasSuffix(filePath, ".go") && strings.Contains(filePath, "test") && strings.Contains(text, "\t\"testing\"\n")
}

func hasAnySuffix(text string, suffixes []string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(text, suffix) })
}

func isGenerated(name, text string) bool {
	if lockNames[name] || hasAnySuffix(name, generatedEndings) || strings.Contains(name, ".generated.") || strings.Contains(name, ".gen.") {
		return true
	}
	top := text[:min(len(text), generatedMarkBytes)]
	if strings.HasSuffix(name, ".js") && isBundle(top) {
		return true
	}
	if !strings.Contains(top, "enerated") && !strings.Contains(top, "ENERATED") {
		return false
	}
	// Only a leading comment counts: a generator's own source quotes the mark too.
	for line := range strings.Lines(strings.ToLower(top)) {
		line = strings.TrimSpace(line)
		if line != "" && !strings.ContainsAny(line[:1], "/#*<-;") {
			return false
		}
		if strings.Contains(line, "@generated") || strings.Contains(line, "generated") &&
			(strings.Contains(line, "do not") || strings.Contains(line, "file is auto") || strings.Contains(line, "file was auto")) {
			return true
		}
	}
	return false
}

// isBundle knows a minified script, and the loaders that Browserify and webpack put first.
func isBundle(top string) bool {
	return len(top) == generatedMarkBytes && !strings.Contains(top, "\n") ||
		strings.Contains(top, ":[function(require,module,exports){") || strings.Contains(top, "// webpackBootstrap")
}

func roleOfName(name string) Role {
	extension := path.Ext(name)
	switch {
	case testSupportStems[strings.TrimSuffix(name, extension)]:
		return RoleTest
	case toolingNames[name] || extension == ".mk":
		return RoleTooling
	case configNames[name] || configExtensions[extension] || name[0] == '.' || strings.Contains(name, ".config."):
		return RoleConfig
	case docsExtensions[extension] || extension == "" && docsNames[strings.Split(name, "-")[0]]:
		return RoleDocs
	case strings.Contains(name, ".stories."):
		return RoleExample
	case strings.Contains(name, ".bench."):
		return RoleTooling
	}
	return RoleSource
}
