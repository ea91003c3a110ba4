package pathpolicy

import (
	"path"
	"strings"
)

var (
	// toolFolders hold history, dependencies, caches or environments wherever they stand.
	toolFolders = set(`.git .hg .svn .jj .bzr node_modules bower_components jspm_packages .pnpm-store .yarn
		__pycache__ .venv site-packages .tox .nox .eggs .mypy_cache .pytest_cache .ruff_cache .hypothesis
		.ipynb_checkpoints .cache .parcel-cache .turbo .next .nuxt .svelte-kit .angular .docusaurus .sass-cache
		.nyc_output .gradle .terraform .dart_tool .direnv`)
	// outputFolders are also ordinary words, so src/build is source.
	outputFolders = set(`dist build coverage target vendor venv`)

	manifests = set(`package.json deno.json deno.jsonc jsr.json go.mod go.work Cargo.toml pyproject.toml setup.py
		setup.cfg Pipfile requirements.txt pom.xml build.gradle build.gradle.kts settings.gradle settings.gradle.kts
		build.sbt composer.json Gemfile mix.exs pubspec.yaml Package.swift pnpm-workspace.yaml`)

	sensitiveNames = set(`.env .envrc .flaskenv .dev.vars .npmrc .yarnrc.yml .netrc _netrc .pypirc .pgpass .my.cnf
		.htpasswd .git-credentials .dockercfg .s3cfg .boto .vault-token .terraformrc kubeconfig`)
	sensitiveExtensions = set(`.env .pem .key .p8 .p12 .pfx .pkcs12 .jks .keystore .ppk .kdbx .keytab .ovpn
		.tfstate .tfvars .kubeconfig`)
	sensitiveFolders = set(`.ssh .gnupg .aws .kube`)
	sshKeys          = []string{"id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"}

	credentialWords = set(`secret secrets credential credentials creds password passwords passwd apikey apikeys`)
	dataExtensions  = set(`.json .jsonc .json5 .yaml .yml .toml .ini .cfg .conf .config .properties .xml .plist
		.txt .csv .tsv .enc .dat .db .bak`)
	stages = set(`local dev development test staging prod production`)
	// sourceExtensions mark a file as code or prose even if the rest of its name looks sensitive.
	sourceExtensions = set(`.ts .tsx .mts .cts .js .jsx .mjs .cjs .go .py .pyi .rs .java .kt .rb .php .cs .c .h .cpp
		.swift .vue .svelte .md .mdx .rst .html`)
)

func set(words string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		members[word] = true
	}
	return members
}

// IsManifest reports whether a file of this name marks its folder as the root of a package.
func IsManifest(base string) bool {
	return manifests[base] || strings.HasSuffix(base, ".csproj") || strings.HasSuffix(base, ".gemspec")
}

func isToolFolder(name string) bool {
	return toolFolders[name] || strings.EqualFold(name, ".git") || strings.HasSuffix(name, ".egg-info")
}

// builtInSensitive takes a path in lower case.
func builtInSensitive(rel string) bool {
	dir, name := path.Split(rel)
	for folder := range strings.SplitSeq(dir, "/") {
		if strings.HasPrefix(folder, ".") && sensitiveFolders[folder] {
			return true
		}
	}
	name = strings.TrimRight(name, "~")
	extension := path.Ext(name)
	if sourceExtensions[extension] {
		return false
	}
	isData := extension == "" || extension == name || dataExtensions[extension]
	return sensitiveNames[name] || isKeyOrEnvironment(name) || strings.HasSuffix("/"+rel, "/.docker/config.json") ||
		isData && (namesCredentials(name) || inSecretsFolder(dir, name))
}

// isKeyOrEnvironment looks at every extension, to cover .env.local and terraform.tfstate.backup.
func isKeyOrEnvironment(name string) bool {
	for stem := name; strings.Contains(stem, "."); stem = strings.TrimSuffix(stem, path.Ext(stem)) {
		if sensitiveExtensions[path.Ext(stem)] || sensitiveNames[stem] {
			return true
		}
	}
	for _, key := range sshKeys {
		if strings.Contains(name, key) && !strings.HasSuffix(name, ".pub") {
			return true
		}
	}
	stage, isEnvironment := strings.CutPrefix(name, "env.")
	return isEnvironment && stages[stage] || strings.HasPrefix(name, ".env-") || strings.HasPrefix(name, ".env_")
}

func namesCredentials(name string) bool {
	words := strings.FieldsFunc(name, func(r rune) bool { return r < 'a' || r > 'z' })
	for i, word := range words {
		if credentialWords[word] || i > 0 && credentialWords[words[i-1]+word] {
			return true
		}
	}
	return strings.HasSuffix(name, ".json") && strings.Contains(strings.Join(words, ""), "serviceaccount")
}

// inSecretsFolder spares what a package that happens to be called "secrets" needs to be resolved.
func inSecretsFolder(dir, name string) bool {
	switch path.Base(dir) {
	case ".secrets", ".credentials":
		return true
	case "secrets", "credentials":
		return !IsManifest(name) && !strings.HasPrefix(name, "tsconfig") && !strings.HasPrefix(name, "jsconfig") &&
			name != "cargo.toml" && name != ".gitignore"
	}
	return false
}
