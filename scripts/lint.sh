#!/usr/bin/env bash
# usage: scripts/lint.sh [FILE...]
# Runs clang-format, clang-tidy, shellcheck and groff on the files named, or on all.

source "$(dirname "$0")/lib/common.sh"
source "$checkout/scripts/lib/checks.sh"

cd "$checkout"
files=("$@")
(($# > 0)) || mapfile -t files < <(find .ci bench scripts src test -type f)

# each PATTERN COMMAND...: runs the command on the files that match, largest first, on all cores.
each() {
  local pattern=$1
  shift
  stat -c '%s %n' "${files[@]}" | sort -rn | cut -d' ' -f2- | { grep -E "$pattern" || :; } |
    xargs -r -d '\n' -n 1 -P "$(nproc)" "$@"
}

# The server's headers are system headers here, as in the build, so nothing in them is reported.
tidy() {
  local flags
  flags=$(make -s print-COMMON_FLAGS print-SERVER_CPPFLAGS WERROR= GCC_FLAGS=)
  flags+=" -isystem $("$PG_CONFIG" --includedir)"
  each '\.cpp$' sh -c "clang-tidy --quiet \"\$0\" -- ${flags//$'\n'/ } -Itest/unit -Wno-register" \
    2>&1 | sed '/^[0-9]* warnings\? generated\.$/d'
}

# groff exits with 0 after a warning.
manual() { ! each '\.1$' groff -man -ww -z 2>&1 | grep .; }

check clang-format each '\.(cpp|h|js)$' clang-format --dry-run --Werror
check shellcheck each '\.sh$|^\.ci/run$' shellcheck
check groff manual
check clang-tidy tidy
finish_checks
