#!/usr/bin/env bash
# Runs a command beside a throwaway PostgreSQL server on the loopback interface, and installs Debian's if there is none.
# The command gets its address as TEST_POSTGRES_URL, and as TEST_POSTGRES a program that takes start, stop or createdb.
set -euo pipefail

# PostgreSQL refuses to run as root.
as_owner() {
  cd "$TEST_POSTGRES_HOME"
  if [ "$(id -u)" = 0 ]; then runuser -u nobody -- "$@"; else "$@"; fi
}

control() (
  local bin=$TEST_POSTGRES_BIN
  case $1 in
    start) as_owner "$bin/pg_ctl" start --silent --wait --pgdata data --log log </dev/null >/dev/null ;;
    # As in a crash: the next start has to recover.
    stop) as_owner "$bin/pg_ctl" stop --silent --wait --pgdata data --mode immediate ;;
    createdb) "$bin/createdb" --maintenance-db "$TEST_POSTGRES_URL/postgres" "$2" ;;
  esac
)

if [ "$(basename "$0")" = control ]; then
  control "$@"
  exit
fi

find_server() {
  { command -v initdb || printf '%s\n' /usr/lib/postgresql/*/bin/initdb; } | sort -V | tail -n 1
}

[ $# -gt 0 ] || { echo "usage: $0 COMMAND..." >&2; exit 2; }
if [ ! -x "$(find_server)" ]; then
  sudo=$([ "$(id -u)" = 0 ] || echo sudo)
  $sudo apt-get update --quiet
  $sudo env DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes --no-install-recommends postgresql
fi

port=$(node --eval 'const server = net.createServer().listen(0, "127.0.0.1", () => {
  process.stdout.write(String(server.address().port));
  server.close();
})')
password=$(node --print 'require("node:crypto").randomUUID()')
TEST_POSTGRES_BIN=$(dirname "$(realpath "$(find_server)")")
TEST_POSTGRES_HOME=$(mktemp -d /tmp/codeprov-postgres.XXXXXX)
export TEST_POSTGRES_BIN TEST_POSTGRES_HOME
export TEST_POSTGRES=$TEST_POSTGRES_HOME/control TEST_POSTGRES_URL=postgres://codeprov:$password@127.0.0.1:$port
trap 'control stop 2>/dev/null || true; rm -rf "$TEST_POSTGRES_HOME"' EXIT

echo "$password" >"$TEST_POSTGRES_HOME/password"
[ "$(id -u)" != 0 ] || chown -R nobody "$TEST_POSTGRES_HOME"
ln -s "$(realpath "$0")" "$TEST_POSTGRES"
(as_owner "$TEST_POSTGRES_BIN/initdb" --pgdata data --username codeprov --pwfile password --auth scram-sha-256 \
  --encoding UTF8 --no-locale >/dev/null)
printf "listen_addresses = '127.0.0.1'\nport = %s\nunix_socket_directories = ''\n" "$port" \
  >>"$TEST_POSTGRES_HOME/data/postgresql.conf"
control start || { cat "$TEST_POSTGRES_HOME/log" >&2; exit 1; }
"$TEST_POSTGRES_BIN/postgres" --version

"$@"
