#!/usr/bin/env bash
# usage: make deb [PG_CONFIG=/usr/lib/postgresql/NN/bin/pg_config]
#        make deb-command
# Writes build/spind_VERSION_ARCH.deb, the command, and build/postgresql-NN-spind_VERSION_ARCH.deb, the
# extension.  deb-command writes only the first, and needs no server.  DEBFULLNAME and DEBEMAIL name
# the maintainer.

source "$(dirname "$0")/lib/cluster.sh"
source "$checkout/scripts/lib/packages.sh"

# pack BINARY DEPENDENCY <FIELDS: makes an archive of $root, and prints its name.
pack() {
  local binary=$1 package=${root##*/} libraries
  local docs=$root/usr/share/doc/$package archive=build/${package}_${version}_$architecture.deb
  strip --strip-unneeded "$binary"
  install -D -m 644 "$checkout/LICENSE" "$docs/copyright"
  (cd "$checkout" && find . \( -path ./README.md -o -path ./CHANGELOG.md -o -path './docs/*' \) -type f \
    -exec install -D -m 644 {} "$docs/{}" \;)

  # dpkg-shlibdeps insists on a source package's control file.
  printf 'Source: spind\n\nPackage: %s\nArchitecture: any\n' "$package" >"$scratch/debian/control"
  libraries=$(cd "$scratch" && dpkg-shlibdeps --warnings=0 -O "$binary")
  cat >"$root/DEBIAN/control" <<CONTROL
Package: $package
Source: spind
Version: $version
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-The spind authors}${DEBEMAIL:+ <$DEBEMAIL>}
Installed-Size: $(du -sk "$root/usr" | cut -f 1)
Depends: ${2:+$2, }${libraries#*=}
Section: database
Priority: optional
$(cat)
CONTROL
  quietly dpkg-deb --root-owner-group --build "$root" "$checkout/$archive"
  echo "$archive"
}

# start_package NAME HOW_TO_UNLINK
# The extension's packages of 0.1.0 had the command, and linked it through update-alternatives.
start_package() {
  root=$scratch/debian/$1
  mkdir -p "$root/DEBIAN"
  cat >"$root/DEBIAN/preinst" <<SCRIPT
#!/bin/sh
set -e
if update-alternatives --list spind >/dev/null 2>&1; then
  update-alternatives $2
fi
SCRIPT
  chmod 755 "$root/DEBIAN/preinst"
}

command_package() {
  start_package spind '--remove-all spind'
  run_make -s install-command DESTDIR="$root" PREFIX=/usr >&2
  gzip -9n "$root/usr/share/man/man1/spind.1"
  pack "$root/usr/bin/spind" '' <<FIELDS
Recommends: graphviz
Description: foreign key discovery for PostgreSQL
 spind finds the partial inclusion dependencies of a schema, exactly, and
 suggests the foreign keys that the schema lacks.  This package has the
 command, which needs nothing installed on the server.
FIELDS
}

extension_package() {
  local major library
  major=$(server_major)
  start_package "postgresql-$major-spind" "--remove spind $("$PG_CONFIG" --bindir)/spind"
  run_make -s install DESTDIR="$root" >&2
  run_make -s uninstall-client DESTDIR="$root" >&2
  find "$root" -type d -empty -delete
  library=$root$("$PG_CONFIG" --pkglibdir)/spind.so
  chmod 644 "$library"
  # A minor release can add server functions that its headers' macros call.
  pack "$library" "postgresql-$major (>= $(run_make -s print-VERSION))" <<FIELDS
Recommends: spind (>= $version)
Suggests: postgresql-$major-cron
Description: foreign key discovery for PostgreSQL $major
 spind finds the partial inclusion dependencies of a schema, exactly and inside
 the server, and suggests the foreign keys that the schema lacks.  This
 package has the extension.
FIELDS
}

case $* in
  command) need_command_packages dpkg-dev ;;
  '')
    need_build_packages dpkg-dev
    [[ $("$PG_CONFIG" --bindir) == /usr/lib/postgresql/* ]] ||
      die "$PG_CONFIG does not belong to a server from a Debian package"
    ;;
  *) usage ;;
esac
version=$(extension_version)-1
architecture=$(dpkg --print-architecture)
open_scratch
umask 022
command_package
[[ $* == command ]] || extension_package
