#!/usr/bin/env bash
# usage: scripts/test-packages.sh
# Installs spind from the PGXN archive, from the Debian packages and from a git clone, each into a
# fresh private server outside the checkout, and runs a discovery there.  The command is also built
# with no server in sight, and each command runs on a database that has no extension.

source "$(dirname "$0")/lib/cluster.sh"
source "$checkout/scripts/lib/packages.sh"
source "$checkout/scripts/lib/checks.sh"

build_and_install() {
  quietly make -C "$1" -j"$(nproc)"
  quietly make -C "$1" install DESTDIR="$root"
  command=$root$("$PG_CONFIG" --bindir)/spind
  test -f "$root$("$PG_CONFIG" --mandir)/man1/spind.1"
}

# dpkg, with $root as the whole system.  The packages' scripts find it in DPKG_ROOT.
dpkg_in_root() {
  mkdir -p "$root"/var/{lib/dpkg/{updates,alternatives},log} "$root/etc/alternatives"
  quietly dpkg --root="$root" --log=/dev/null \
    --force-{not-root,script-chrootless,bad-path,depends} "$@"
}

# What matters of that release's package: the command was an alternative.
install_first_release() {
  local old_command old_manual
  old_command=$("$PG_CONFIG" --bindir)/spind old_manual=$("$PG_CONFIG" --mandir)/man1/spind.1.gz
  umask 022
  install -D /dev/null "old$old_command"
  install -D /dev/null "old$old_manual"
  mkdir -p old/DEBIAN "$root"/usr/{bin,share/man/man1}
  printf '%s\n' "Package: postgresql-$(server_major)-spind" 'Version: 0.1.0-1' 'Architecture: all' \
    'Maintainer: test' 'Description: test' >old/DEBIAN/control
  printf '%s\n' '#!/bin/sh' "update-alternatives --install /usr/bin/spind spind $old_command 1 \\" \
    "--slave /usr/share/man/man1/spind.1.gz spind.1.gz $old_manual" >old/DEBIAN/postinst
  chmod 755 old/DEBIAN/postinst
  quietly dpkg-deb --root-owner-group --build old old.deb
  dpkg_in_root --install old.deb
  test -L "$root/usr/bin/spind"
}

# Each of these installs below $root, sets $command, and may use the current directory.
from_archive() {
  unzip -q "$checkout/$(run_make -s dist)"
  build_and_install "spind-$(extension_version)"
}

from_debian_packages() {
  local packages
  mapfile -t packages < <(run_make -s deb)
  packages=("${packages[@]/#/$checkout/}")
  same 2 "${#packages[@]}"
  quietly apt-get --simulate install "${packages[@]}"
  same "spind (>= $(extension_version)-1)" "$(dpkg-deb --field "${packages[1]}" Recommends)"
  install_first_release
  dpkg_in_root --install "${packages[@]}"
  same '' "$(find "$root"/{etc,var/lib/dpkg}/alternatives -mindepth 1)"
  command=$root/usr/bin/spind
  test -f "$root/usr/share/man/man1/spind.1.gz"
}

# As libpq-dev's pg_config does, this one names a server's directories that do not exist.
build_without_server() {
  copy_sources sources
  cat >pg_config <<SCRIPT
#!/bin/sh
case \$1 in --includedir | --libdir | --version) exec '$PG_CONFIG' "\$1" ;; *) echo /nonexistent ;; esac
SCRIPT
  chmod +x pg_config
  quietly make -C sources -j"$(nproc)" PG_CONFIG="$PWD/pg_config" "$@"
}

from_command_sources() {
  build_without_server command install-command DESTDIR="$root" PREFIX='/opt/my tools'
  command="$root/opt/my tools/bin/spind"
  test -f "$root/opt/my tools/share/man/man1/spind.1"
}

from_command_package() {
  build_without_server deb-command
  same '' "$(dpkg-deb --field sources/build/*.deb Depends Recommends | grep postgresql)"
  dpkg_in_root --install sources/build/*.deb
  command=$root/usr/bin/spind
}

from_git_clone() {
  local origin=$checkout
  if [[ ! -e $checkout/.git ]]; then
    origin=$PWD/origin
    copy_sources origin
    git -C origin init --quiet
    git -C origin add .
    git -C origin -c user.name=test -c user.email=test@example.invalid commit --quiet -m Sources
  fi
  quietly git clone "file://$origin" clone
  build_and_install clone
}

try_installation() {
  open_scratch
  cluster_create "$scratch"
  root=$scratch/root
  mkdir "$scratch/sources"
  cd "$scratch/sources"
  "$1"
  cd /
  rm -rf "$scratch/sources"
  cluster_start "$scratch"
  cluster_enter "$scratch"
  sql -c 'CREATE TABLE parent AS SELECT generate_series(1, 100) AS id' \
    -c 'ALTER TABLE parent ADD PRIMARY KEY (id)' \
    -c 'CREATE TABLE child AS SELECT generate_series(82, 101) AS parent_id'
  try_command_alone
  [[ $1 == from_command_* ]] || try_extension
}

try_command_alone() {
  export XDG_STATE_HOME=$scratch/state
  quietly "$command" discover public --threshold=0.9
  "$command" suggest | grep 'child.*parent_id.*parent' >/dev/null
  "$command" ddl 1 | grep 'FOREIGN KEY (parent_id) REFERENCES public.parent' >/dev/null
  same 1 "$(find "$scratch/state" -type f | wc -l)"
}

try_extension() {
  same 'child|parent|20|1' "$(sql -c 'SET client_min_messages = warning' -c 'CREATE EXTENSION spind' \
    -c "SELECT dep_table, ref_table, total, violations FROM spind_discover('public', 0.9)")"
  same $'value,rows,kind\n101,1,missing' "$("$command" orphans 1 --format=csv)"
  same t "$(sql -c "SELECT path IS NOT NULL FROM pg_extension_update_paths('spind')
                    WHERE source = '0.1.0' AND target = '$(extension_version)'")"
}

# Each installation runs as a script of its own, so that it stops at its first error.
if (($# == 1)); then
  try_installation "from_$1"
  exit
fi
need_build_packages git unzip
for source in archive debian_packages git_clone command_sources command_package; do
  check "runs when installed from the ${source//_/ }" "$0" "$source"
done
finish_checks
