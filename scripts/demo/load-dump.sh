# shellcheck shell=bash
# Loads a user's dump into the throwaway cluster and finds the schema that they mean.

source "$(dirname "${BASH_SOURCE[0]}")/../lib/packages.sh"

check_dump() {
  local hint="Name the output of pg_dump, as in: make demo DUMP=shop.sql.gz SCHEMA=public"
  [[ -e $1 ]] || die "DUMP \"$1\" does not exist" "$hint"
  [[ -r $1 ]] || die "DUMP \"$1\" is not readable"
  [[ -f $1 || -f $1/toc.dat ]] || die "DUMP \"$1\" is neither a file nor a pg_dump directory" "$hint"
  [[ -s $1 ]] || die "DUMP \"$1\" is empty" "$hint"
}

first_bytes() { od -An -tx1 -N8 | tr -d ' \n'; }

# Files are told apart by their contents, since names often mislead.
decompress() {
  case $(first_bytes <"$1") in
    1f8b*) gzip -dc ;;
    425a68*) need_packages bzip2 && bzip2 -dc ;;
    fd377a585a*) need_packages xz-utils && xz -dc ;;
    28b52ffd*) need_packages zstd && zstd -dc ;;
    *) cat ;;
  esac <"$1"
}

dump_as_sql() {
  if [[ -d $1 ]]; then
    pg_restore --file=- "$1"
    return
  fi
  case $(decompress "$1" 2>/dev/null | first_bytes) in
    5047444d50* | 746f632e646174*) decompress "$1" | pg_restore --file=- ;; # PGDMP, toc.dat
    fffe* | feff*) decompress "$1" | iconv -f UTF-16 -t UTF-8 ;;
    *) decompress "$1" ;;
  esac
}

load_dump() {
  local dump=$1 log=$2
  # Paths in \i and \copy are relative to the dump.
  if ! (
    cd "$(dirname "$dump")"
    dump_as_sql "$dump" | perl "$checkout/scripts/demo/prepare-dump.pl" |
      PGCLIENTENCODING=UTF8 PGOPTIONS='-c client_min_messages=error' \
        psql -X --quiet --set=ON_ERROR_ROLLBACK=on --output=/dev/null --file=-
  ) 2>"$log" || grep -Eqa '^(psql:.*[0-9]: )?error: ' "$log"; then
    show_load_errors "$log" tail
    die "could not load \"$dump\"" "DUMP must be a whole dump, as pg_dump writes it."
  fi
  if grep -qa 'ERROR:' "$log"; then
    say "warning: statements that failed but hold no rows: $(grep -ca 'ERROR:' "$log")"
    show_load_errors "$log" head
  fi
}

show_load_errors() {
  sed '/^error: stopped here/d; s/^psql:<stdin>:\([0-9]*\):/line \1:/; s/^/  /' "$1" |
    "$2" -n 8 | cut -c 1-200 >&2 || :
}

# Prints "database/schema" for each schema with tables, NUL-terminated.
list_schemas() {
  local database
  for database in $(sql -c 'SELECT datname FROM pg_database WHERE datallowconn ORDER BY 1'); do
    sql -d "$database" --record-separator-zero -c "
      SELECT DISTINCT current_database() || '/' || nspname
      FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
      WHERE relkind IN ('r', 'p') AND nspname !~ '^(pg_|information_schema$)'
        AND NOT EXISTS (SELECT FROM pg_depend
                        WHERE classid = c.tableoid AND objid = c.oid AND deptype = 'e')
      ORDER BY 1"
  done
}

# Sets $schema and PGDATABASE.  With nothing wanted, the dump's only schema will do.
choose_schema() {
  local wanted=$1 entry all exact=() near=() names
  mapfile -d '' all < <(list_schemas)
  ((${#all[@]} > 0)) || die "the dump creates no tables"
  for entry in "${all[@]}"; do
    schema=${entry#*/}
    [[ -n $wanted && $wanted != "$schema" && $wanted != "\"$schema\"" ]] || exact+=("$entry")
    [[ ${wanted,,} != "${schema,,}" ]] || near+=("$entry")
  done
  ((${#exact[@]} > 0)) || exact=("${near[@]}")
  names=$(printf '%s\n' "${all[@]#*/}" | sort -u | paste -sd, | sed 's/,/, /g')
  ((${#exact[@]} > 0)) ||
    die "the dump has no tables in a schema \"$wanted\"" "Set SCHEMA to one of: $names"
  if ((${#exact[@]} > 1)); then
    [[ ${exact[0]#*/} == "${exact[1]#*/}" ]] ||
      die "the dump has several schemas" "Set SCHEMA to one of: $names"
    die "several databases in the dump have a schema \"${exact[0]#*/}\"" "Dump only one of them."
  fi
  schema=${exact[0]#*/}
  export PGDATABASE=${exact[0]%%/*}
}
