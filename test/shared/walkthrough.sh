#!/usr/bin/env bash
# usage: scripts/with-cluster.sh test/shared/walkthrough.sh DIRECTORY
# Runs the commands of docs/walkthrough.md on DIRECTORY/corpus/netbox, with the extension and without.

source "$(dirname "$0")/../../scripts/lib/common.sh"
source "$checkout/scripts/lib/checks.sh"

[[ $# == 1 && -n ${SPIND_CLUSTER:-} ]] || usage
data=$(realpath -e "$1/corpus/netbox/data.sql.gz")
python=$(with_libraries python3 -c 'import django, psycopg2')
project=$SPIND_CLUSTER/walkthrough
export PGDATABASE=walkthrough XDG_STATE_HOME=$project/state SPIND_SOURCE=$checkout PYTHONDONTWRITEBYTECODE=1
# shellcheck disable=SC2016 # the backquotes are Markdown's
mapfile -t commands < <(sed -n '/^```sh$/,/^```$/{/^```/!p}' "$checkout/docs/walkthrough.md")

python3() { "$python" "$@"; }

start_project() {
  rm -rf "$project" && mkdir "$project" && cd "$project"
  python3 -m django startproject site_ . && python3 manage.py startapp keys
  cat >>site_/settings.py <<PYTHON
INSTALLED_APPS = ["keys"]
DATABASES = {"default": {"ENGINE": "django.db.backends.postgresql", "NAME": "$PGDATABASE"}}
PYTHON
  echo 'urlpatterns = []' >site_/urls.py
  # As the page writes it.  test/scripts/report.sh downloads one.
  printf '{"%s":"%s", "%s":"%s", "%s":["%s"], "%s":"%s", "%s":"%s", "%s":["%s"], "decision":"rejected"}\n' \
    dep_schema netbox dep_table dcim_powerport dep_columns device_id \
    ref_schema netbox ref_table dcim_device ref_columns id >netbox-decisions.txt
}

run() { eval "$1" >said 2>&1 || ! sed 's/^/# /' said; }

keys() { sql -c "SELECT count(*) FROM pg_constraint WHERE contype = 'f' AND $1"; }

adds_keys() {
  (($(keys convalidated) > 200)) && same 0 "$(keys 'NOT convalidated')" &&
    same 1 "$(keys "conname = 'dcim_interface_device_id_fkey'")" &&
    same 0 "$(keys "conname IN ('dcim_device_site_id_fkey', 'dcim_powerport_device_id_fkey')")"
}

ends_the_alert() {
  sql -c 'INSERT INTO netbox.dcim_site TABLE deleted.sites' && quietly spind discover netbox &&
    spind metrics -o spind.prom && same quiet "$("$checkout/scripts/alert-verdict.sh" spind.prom)"
}

check "it takes ten commands or fewer" test "${#commands[@]}" -gt 0 -a "${#commands[@]}" -le 10
for way in extension command; do
  quietly sql -d postgres -c "DROP DATABASE IF EXISTS $PGDATABASE" -c "CREATE DATABASE $PGDATABASE"
  gzip -dc "$data" | quietly sql
  sql -c 'CREATE SCHEMA deleted' -c 'CREATE TABLE deleted.sites AS SELECT * FROM netbox.dcim_site WHERE id <= 4' \
    -c 'DELETE FROM netbox.dcim_site WHERE id <= 4'
  [[ $way == command ]] || sql -c 'CREATE EXTENSION spind'
  start_project

  for command in "${commands[@]}"; do check "$way: ${command%%  *}" run "$command"; done
  check "$way: the alert fires" same firing "$(<said)"
  check "$way: the migration has added the keys that have no orphans and were not rejected" adds_keys
  check "$way: the migration is short enough to review" \
    test "$(wc -l <keys/migrations/0001_foreign_keys.py)" -lt $((12 * $(keys true)))
  check "$way: restoring the sites ends the alert" ends_the_alert
  check "$way: the migration can be reversed" run 'python3 manage.py migrate keys zero'
  check "$way: which leaves no key" same 0 "$(keys true)"
done
sql -d postgres -c "DROP DATABASE $PGDATABASE"
finish_checks
