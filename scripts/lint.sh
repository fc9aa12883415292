#!/usr/bin/env bash
# usage: scripts/lint.sh [FILE...]
# Runs clang-format, clang-tidy, ESLint, Ruff, mypy, shellcheck and groff on the files named, or on all,
# and checks the direction of all includes in src/.

source "$(dirname "$0")/lib/packages.sh"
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

# Debian has no Ruff.
python() {
  local scripts PATH=$PATH:$checkout/build/ruff/bin
  mapfile -t scripts < <(printf '%s\n' "${files[@]}" | grep '\.py$')
  ((${#scripts[@]} > 0)) || return 0
  command -v ruff >/dev/null || (conda_install "$checkout/build/ruff" ruff) || return
  ruff check --quiet --no-cache "${scripts[@]}" && ruff format --quiet --no-cache --diff "${scripts[@]}"
}

# SciPy has no annotations of its own.
python_types() {
  printf '%s\n' "${files[@]}" | grep -q '^bench/.*\.py$' || return 0
  need_packages mypy python3-scipy
  "$(with_libraries python3 -c 'import mypy, scipy')" -m mypy --strict --ignore-missing-imports \
    --no-error-summary --cache-dir=build/mypy bench/accuracy
}

# groff exits with 0 after a warning.
manual() { ! each '\.1$' groff -man -ww -z 2>&1 | grep .; }

# What each folder of src/ may include, beside its own files and the standard library.
# Search must give values the engine's tokens, and runs one job on its workers.
# "system" is any other header in angle brackets, and "server" any other in quotes.
layers='
core/model
core/engine  core/model xxhash.h immintrin.h
core/rank    core/model core/engine
core/plan    core/model
core/search  core/model xxhash.h core/engine/token.h core/engine/hash.h core/engine/model.h core/engine/job.h
core/app     core
pg           core system server
client       core system libpq'

# Prints a line "FILE HEADER KIND" for each include, with both paths relative to src/.
includes() {
  grep -rE --include='*.cpp' --include='*.h' '^\s*#\s*include\s*[<"]' src | awk -F '[:<>"]' '{
    if ($3 ~ /\.\./) kind = "relative"
    else if ($3 ~ /^(core|pg|client)\//) kind = "own"
    else if ($3 ~ /libpq-(fe|int|events)\.h$|postgres_ext\.h$/) kind = "libpq"
    else if ($0 !~ /include[ \t]*</ || $3 ~ /postgres/) kind = "server"
    else kind = $3 ~ /^[a-z_]+$/ ? "standard" : "system"
    print substr($1, 5), $3, kind
  }'
}

include_directions() {
  includes | awk 'NR == FNR { if (NF) allowed[$1] = "standard " $0; next } {
    for (folder in allowed) if (index($1, folder "/") == 1)
      for (i = split(allowed[folder], names); i > 0; i--)
        if (names[i] == $3 || index($2 "/", names[i] "/") == 1 && $3 != "relative") next
    print "src/" $1 " must not include " $2
    failed = 1
  } END { exit failed }' <(echo "$layers") -
}

# A file at the top of the engine counts as a folder of its own.  tsort fails on a cycle.
engine_cycles() {
  includes | sed -nE 's|^core/engine/([^/ ]+)\S* core/engine/([^/ ]+).*|\1 \2|p' | tsort >/dev/null
}

# The rest of the engine reaches the cluster only through shards.h.
cluster_is_hidden() { ! grep -r --exclude-dir=cluster 'include "core/engine/cluster/' src/core/engine; }

# The command insists on the extension's version, so it may call its functions.  It reads no stored table.
internals_are_hidden() { ! grep -rP 'spind_internal(?!\.\w+\()' src/client; }

check include-directions include_directions
check engine-cycles engine_cycles
check cluster-is-hidden cluster_is_hidden
check internals-are-hidden internals_are_hidden
check clang-format each '\.(cpp|h|js)$' clang-format --dry-run --Werror
check eslint javascript
check ruff python
check mypy python_types
check shellcheck each '\.sh$|^\.ci/run$' shellcheck
check groff manual
check clang-tidy tidy
finish_checks
