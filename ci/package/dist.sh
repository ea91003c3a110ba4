#!/bin/sh
# Usage: dist.sh BIN OUT
# Packs the binaries and the Harness bundle. The same source and toolchains give the same bytes.
set -eu
export LC_ALL=C
umask 022

bin=$1 out=$(cd "$2" && pwd)
go=${GO:-go}
version=$("$bin/repoatlas" --version | cut -d' ' -f2)
name=repoatlas-$version-$("$go" env GOOS)-$("$go" env GOARCH)
epoch=${SOURCE_DATE_EPOCH:-$(git log -1 --format=%ct 2>/dev/null || echo 0)}

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
rm -f "$out/SHA256SUMS" "$out"/repoatlas-*.tar.gz "$out"/repoatlas-*.tgz

ci/package/install.sh install "$bin" "$stage/$name" >/dev/null
ci/package/notices.sh >"$stage/$name/THIRD_PARTY_NOTICES.txt"
# The manual keeps its path, so that the README's links work.
cp --parents README.md LICENSE SECURITY.md supervisor/docs/*.md "$stage/$name"
tar -C "$stage" --format=ustar --sort=name --mtime="@$epoch" --owner=0 --group=0 --numeric-owner \
	--mode='u=rwX,go=rX,a-s' -cf "$stage/archive.tar" "$name"
gzip -9n <"$stage/archive.tar" >"$out/$name.tar.gz"

# npm packs only what `files` allows, and a licence if one stands beside the manifest.
mkdir "$stage/bundle"
find supervisor/harness -mindepth 1 -maxdepth 1 ! -name node_modules ! -name smoke -exec cp -R {} "$stage/bundle" \;
cp LICENSE "$stage/bundle"
chmod -R u=rwX,go=rX "$stage/bundle"
(cd "$stage/bundle" && npm pack --offline --ignore-scripts --no-update-notifier --loglevel=error \
	--cache "$stage/npm" --pack-destination "$out" >/dev/null)

cd "$out"
sha256sum repoatlas-*.tar.gz repoatlas-*.tgz | tee SHA256SUMS
