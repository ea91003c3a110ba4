package survey

import "strings"

var scenarios = []scenario{
	{"a library that is not built", files{
		"package.json": `{
			"name": "@acme/kit", "description": "Parts for building small servers",
			"exports": {
				".": {"types": "./dist/types/index.d.ts", "import": "./dist/esm/index.js"},
				"./cors": "./dist/cjs/middleware/cors/index.cjs",
				"./gone": "./dist/gone/index.js", "./x/*": "./src/*.ts", "./package.json": "./package.json"},
			"scripts": {"build": "tsup", "test": "vitest"}, "engines": {"node": ">=20"},
			"devDependencies": {"vitest": "1", "react": "1", "tsup": "1"}}`,
		"bun.lock": "", "src/index.ts": "", "src/middleware/cors/index.ts": "", "vitest.config.ts": "", "eslint.config.js": "",
		"examples/app/package.json": `{"dependencies": {"express": "1"}, "bin": "a.js"}`, "examples/app/a.js": "",
	}, map[string]string{
		"name": "@acme/kit", "summary": "Parts for building small servers @package.json:2",
		"entries":  "library src/index.ts @package.json:4; subpath src/middleware/cors/index.ts @package.json:5",
		"stack":    "TypeScript; Bun; tsup; Vitest",
		"commands": ".: bun run build; .: bun run test", "runtime": "Node.js >=20 @package.json:7", "test": "@vitest.config.ts:0",
	}},
	{"a pnpm workspace with a launcher, a template and a site", files{
		"README.md":    "# Acme ⚡\n\nAcme is a tool that bundles things.\n",
		"package.json": `{"name": "acme-monorepo", "private": true}`, "pnpm-workspace.yaml": "packages:\n  - packages/*\n  - site\n  - '!packages/old'\n",
		"packages/acme/package.json": `{"name": "acme", "bin": {"acme": "bin/acme.js"}}`,
		"packages/acme/bin/acme.js":  "require('../package.json')\nimport('../dist/node/cli.js')", "packages/acme/src/node/cli.ts": "",
		"packages/acme/starter/package.json": `{"dependencies": {"vue": "1"}, "main": "a.js"}`, "packages/acme/starter/a.js": "",
		"packages/old/package.json": `{"name": "old"}`,
		"site/package.json":         `{"devDependencies": {"vitepress": "1"}, "dependencies": {"vue": "1"}}`,
	}, map[string]string{
		"name":     "Acme",
		"packages": ". acme-monorepo; site site member aside; packages/acme acme member; packages/old old; packages/acme/starter starter aside",
		"entries":  "program packages/acme/src/node/cli.ts @packages/acme/package.json:1; program packages/acme/bin/acme.js @packages/acme/package.json:1",
		"stack":    "JavaScript; TypeScript; pnpm",
	}},
	{"applications in a Yarn workspace", files{
		"package.json":           `{"workspaces": {"packages": ["apps/*"]}, "packageManager": "yarn@4", "scripts": {"test": "echo \"Error: no test specified\""}}`,
		"apps/api/package.json":  `{"scripts": {"start": "node -r dotenv/config out/main.js"}, "dependencies": {"express": "1"}}`,
		"apps/api/tsconfig.json": "{ // comment\n\"compilerOptions\": {\"outDir\": \"./out\", \"rootDir\": \"server\",}}", "apps/api/server/main.ts": "",
		"apps/spa/package.json": "{}", "apps/spa/index.html": "\n<script type=\"module\" src=\"/src/main.tsx\"></script>", "apps/spa/src/main.tsx": "",
		"apps/web/package.json": `{"dependencies": {"next": "1"}}`, "apps/web/src/app/layout.tsx": "",
	}, map[string]string{
		"entries": "application apps/api/server/main.ts @apps/api/package.json:1; application apps/spa/src/main.tsx @apps/spa/index.html:2; " +
			"application apps/web/src/app/layout.tsx @apps/web/package.json:1",
		"commands": "apps/api: yarn run start",
	}},
	{"bundles, stubs and a playground", files{
		"a/package.json": `{"main": "index.js"}`, "a/index.js": "module.exports = require('./dist/a.cjs.prod.js')", "a/src/index.ts": "",
		"b/package.json": `{"module": "dist/b.esm-bundler.js"}`, "b/src/index.ts": "",
		"c/package.json": `{"main": "index.js"}`, "c/index.js": "require('./src/c')", "c/src/index.js": "",
		"a-playground/package.json": `{"private": true, "main": "m.js"}`, "a-playground/m.js": "",
	}, map[string]string{
		"entries": "library a/src/index.ts @a/package.json:1; library b/src/index.ts @b/package.json:1; library c/index.js @c/package.json:1",
	}},
	{"a command that lives among the scripts", files{"package.json": `{"name": "x", "bin": "scripts/x.js"}`, "scripts/x.js": ""},
		map[string]string{"entries": "program scripts/x.js @package.json:1"}},
	{"applications that try a library out, and a title below a banner", files{
		"README.md":                      "### Sponsor us\n\n# Acme Query\n\nA library that fetches and caches things.\n",
		"package.json":                   `{"name": "root", "workspaces": ["integrations/*"]}`,
		"integrations/next/package.json": `{"private": true, "dependencies": {"next": "1"}}`, "integrations/next/app/layout.tsx": "",
		"integrations/slack/package.json": `{"private": true, "main": "a.ts"}`, "integrations/slack/a.ts": "",
	}, map[string]string{
		"name": "Acme Query", "summary": "A library that fetches and caches things. @README.md:5", "stack": "TypeScript",
		"entries": "library integrations/slack/a.ts @integrations/slack/package.json:1",
	}},
	{"a notice above the introduction", files{
		"README.md": "# kv\n\n**Note**: the main branch may be broken.\n\nkv is a reliable store for small values, with a focus on being:\n\n* fast\n",
	}, map[string]string{"summary": "kv is a reliable store for small values. @README.md:5"}},
	{"a bundler's named inputs", files{
		"package.json": `{"name": "t", "bin": "t.mjs", "exports": {"import": "./dist/index.js", "require": "./index.cjs"}}`,
		"t.mjs":        "import './dist/cli.js'", "index.cjs": "", "src/public/index.ts": "", "src/node/cli.ts": "",
		"rollup.config.js": "const entries = {\n 'index': 'src/public/index.ts',\n cli: './src/node/cli.ts' }",
	}, map[string]string{"entries": "program src/node/cli.ts @package.json:1; program t.mjs @package.json:1; library src/public/index.ts @package.json:1"}},
	{"a bundled command", files{
		"package.json":     `{"name": "@acme/monorepo", "workspaces": ["kit"]}`,
		"kit/package.json": `{"bin": {"kit": "./bundle.cjs"}}`, "kit/src/cli/index.ts": "",
	}, map[string]string{"name": "acme", "entries": "program kit/src/cli/index.ts @kit/package.json:1"}},
	{"Deno", files{"deno.json": `{"name": "@a/b", "exports": "./mod.ts", "tasks": {"test": "deno test"}}`, "mod.ts": ""},
		map[string]string{"entries": "library mod.ts @deno.json:1", "commands": ".: deno task test"}},
	{"Go with a Makefile", files{
		"go.work": "go 1.22\nuse (\n\t.\n\t./api\n)\n", "main.go": "", "api/go.mod": "module x.test/shop/api\n", "api/api.go": "",
		"go.mod":      "module x.test/shop/v2\n\ngo 1.22\n\nrequire (\n\tgithub.com/go-chi/chi/v5 v5.0.0\n\tgoogle.golang.org/grpc v1.0.0 // indirect\n)\n",
		"pins/go.mod": "module pins\nrequire github.com/spf13/cobra v1.0.0\n", "Makefile": "test := x\n.PHONY: lint\nall build: deps\n# test:\ncheck:\n",
	}, map[string]string{
		"name": "shop", "packages": ". x.test/shop; api x.test/shop/api member; pins pins aside", "stack": "Go; chi; Go modules; Make",
		"commands": ".: make build; .: make check; .: go build ./...; .: go test ./...; api: go build ./...; api: go test ./...",
	}},
	{"pyproject", files{
		"pyproject.toml": "[project]\nname = 'My-Tool'\nrequires-python = '>=3.11'\ndependencies = [\n 'click>=8',\n]\n" +
			"[project.optional-dependencies]\nweb = ['Django']\n[project.scripts]\ntool = 'my_tool.cli:main'\n[tool.pytest.ini_options]\nx = 1\n",
		"uv.lock": "", "src/my_tool/__init__.py": "", "src/my_tool/__main__.py": "", "src/my_tool/cli.py": "", "tests/conftest.py": "",
	}, map[string]string{
		"entries": "program src/my_tool/cli.py @pyproject.toml:10; program src/my_tool/__main__.py @src/my_tool/__main__.py:0; " +
			"library src/my_tool/__init__.py @pyproject.toml:2",
		"stack": "Python; Click; uv; pytest", "commands": ".: uv run pytest", "test": "@tests/conftest.py:0; pytest @pyproject.toml:11",
	}},
	{"a namespace package", files{"pyproject.toml": "[project]\nname = 'acme-cloud-queue'\n", "src/acme/cloud/queue/__init__.py": ""},
		map[string]string{"entries": "library src/acme/cloud/queue/__init__.py @pyproject.toml:2"}},
	{"setuptools", files{
		"setup.cfg": "[options.entry_points]\nconsole_scripts =\n    a = pkg.a:main\n",
		"setup.py":  "setup(\n# name='old'\nname='pkg',\ninstall_requires=['celery[redis]',\n'flask'],\nentry_points={'console_scripts': ['b = pkg.b:main']})",
		"pkg/a.py":  "", "pkg/b.py": "", "pkg/app.py": "import flask\napp = flask.Flask(__name__)\n",
	}, map[string]string{
		"name": "pkg", "stack": "Python; Celery; Flask",
		"entries": "program pkg/a.py @setup.cfg:3; program pkg/b.py @setup.py:6; application pkg/app.py @pkg/app.py:2",
	}},
	{"Django", files{
		"requirements.txt": "Django==5\n", "manage.py": `os.environ.setdefault("DJANGO_SETTINGS_MODULE", "site.settings")`,
		"site/settings.py": "\nROOT_URLCONF = 'site.urls'\n", "site/urls.py": "", "site/wsgi.py": "", "Procfile": "web: gunicorn -b :80 site.wsgi:application\n",
	}, map[string]string{
		"entries":  "program manage.py @manage.py:1; application site/urls.py @site/settings.py:2; application site/wsgi.py @Procfile:1",
		"commands": ".: python manage.py test; .: python manage.py runserver",
	}},
	{"a Cargo workspace", files{
		"Cargo.toml": "[package]\nname = 'finder'\n[[bin]]\nname = 'fd'\npath = 'core/main.rs'\n[workspace]\nmembers = ['crates/*']\n" +
			"[dependencies]\nclap = { version = '4' }\n[dev-dependencies.tokio]\nversion = '1'\n",
		"core/main.rs": "", "src/bin/extra.rs": "", "crates/walk/Cargo.toml": "package.name = 'walk'", "crates/walk/src/lib.rs": "",
		"harness/Cargo.toml": "[package]\nname = 'h'\n[package.metadata]\ncargo-fuzz = true\n", "harness/src/main.rs": "",
	}, map[string]string{
		"entries": "program core/main.rs @Cargo.toml:5; program src/bin/extra.rs @Cargo.toml:2; library crates/walk/src/lib.rs @crates/walk/Cargo.toml:1",
		"stack":   "Rust; clap; Cargo", "commands": ".: cargo build --workspace; .: cargo test --workspace",
	}},
	{"Maven modules", files{
		"pom.xml": `<?xml version="1.0" encoding="ISO-8859-1"?><project><artifactId>parent</artifactId><modules><module>app</module></modules></project>`, "mvnw": "",
		"app/pom.xml": "<project><artifactId>app</artifactId><properties><main>a.b.Cli</main></properties>\n<build><mainClass>${main}</mainClass></build>" +
			"<dependencies><dependency><groupId>org.junit.jupiter</groupId><scope>test</scope></dependency></dependencies></project>",
		"app/src/main/java/a/b/Cli.java": "",
	}, map[string]string{
		"packages": ". parent; app app member", "entries": "program app/src/main/java/a/b/Cli.java @app/pom.xml:2",
		"stack": "Java; Maven; JUnit", "commands": ".: ./mvnw package; .: ./mvnw test",
	}},
	{"Gradle projects", files{
		"settings.gradle.kts":  "rootProject.name = \"shop\"\ninclude(\":cli\",\n \"web\")\n",
		"cli/build.gradle.kts": "application {\n mainClass.set(\"a.Main\")\n}", "cli/src/main/java/a/Main.java": "",
		"web/build.gradle": "plugins { id 'org.springframework.boot' }", "web/src/main/java/a/ShopApplication.java": "\n@SpringBootApplication\nclass A {}",
	}, map[string]string{
		"packages": ". shop; cli cli member; web web member", "commands": ".: gradle build; .: gradle test", "stack": "Java; Spring Boot; Gradle",
		"entries": "program cli/src/main/java/a/Main.java @cli/build.gradle.kts:2; " +
			"application web/src/main/java/a/ShopApplication.java @web/src/main/java/a/ShopApplication.java:2",
	}},
	{"broken manifests", files{
		"a/package.json": "{\n\"name\": }", "b/Cargo.toml": "[package]\nname = \n", "c/pom.xml": "<project>\n</x>", "d/go.mod": "\nmodule (",
		"e/package.json": strings.Repeat("[", 30_000), "f/package.json": strings.Repeat("[", 100) + strings.Repeat("]", 100),
		"package.json": `{"name": "sound", "exports": 3, "bin": [null], "scripts": "x"}`, "pnpm-workspace.yaml": "a: b\n  c: d",
	}, map[string]string{
		"name": "sound",
		"problems": "not valid YAML @pnpm-workspace.yaml:2; not valid JSON @a/package.json:2; not valid TOML @b/Cargo.toml:2; not valid XML @c/pom.xml:2; " +
			"not a valid go.mod @d/go.mod:2; more than 20000 values, or nested deeper than 64 @e/package.json:0; " +
			"more than 20000 values, or nested deeper than 64 @f/package.json:0",
	}},
	{"notes alone", files{"README.md": "# Notes\n"}, map[string]string{"name": "Notes", "stack": "", "entries": "", "commands": ""}},
}
