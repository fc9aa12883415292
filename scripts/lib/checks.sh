# shellcheck shell=bash
# Runs named checks to the end, whether or not some fail.

checks_passed=0
checks_failed=()

# check NAME COMMAND...
# Bash ignores "set -e" inside the command, so a function must pass on its own failures.
check() {
  local name=$1
  shift
  if "$@"; then
    echo "ok - $name"
    ((++checks_passed))
  else
    echo "not ok - $name"
    checks_failed+=("$name")
  fi
}

# same EXPECTED ACTUAL
same() {
  [[ $1 == "$2" ]] || {
    printf '# expected: %s\n# got:      %s\n' "$1" "$2"
    return 1
  }
}

finish_checks() {
  ((${#checks_failed[@]} == 0)) || printf 'failed: %s\n' "${checks_failed[@]}"
  echo "$checks_passed passed, ${#checks_failed[@]} failed"
  ((${#checks_failed[@]} == 0))
}
