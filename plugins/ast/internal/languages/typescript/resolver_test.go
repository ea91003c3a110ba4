package typescript_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"repoatlas/plugins/ast/internal/languages/typescript"
	lt "repoatlas/plugins/ast/internal/languagetest"
)

// expectImports has the file import each specifier of want, among files and the empty others.
func expectImports(t *testing.T, from string, files lt.Files, others string, want ...string) *lt.Session {
	t.Helper()
	for _, line := range want {
		specifier, _, _ := strings.Cut(line, " -> ")
		files[from] += fmt.Sprintf("import %q\n", specifier)
	}
	for name := range strings.FieldsSeq(others) {
		files[name] = ""
	}
	s := lt.Analyze(t, typescript.Language, files)
	lt.Expect(t, s.Imports(from), want...)
	return s
}

func TestRelativeImportsInTheCompilersOrder(t *testing.T) {
	s := expectImports(t, "m.ts", lt.Files{"pkg/package.json": `{"main": "lib/entry"}`},
		`both.ts both.js typed.d.ts typed.js view.tsx esm.mts old.cjs file.js file/index.ts dir/index.jsx a.b.ts
		pkg/lib/entry.js pkg/index.js style.css theme.css theme.css.ts data.json App.vue two.json two.mjs index.ts`,
		"./both -> both.ts", "./both.js -> both.ts", "./typed.js -> typed.d.ts", "./view.js -> view.tsx", "./esm.mjs -> esm.mts",
		"./old.cjs -> old.cjs", "./file -> file.js", "./file/ -> file/index.ts", "./dir -> dir/index.jsx", "./a.b -> a.b.ts",
		"./pkg -> pkg/lib/entry.js", ". -> index.ts", "./style.css?inline -> style.css", "raw-loader!./style.css -> style.css",
		"./theme.css -> theme.css.ts", "./data -> data.json", "./App.vue -> App.vue", "/both.ts -> both.ts",
		"./two -> unresolved", "./gone -> unresolved", "../out -> unresolved",
		"node:fs -> standard fs", "fs/promises -> standard fs/promises", "@s/p/x -> external @s/p", "@/x -> unresolved",
		"https://user@cdn.test/x.js -> external cdn.test")
	lt.Expect(t, s.Imports("typed.d.ts"), "-> reference typed.js")
	links := s.Links["m.ts"].Imports
	lt.Expect(t, []string{links[18].Reason, links[19].Reason}, "ambiguous: could be any of two.json, two.mjs", "not among the listed files; tried gone")
}

func TestConfigurations(t *testing.T) {
	expectImports(t, "app/src/m.ts", lt.Files{
		"config/base.json":  "\ufeff{ // shared\n" + `"compilerOptions": {"paths": {"@/*": ["../none/*", "../lib/*"], "@/deep/*": ["../deep/*"], "js": ["../both.js"], "~/*": ["${configDir}/src/*"],},},} // end`,
		"app/tsconfig.json": `{"extends": ["@tsconfig/strictest", "../config/base"], "compilerOptions": {"rootDirs": ["src", "generated"]}}`,
	}, "lib/a.ts lib/deep/a.ts deep/a.ts both.js both.ts app/src/b.ts app/generated/g.ts lib/logo.svg",
		"@/a -> lib/a.ts", "@/deep/a -> deep/a.ts", "js -> both.js", "~/b -> app/src/b.ts", "./g -> app/generated/g.ts",
		"@/logo.svg?url -> lib/logo.svg", "@/gone -> unresolved")
	expectImports(t, "src/m.js", lt.Files{"jsconfig.json": `{"compilerOptions": {"baseUrl": "src"}}`}, "src/util/index.js src/config.json",
		"util -> src/util/index.js", "config -> external config")
	expectImports(t, "src/m.ts", lt.Files{
		"tsconfig.json":      `{"files": [], "references": [{"path": "./tsconfig.app.json"}, {"path": "./tsconfig.node.json"}]}`,
		"tsconfig.app.json":  `{"include": ["src/**/*.ts"], "compilerOptions": {"paths": {"@/*": ["./src/*"]}}}`,
		"tsconfig.node.json": `{"include": ["scripts"], "compilerOptions": {"paths": {"@/*": ["./scripts/*"]}}}`,
	}, "src/a.ts scripts/a.ts", "@/a -> src/a.ts")
}

func TestBadConfigurationsAreReported(t *testing.T) {
	s := expectImports(t, "m.ts", lt.Files{
		"tsconfig.json": `{"extends": "./b.json"}`, "b.json": `{"extends": "./tsconfig.json", "compilerOptions": {"baseUrl": "lib"}}`,
		"package.json": `{"name": oops}`,
	}, "lib/a.ts", "a -> lib/a.ts")
	lt.Expect(t, s.Problems, "package.json: it is not valid JSON: line 1, column 10",
		"b.json: what it extends goes round in a circle, or too deep, at tsconfig.json")
}

func TestEndlessNestingIsAProblem(t *testing.T) {
	s := expectImports(t, "m.ts", lt.Files{"package.json": strings.Repeat("[", 200_000)}, "a.ts", "./a -> a.ts")
	lt.Expect(t, s.Problems, "package.json: it has too many objects and arrays")
}

func TestAHugeWorkspaceFileIsStillRead(t *testing.T) {
	var text strings.Builder
	for i := range 50_000 {
		text.WriteString("k" + strconv.Itoa(i) + ": 1\n")
	}
	s := expectImports(t, "m.ts", lt.Files{
		"pnpm-workspace.yaml": text.String() + "packages: [p]", "package.json": "{}", "p/package.json": `{"name": "p"}`,
		"q/pnpm-workspace.yaml": "packages: {a: b}",
	}, "p/index.ts", "p -> p/index.ts")
	lt.Expect(t, s.Problems, "q/pnpm-workspace.yaml: it is not valid YAML with a list of packages")
}

