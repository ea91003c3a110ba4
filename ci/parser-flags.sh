#!/bin/sh
# Prints the C flags for the AST plugin. tree-sitter's inner loops call across its source files, so
# optimising at link time parses about a tenth faster. Not every toolchain can, and then Go's own
# flags stand.
set -eu

whole_program="-O3 -g -flto=auto -fno-semantic-interposition"
compiler=$("${GO:-go}" env CC)
probe=$(mktemp)
trap 'rm -f "$probe"' EXIT

# Unquoted, since each may hold several words.
if echo 'int main(void) { return 0; }' | $compiler $whole_program -Werror -x c -o "$probe" - 2>/dev/null; then
  echo "$whole_program"
else
  echo "-O2 -g"
fi
