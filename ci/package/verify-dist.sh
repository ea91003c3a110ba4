#!/bin/sh
# Usage: verify-dist.sh DIST
# Unpacks what `make dist` made in a temporary folder, and uses it as a new user would.
set -eu

fail() { echo "verify-dist: $*" >&2 && exit 1; }

# A namespace with no network shows that none is needed. Recipes need user namespaces too.
if [ "${2:-}" != --offline ]; then
	if unshare --map-root-user --net true 2>/dev/null; then
		exec unshare --map-root-user --net "$0" "$1" --offline
	fi
	echo "verify-dist: user namespaces are restricted here, so the network is not cut off and recipes are not checked" >&2
fi

dist=$(cd "$1" && pwd) here=$(cd "$(dirname "$0")" && pwd)
(cd "$dist" && sha256sum --check --strict --quiet SHA256SUMS) || fail "a checksum differs; run \`make dist\` again"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir home links sample
for archive in $(cut -c67- "$dist/SHA256SUMS"); do tar -xzf "$dist/$archive" --no-same-owner; done
product=$(echo "$scratch"/repoatlas-*)

for file in README.md LICENSE THIRD_PARTY_NOTICES.txt share/bash-completion/completions/repoatlas; do
	[ -s "$product/$file" ] || fail "the archive lacks $file"
done
version=$(node -p 'require("./package/package.json").version')
node=$(node -p process.execPath) # a version manager's shim would not survive the change of home
for program in "$product"/bin/*; do
	[ "$("$program" --version)" = "${program##*/} $version" ] || fail "${program##*/} is not version $version, as the bundle is"
done

ln -s "$product/bin/repoatlas" links/repoatlas
export HOME="$scratch/home" PATH="$scratch/links:$PATH"
unset XDG_CONFIG_HOME XDG_STATE_HOME

cd sample
mkdir greet
echo 'module sample' >go.mod
printf 'package main\n\nimport "sample/greet"\n\nfunc main() { greet.Hello() }\n' >main.go
printf 'package greet\n\nfunc Hello() {}\n' >greet/greet.go
echo '## 1.0.0' >CHANGELOG.md
git init -q

repoatlas analyze --format json >../atlas.json || fail "the analysis failed"
"$node" -e 'process.exit(require("../atlas.json").edges.some((e) => e.from === "main.go" && e.to === "greet") ? 0 : 1)' ||
	fail "the analysis missed an import"
if ! repoatlas doctor >../doctor.txt; then
	if [ "${2:-}" = --offline ] || ! grep -q refused ../doctor.txt || grep -E '^[a-z-]+ .* refused' ../doctor.txt | grep -qv ' recipe '; then
		fail "doctor found a fault: $(cat ../doctor.txt)"
	fi
fi
"$product/bin/repoatlas-release-preflight" | grep -q '"candidateVersion": "1.0.0"' || fail "preflight does not run alone"
"$node" "$here/verify-bundle.mjs" "$scratch/package" || fail "the Harness bundle does not work"

echo "Verified RepoAtlas $version: checksums, versions, analyze, doctor, preflight and the Harness bundle."
