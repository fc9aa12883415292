#!/usr/bin/env bash
# usage: scripts/lint.sh [FILE...]
# Runs clang-format, clang-tidy, ESLint, shellcheck and groff on the files named, or on all.

source "$(dirname "$0")/lib/common.sh"
source "$checkout/scripts/lib/checks.sh"

cd "$checkout"
folders=$(mktemp -d)
trap 'rm -rf "$folders"' EXIT
files=("$@")
(($# > 0)) || mapfile -t files < <(find .ci bench scripts src test -type f)

# each PATTERN COMMAND...: runs the command on the files that match, largest first, on all cores.
each() {
  local pattern=$1
  shift
  stat -c '%s %n' "${files[@]}" | sort -rn | cut -d' ' -f2- | { grep -E "$pattern" || :; } |
    xargs -r -d '\n' -n 1 -P "$(nproc)" "$@"
}

# Most of clang-tidy's time goes into the library's headers, so it gets a folder's sources as one
# file.  The server's headers are system headers here, as in the build, so nothing in them is reported.
tidy() {
  local flags file
  for file in "${files[@]}"; do
    [[ $file != *.cpp ]] || printf '#include "%s"  // NOLINT(bugprone-suspicious-include)\n' \
      "$(realpath "$file")" >>"$folders/$(dirname "$file" | tr / -).cpp"
  done
  flags=$(make -s print-COMMON_FLAGS print-SERVER_CPPFLAGS WERROR= GCC_FLAGS=)
  flags+=" -isystem $("$PG_CONFIG" --includedir)"
  flags="--quiet --config-file=.clang-tidy -- ${flags//$'\n'/ } -Itest/unit -Wno-register"
  find "$folders" -name '*.cpp' -print0 | xargs -r0 -n 1 -P "$(nproc)" sh -c "clang-tidy \"\$0\" $flags" \
    2>&1 | sed '/^[0-9]* warnings\? generated\.$/d'
}

# Debian's ESLint predates the syntax that the report's scripts use.
javascript() {
  local scripts modules=build/eslint/node_modules
  mapfile -t scripts < <(printf '%s\n' "${files[@]}" | grep '\.js$')
  ((${#scripts[@]} > 0)) || return 0
  [[ -x $modules/.bin/eslint ]] ||
    quietly npm install --prefix build/eslint --ignore-scripts --no-audit --no-fund \
      eslint@9 @eslint/js@9 globals@16 || return
  NODE_PATH=$checkout/$modules "$modules/.bin/eslint" "${scripts[@]}"
}

# groff exits with 0 after a warning.
manual() { ! each '\.1$' groff -man -ww -z 2>&1 | grep .; }

check clang-format each '\.(cpp|h|js)$' clang-format --dry-run --Werror
check eslint javascript
check shellcheck each '\.sh$|^\.ci/run$' shellcheck
check groff manual
check clang-tidy tidy
finish_checks
