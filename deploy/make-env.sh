#!/bin/sh
# Writes fresh secrets to ./.env, for Compose or for a Kubernetes Secret.
# It keeps those that are there: under a new state key, nothing in the store could be read.
set -eu
umask 077
touch .env
[ -z "$(tail -c 1 .env)" ] || echo >> .env
for name in SIDERAIL_TOKEN SIDERAIL_REVIEWER_TOKEN SIDERAIL_STATE_KEY REDIS_PASSWORD GRAFANA_PASSWORD; do
    grep -q "^$name=." .env || echo "$name=$(od -An -v -N32 -tx1 /dev/urandom | tr -d ' \n')" >> .env
done
chmod 600 .env
echo "The secrets are in .env"
