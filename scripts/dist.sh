#!/usr/bin/env bash
# usage: make dist
# Writes build/spind-VERSION.zip, a source archive for PGXN.

source "$(dirname "$0")/lib/cluster.sh"
source "$checkout/scripts/lib/packages.sh"

need_packages zip perl
cd "$checkout"
version=$(extension_version)
perl -MJSON::PP -0777 -sne '$meta = decode_json $_;
  exit grep { $_->{version} ne $version } $meta, $meta->{provides}{spind}' \
  -- -version="$version" META.json || die "META.json does not give version $version, as spind.control does"

open_scratch
name=spind-$version
if [[ -e .git ]]; then
  mkdir "$scratch/$name"
  git ls-files -z | tar -c --null --files-from=- | tar -x -C "$scratch/$name"
else
  copy_sources "$scratch/$name"
fi
mkdir -p build
rm -f "build/$name.zip"
(cd "$scratch" && zip -qrX "$checkout/build/$name.zip" "$name")
echo "build/$name.zip"
