# shellcheck shell=bash
# Installs the Debian packages that a script lacks.

source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

apt_get() {
  local sudo=()
  if ((EUID != 0)); then
    command -v sudo >/dev/null ||
      die "packages are missing, and there is no sudo" "Install the packages named above as root."
    sudo=(sudo)
  fi
  quietly "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=120 "$@"
}

update_package_lists() {
  [[ -n ${package_lists_are_fresh:-} ]] || apt_get update || say "Using the old package lists."
  package_lists_are_fresh=yes
}

need_packages() {
  # Elsewhere than on Debian, the compiler names what is missing.
  command -v apt-get >/dev/null || return 0
  local package missing=()
  for package; do
    [[ $(dpkg-query -Wf '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  say "Installing missing packages: ${missing[*]}"
  update_package_lists
  apt_get install --yes --no-install-recommends "${missing[@]}" ||
    die "could not install ${missing[*]}"
}

has_server() {
  [[ -x $("$PG_CONFIG" --bindir 2>/dev/null)/postgres ]] &&
    [[ -f $("$PG_CONFIG" --includedir-server)/postgres.h ]]
}

need_command_packages() {
  need_packages g++ make libpq-dev libpg-query-dev libsqlite3-dev libxxhash-dev "$@"
}

# What it takes to build spind and run it, plus any packages named.
need_build_packages() {
  local major
  if has_server; then
    need_command_packages perl "$@"
    return
  fi
  if [[ $PG_CONFIG != pg_config ]] || ! command -v apt-get >/dev/null; then
    die "$PG_CONFIG leads to no PostgreSQL server with development files" \
      "Install PostgreSQL 15 or later with its headers, and set PG_CONFIG to its pg_config."
  fi
  if ! major=$(server_major 2>/dev/null); then
    say "The PostgreSQL server and its development files are missing."
    update_package_lists
    major=$(apt-cache depends postgresql | sed -n 's/.*: postgresql-\([0-9]*\)$/\1/p')
  fi
  ((${major:-0} >= 15)) || die "spind needs PostgreSQL 15 or later; this system has ${major:-none}"
  need_command_packages perl "postgresql-$major" "postgresql-server-dev-$major" "$@"
}

need_unit_packages() { need_build_packages libgtest-dev librapidcheck-dev "$@"; }

# Sets $promtool.  Installing Debian's package would start a server, so it is only unpacked.
need_promtool() {
  local dir=$checkout/build/prometheus
  promtool=$(command -v promtool || echo "$dir/promtool")
  [[ ! -x $promtool ]] || return 0
  command -v apt-get >/dev/null || die "promtool is not on the PATH" "It comes with Prometheus."
  mkdir -p "$dir"
  (cd "$dir" && { apt-get download prometheus &>/dev/null ||
    { update_package_lists && quietly apt-get download prometheus; }; } &&
    dpkg-deb --fsys-tarfile prometheus_*.deb | tar -x --strip-components=3 ./usr/bin/promtool &&
    rm prometheus_*.deb) || die "could not get promtool from the package prometheus"
}

need_test_packages() {
  need_unit_packages libipc-run-perl libio-pty-perl sqlite3 graphviz chromium \
    python3-alembic python3-django python3-psycopg2 ruby ruby-activerecord ruby-pg \
    sqitch libdbd-pg-perl pgbouncer openssl "$@"
  command -v npm >/dev/null || need_packages nodejs npm
  need_promtool
  [[ $("$PG_CONFIG" --bindir) != /usr/lib/postgresql/* ]] ||
    need_packages "postgresql-$(server_major)-cron"
}

# conda_install PREFIX PACKAGE
conda_install() {
  command -v micromamba >/dev/null ||
    die "micromamba is not on the PATH" "Install it: $2 comes from conda-forge."
  say "Installing $2 into $1..."
  quietly micromamba create --yes --prefix "$1" --channel conda-forge "$2"
}

# conda_server VERSION DIRECTORY
# Prints the pg_config of conda-forge's PostgreSQL in DIRECTORY/pgNN, and installs it if need be.
conda_server() {
  local prefix
  prefix=$(realpath -m "$2/pg$1")
  [[ -x $prefix/bin/postgres ]] || conda_install "$prefix" "postgresql=$1" || return
  echo "$prefix/bin/pg_config"
}
