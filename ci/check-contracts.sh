#!/usr/bin/env bash
# Fails if a protocol breaks a client that was written against the released revision.
set -euo pipefail
buf=$1 released=$2

if ! git cat-file -e "$released:contracts/buf.yaml" 2>/dev/null; then
  echo "$released has no contracts, so there is nothing to compare with"
  exit 0
fi
before=$(mktemp -d)
trap 'rm -rf "$before"' EXIT
git archive "$released" contracts/buf.yaml contracts/proto | tar -x -C "$before"
"$buf" breaking contracts --against "$before/contracts"
