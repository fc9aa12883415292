#!/usr/bin/env bash
# usage: scripts/cluster.sh start|env|stop|remove DIRECTORY
# Keeps a private cluster for development.
#   start    create it if need be, build and install this checkout, start it, and print "env"
#   env      print the commands that point a shell at it
#   stop     stop it and keep its data
#   remove   stop it and delete the directory

source "$(dirname "$0")/lib/cluster.sh"

(($# == 2)) || usage
dir=$(realpath -m "$2")
case $1 in
  start)
    use_kept_cluster "$dir"
    cluster_env "$dir"
    ;;
  env | stop | remove)
    is_cluster "$dir" || die "$dir is not a private cluster"
    "cluster_$1" "$dir"
    ;;
  *) usage ;;
esac
