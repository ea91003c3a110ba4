#!/usr/bin/env bash
# Installs the system programs that CI needs beyond Go, a C compiler, Git, make and Node.js.
set -euo pipefail

command -v chromium chromium-browser google-chrome >/dev/null && exit 0
as_root=()
[ "$(id -u)" = 0 ] || as_root=(sudo)
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium
