#!/bin/sh
# Prints the licence of everything that is linked into the binaries, and fails if a module has none.
set -eu
export LC_ALL=C

# licences NAME MODULE-FOLDER FOLDER... prints those from each folder up to the module's own.
licences() {
	name=$1 top=$2
	shift 2
	found=$(for dir; do
		while [ ${#dir} -ge ${#top} ]; do
			find "$dir" -maxdepth 1 -type f ! -name '*.go' \( -iname '*licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' -o -iname 'patents*' \)
			dir=${dir%/*}
		done
	done | sort -u)
	[ -n "$found" ] || { echo "$name has no licence file, so it cannot be distributed" >&2 && exit 1; }
	echo "$found" | while read -r file; do
		printf '\n======== %s: %s\n\n' "$name" "${file#"$top"/}"
		cat "$file"
	done
}

go=${GO:-go}
packages=$(CGO_ENABLED=1 "$go" list -deps -f '{{with .Module}}{{.Path}}@{{.Version}}|{{.Dir}}|{{$.Dir}}{{end}}' \
	./supervisor/cmd/... ./shared/cmd/... $(printf './%s ' plugins/*/))

cat supervisor/docs/notice.md
goroot=$("$go" env GOROOT)
licences "$("$go" env GOVERSION)" "$goroot" "$goroot"

IFS='
'
for module in $(echo "$packages" | grep -v '^repoatlas/' | cut -d'|' -f1,2 | sort -u); do
	licences "${module%|*}" "${module#*|}" $(echo "$packages" | grep -F "$module|" | cut -d'|' -f3)
done
