#!/bin/sh
# What a user wrote against escfs 0.1. It must pass with every later version: add, never change.
#
# It needs root, escfs on the PATH, ESCFS_STORE and ESCFS_CONFIG_DIR naming nothing yet, and an
# empty working directory on a tmpfs.
# shellcheck disable=SC2016 # ${...} in single quotes is for escfs
set -eu

app=myorg/app/prod
esc=$PWD/esc
server=

finish() {
	[ -z "$server" ] || { kill "$server" && wait "$server"; }
	! mountpoint -q "$esc" || escfs unmount "$esc"
}
trap finish EXIT

fail() {
	echo "$*" >&2
	exit 1
}

# prints TEXT COMMAND...
prints() {
	expected=$1
	shift
	actual=$("$@") || fail "$*: status $?"
	[ "$actual" = "$expected" ] || fail "$*: printed '$actual', not '$expected'"
}

# selects JSON FILTER COMMAND...
selects() {
	expected=$1 filter=$2
	shift 2
	"$@" >reply.json || fail "$*: status $?"
	prints "$expected" jq -c "$filter" reply.json
}

# exits STATUS COMMAND...
exits() {
	expected=$1 actual=0
	shift
	"$@" >/dev/null 2>&1 || actual=$?
	[ "$actual" = "$expected" ] || fail "$*: status $actual, not $expected"
}

as_user() {
	uid=$1
	shift
	setpriv --reuid="$uid" --regid="$uid" --clear-groups "$@"
}

# Definitions

mkdir -p envs/lib
echo 'values: {db: {host: db1, port: 5432}}' >envs/lib/base.yaml
selects '"db1"' .db.host escfs eval envs/lib/base.yaml
escfs apply envs myorg --tag v1 >/dev/null
escfs env init $app -f - >/dev/null <<'END'
imports: [lib/base@v1]
values:
  db:
    password: {fn::secret: hunter2}
  hosts: [a, b]
  a/b: escaped
  environmentVariables:
    DB: ${db.host}:${db.port}
    PASSWORD: ${db.password}
END
escfs env version tag $app@stable
printf hunter3 | escfs env set $app db.password --secret -f -
echo 'MODE=fast' | escfs env import $app - --format dotenv --plaintext >/dev/null
escfs env rm $app 'hosts[1]'
escfs env tag $app team payments >/dev/null

prints "$app
myorg/lib/base" escfs env ls
prints '"hunter3"' escfs open $app db.password
prints hunter2 escfs open $app@stable db.password -f string
prints hunter2 escfs env open $app@2 db.password --format=string
prints '[secret]' escfs env get $app db.password --value string
prints hunter3 escfs env get $app db.password --value string --show-secrets
prints 'export DB="db1:5432"
export PASSWORD="hunter2"' escfs open $app@stable -f shell
prints 'DB="db1:5432"
PASSWORD="hunter2"' escfs open $app@stable -f dotenv
selects '"5432"' '."db.port"' escfs open $app -f flat-json
selects true .value.db.value.password.secret escfs open $app -f detailed
prints 'fast [secret] 5432' escfs run $app -- sh -c 'echo "$MODE $PASSWORD $1"' - '${db.port}'
exits 7 escfs run $app -- sh -c 'exit 7'
exits 1 escfs open myorg/app/missing
exits 2 escfs open $app --no-such-flag
escfs env diff $app@stable -f json | grep -q '^+.*"MODE": "fast"'

escfs env clone $app copy >/dev/null
escfs env settings set myorg/app/copy deletion-protected true
exits 1 escfs env rm myorg/app/copy --yes
escfs env version retract $app@3 --reason mistake
exits 1 escfs open $app@3
escfs export $app@stable exported
prints hunter2 cat exported/db/password

echo 'values: {key: {fn::rotate::password: {inputs: {length: 20}}}}' |
	escfs env init myorg/app/rotated -f - >/dev/null
escfs env rotate myorg/app/rotated >/dev/null
selects 20 '.key.current | length' escfs open myorg/app/rotated

mkdir -m 755 "$ESCFS_CONFIG_DIR/providers"
printf '#!/bin/sh\njq "{value: {got: .inputs.word}, ttl: 60}"\n' >"$ESCFS_CONFIG_DIR/providers/echo"
chmod 755 "$ESCFS_CONFIG_DIR/providers/echo"
echo 'values: {it: {fn::open::echo: {word: hello}}}' | escfs env init myorg/app/dynamic -f - >/dev/null

