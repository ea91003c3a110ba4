#!/bin/sh
# Usage: install.sh install|uninstall BIN PREFIX [DESTDIR]
# The binaries go into one folder, since the supervisor looks for its plugins beside itself.
set -eu

action=$1 bin=$2 prefix=$3
case $prefix in
\~ | \~/*) prefix=$HOME${prefix#\~} ;; # not every shell expands PREFIX=~/x
"") echo "PREFIX is empty; name a folder such as \$HOME/.local" >&2 && exit 2 ;;
esac
root=${4:-}$prefix

programs="repoatlas repoatlas-confine repoatlas-reader repoatlas-ast repoatlas-git-lifecycle
	repoatlas-verifier repoatlas-release-preflight"
completions="bash:bash-completion/completions/repoatlas zsh:zsh/site-functions/_repoatlas
	fish:fish/vendor_completions.d/repoatlas.fish"

if [ "$action" = uninstall ]; then
	for program in $programs; do rm -f "$root/bin/$program"; done
	for completion in $completions; do rm -f "$root/share/${completion#*:}"; done
	echo "Removed RepoAtlas from $root. supervisor/docs/install.md lists the data that stays."
	exit
fi

umask 022
mkdir -p "$root/bin"
for program in $programs; do install -m 755 "$bin/$program" "$root/bin/"; done
for completion in $completions; do
	file=$root/share/${completion#*:}
	mkdir -p "${file%/*}"
	"$bin/repoatlas" completion "${completion%%:*}" >"$file"
done
echo "Installed RepoAtlas in $root/bin. With that folder on PATH, run: repoatlas doctor"