func TestOnlyTheFirstPlacesOfAnAliasAreTried(t *testing.T) {
	places := strings.Repeat(`"./none/*", `, 255) + `"./last/*", "./beyond/*"`
	s := expectImports(t, "m.ts", lt.Files{"tsconfig.json": `{"compilerOptions": {"paths": {"@/*": [` + places + `]}}}`},
		"last/a.ts beyond/b.ts", "@/a -> last/a.ts", "@/b -> unresolved")
	lt.Expect(t, s.Problems)
}

func TestWorkspaces(t *testing.T) {
	for name, root := range map[string]lt.Files{
		"npm":  {"package.json": `{"workspaces": ["p/*", "!p/out"]}`},
		"yarn": {"package.json": `{"workspaces": {"packages": ["p/{app,lib,built,old,twin1,twin2,config}"]}}`},
		"pnpm": {"pnpm-workspace.yaml": "packages:\n  - './p/**'\n  - '!**/out'\n"},
	} {
		t.Run(name, func(t *testing.T) {
			root["p/app/package.json"] = `{"name": "app", "imports": {"#a/*": {"node": "./n/*.js", "default": "./d/*.js"}, "#dep": "chalk"},
				"dependencies": {"alias": "workspace:@m/lib@*", "near": "link:../../near", "old": "^1.0.0", "absent": "workspace:*"}}`
			root["p/app/tsconfig.json"] = `{"extends": "config/base.json"}`
			root["p/config/package.json"], root["p/config/base.json"] = `{"name": "config"}`, `{"compilerOptions": {"paths": {"$c": ["./c.ts"]}}}`
			root["p/lib/package.json"] = `{"name": "@m/lib", "exports": {".": {"types": "./o/index.d.ts", "import": "./o/index.js"}, "./x/*": "./code/x/*.ts", "./x/no": null}}`
			root["p/lib/tsconfig.build.json"] = `{"compilerOptions": {"rootDir": "code", "outDir": "o"}}`
			root["p/built/package.json"], root["p/old/package.json"] = `{"name": "built", "main": "dist/cjs/main.cjs"}`, `{"name": "old", "version": "2.0.0"}`
			root["p/out/package.json"], root["p/twin1/package.json"], root["p/twin2/package.json"] = `{"name": "out"}`, `{"name": "twin"}`, `{"name": "twin"}`
			expectImports(t, "p/app/m.ts", root,
				"p/lib/code/index.ts p/lib/code/x/y.ts p/lib/code/x/no.ts p/built/src/main.ts p/app/d/b.ts p/app/n/b.ts near/index.js p/old/index.js p/out/index.js p/config/c.ts",
				"@m/lib -> p/lib/code/index.ts", "@m/lib/x/y -> p/lib/code/x/y.ts", "@m/lib/x/no -> unresolved", "alias -> p/lib/code/index.ts",
				"built -> p/built/src/main.ts", "../built/dist/main.js -> p/built/src/main.ts", "near -> near/index.js", "#a/b -> p/app/d/b.ts",
				"#dep -> external chalk", "old -> external old", "out -> external out", "twin -> unresolved", "absent -> unresolved", "$c -> p/config/c.ts")
		})
	}
}

func TestALinkToAnUnbuiltFolderLeadsToItsSource(t *testing.T) {
	for _, version := range []string{"link:../orm/dist", "workspace:../orm/dist", "workspace:./orm/dist"} {
		expectImports(t, "kit/m.ts", lt.Files{
			"kit/package.json": `{"dependencies": {"orm": "` + version + `", "other": "file:../orm/other"}}`,
			"orm/package.json": `{"name": "orm", "main": "./index.cjs"}`,
		}, "orm/src/index.ts orm/src/pg/index.ts", "orm -> orm/src/index.ts", "orm/pg -> orm/src/pg/index.ts", "other -> external other")
	}
}

func TestAMemberInASkippedFolderIsExplained(t *testing.T) {
	s := expectImports(t, "m.ts", lt.Files{"package.json": `{"workspaces": ["vendor/*"], "dependencies": {"v": "workspace:*"}}`}, "", "v -> unresolved")
	lt.Expect(t, []string{s.Links["m.ts"].Imports[0].Reason},
		"no listed package.json declares the workspace package v; the members at vendor/* were not analysed")
}

func FuzzManifests(f *testing.F) {
	for _, seed := range [][2]string{
		{`{"name": "a", "workspaces": ["**/**/**/{", "["], "exports": {"./*": ["../*", null]}, "imports": {"#*": "#*"}, "main": "."}`, "#a"},
		{`{"name": "a", "main": "./", "module": ".", "exports": "./"}`, "a"},
		{`{"extends": ["./tsconfig", "a"], "references": [{"path": "."}], "compilerOptions": {"baseUrl": "/", "paths": {"*": ["**"]}, "outDir": ""}}`, "a/#!?"},
		{`{"dependencies": {"a": "link:.", "": "."}, "compilerOptions": {"rootDirs": [".", ".."], "moduleSuffixes": [1]}}`, "a/"},
		{"packages: &a [*a]", "@"},
		{"[[[[", "./dist/"},
	} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, manifest, specifier string) {
		lt.Analyze(t, typescript.Language, lt.Files{
			"package.json": manifest, "a/package.json": manifest, "tsconfig.json": manifest, "pnpm-workspace.yaml": manifest,
			"a/m.ts": "import '" + specifier + "'", "m.ts": "require('" + specifier + "'); import './a'",
		}).ExpectSound()
	})
}