# The mount

mkdir "$esc"
escfs mount -o ttl=5m,stale=1h "$esc"
dir=$esc/$app
selects '"ok"' .health escfs status "$esc" --output json
prints '@latest @stable a%2Fb db environmentVariables hosts' sh -c 'ls "$1" | xargs' - "$dir"
prints '7 400' stat -c '%s %a' "$dir/db/password"
prints hunter3 cat "$dir/db/password"
prints hunter2 cat "$dir/@stable/db/password"
prints hunter2 cat "$dir@stable/db/password"
prints b cat "$dir/@2/hosts/1"
prints hello cat "$esc/myorg/app/dynamic/it/got"
prints 5 cat "$dir/.esc/revision"
prints 2 cat "$dir/.esc/tags/stable"
prints '5 4 3 2 1' sh -c 'cut -f1 "$1" | xargs' - "$dir/.esc/history"
selects '{"host":"db1","password":"hunter3","port":5432}' . cat "$dir/db/.esc/values.json"
prints hunter3 sh -c '. "$1" && echo "$PASSWORD"' - "$dir/.esc/env.sh"
prints 'DB=db1:5432' head -n 1 "$dir/.esc/env.docker"

exits 1 as_user 61001 cat "$dir/db/password"
setfacl -m u:61001:rx "$dir"
prints hunter3 as_user 61001 cat "$dir/db/password"
selects '["r-x"]' '[.entries[] | select(.id == 61001).rights]' escfs env access $app --output json
escfs env access $app -x u:61001
exits 1 as_user 61001 cat "$dir/db/password"

mkdir "$esc/myorg/app/new"
echo 'values: {a: 1}' >"$esc/myorg/app/new/.esc/definition.yaml"
echo 2 >"$esc/myorg/app/new/.esc/tags/first"
prints 1 escfs open myorg/app/new@first a
escfs unmount "$esc"
selects "[\"$app/db/password\",5]" '.events[0] | [.path, .revision]' \
	escfs audit $app --event open --outcome ok --user 61001 --output json

# The server

PULUMI_ACCESS_TOKEN=$(escfs token new script --expires 1h)
export PULUMI_ACCESS_TOKEN
escfs serve --listen 127.0.0.1:0 2>server.log &
server=$!
until url=$(grep -o 'http://127.0.0.1:[0-9]*$' server.log); do
	kill -0 $server
	sleep 0.02
done
envs=$url/api/esc/environments

ask() {
	echo "Authorization: token $PULUMI_ACCESS_TOKEN" | curl -sS --noproxy '*' -H @- "$@"
}

status_of() {
	ask -o /dev/null -w '%{http_code}' "$@"
}

selects '"ok"' .store ask "$url/healthz"
selects '"root"' .githubLogin ask "$url/api/user"
selects '["base"]' '[.environments[] | select(.project == "lib").name]' ask "$envs/myorg"
id=$(ask -X POST "$envs/$app/versions/stable/open" | jq -r .id)
selects '["hunter2",true]' '[.value, .secret]' ask "$envs/$app/open/$id?property=db.password"
selects '[5,4,3,2,1]' 'map(.number)' ask "$envs/$app/versions"
selects 2 .revision ask "$envs/$app/versions/tags/stable"
selects '"payments"' .value ask "$envs/$app/tags/team"
prints 200 status_of -d '{"project": "app", "name": "api"}' "$envs/myorg"
prints 200 status_of -X PATCH -d 'values: {a: 2}' "$envs/myorg/app/api"
prints 'values: {a: 2}' ask "$envs/myorg/app/api"
prints 400 status_of -X PATCH -d 'values: {a: "${b}"}' "$envs/myorg/app/api"
prints 2 escfs --store "$url" open myorg/app/api a
prints 200 status_of -X DELETE "$envs/myorg/app/api"
selects 404 .code ask "$envs/myorg/app/api"
escfs token rm script
prints 401 status_of "$url/api/user"

# The store

escfs key rotate >/dev/null
escfs backup - | escfs --store restored restore -
prints hunter2 escfs --store restored open $app@stable db.password -f string
selects true '.records > 0' escfs --store restored audit verify --output json
echo 'All passed.'
