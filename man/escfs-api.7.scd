escfs-api(7)

# NAME

escfs-api - the ESC REST API that escfs serve answers

# DESCRIPTION

*escfs serve* implements the REST API of Pulumi ESC. You can call it with *curl*,
or point Pulumi's clients at it: *esc*, *pulumi env*, the ESC SDKs and the
External Secrets Operator.

To read a value, open the environment and then read from the session that the
open returns:

```
auth="Authorization: token $PULUMI_ACCESS_TOKEN"
env=https://esc.example.com/api/esc/environments/myorg/app/prod
id=$(curl -H @- -X POST "$env/open" <<<"$auth" | jq -r .id)
curl -H @- "$env/open/$id?property=db.password" <<<"$auth" | jq -r .value
```

The token comes from *escfs token new*. Each request runs as the token's user,
who has the same permissions as in a mount. *escfs-serve*(1) explains how to
start the server and set up TLS.

# CONNECTING A CLIENT

*esc*
	Set *PULUMI_BACKEND_URL* to the server's URL.

External Secrets Operator
	Set *apiUrl* to the server's URL followed by _/api/esc_.

TypeScript and Go SDKs
	*The TypeScript SDK drops the port from the URL*, and so does the Go SDK by
	default. They would then send your token to port 80 or 443. In TypeScript,
	create the client and then set *config.basePath* to the whole URL, ending
	in _/api/esc_.

# ROUTES

The tables abbreviate three paths:

[[ _O_
:[ _/api/esc/environments/ORG_
|  _E_
:  _O/PROJECT/ENV_
|  _EV_
:  _E_ for the latest revision, or _E/versions/VERSION_ with a number or a tag

The last column is the permission that the user needs on the environment; see
*escfs-security*(7).

## Reading values

[[ *Route*
:[ *Action*
:[ *Permission*
|  POST _EV/open_
:  open a session
:  rx
|  GET _E/open/ID_
:  read a session
:  rx
|  POST _EV/check_
:  evaluate without calling providers
:  rx
|  POST _O/yaml/open_, GET _O/yaml/open/ID_, POST _O/yaml/check_
:  the same for an unsaved definition
:  rx on its imports

Opening or checking a revision that is neither the latest nor tagged needs rwx,
unless the environment's _historyReadable_ setting is on.

## Environments and definitions

[[ *Route*
:[ *Action*
:[ *Permission*
|  GET _/api/esc/environments_, GET _O_
:  list the environments that *ls* would show
:  none
|  POST _O_
:  create an environment
:  wx on the directory above it
|  GET _EV_, HEAD _E_
:  get the definition, with secrets encrypted
:  r
|  GET _EV/decrypt_
:  get the definition, with secrets in clear
:  rwx
|  PATCH _E_
:  save a definition
:  rwx
|  DELETE _E_
:  delete the environment
:  admin
|  POST _E/clone_
:  clone the environment
:  rwx
|  _E/tags_[_/TAG_]
:  environment tags
:  r; rwx to change
|  GET, PATCH _E/settings_
:  _deletionProtected_ and _historyReadable_
:  r; admin to change
|  GET _EV/referrers_
:  list the importers
:  r

By default a save overwrites whatever is stored. To save only if nobody else has
saved in the meantime, take the *ETag* from a GET, a HEAD or your last save, and
send it in an *If-Match* or *ETag* header.

## Revisions

[[ *Route*
:[ *Action*
:[ *Permission*
|  GET _E/versions_
:  list revisions, newest first
:  r
|  POST _E/versions/VERSION/retract_
:  retract a revision
:  rwx
|  _E/versions/tags_[_/TAG_], GET _E/versions/VERSION/tags_
:  revision tags
:  r; rwx to change

To retract a revision that has tags, name a _replacement_. Without one the
request gets 400.

## Rotation and audit

[[ *Route*
:[ *Action*
:[ *Permission*
|  POST _E/rotate_
:  rotate credentials
:  rwx, and rx on the imports
|  GET _E/rotate/history_
:  list rotations, newest first
:  r
|  _E/schedules_[_/ID_], POST _.../pause_, POST _.../resume_, GET _.../history_
:  the schedule and its runs
:  r; rwx to change
|  GET _/api/orgs/ORG/auditlogs/v2_
:  read the audit log
:  admin

# ERRORS

The body of a failure is _{"code": STATUS, "message": TEXT}_.

[[ *Status*
:[ *Meaning*
|  400
:  The request is malformed, or asks for a feature that escfs lacks.
|  403
:  The user lacks the permission.
|  404
:  The route, environment, revision, tag, session or property does not exist, or the revision is retracted.
|  409
:  The item already exists, has changed since it was read, or is protected against deletion.
|  413, 429
:  A limit was exceeded; see *escfs-serve*(1).

A definition with errors gets 400 with the body _{"diagnostics": [...]}_. That
body has no *code*, because *esc open* would exit with 0 if it had one.

The server never silently ignores part of a request. It answers 400 to:

- an unknown query parameter or body member, such as _environmentOverrides_;
- a parameter or member that has two values;
- a body on a route that takes none;
- a precondition on any change other than a save.

An empty parameter is accepted, and so is a member that is null, empty, 0 or
false, because these ask for nothing.

# SESSIONS

An open evaluates the environment once. Every read of the session returns those
same values.

Only the user who opened a session can read it, with any of their tokens. The
session exists only in the server process that opened it, so a load balancer
must keep each client on one server.

The server checks permissions again on every read, and audits the read as the
event _read_. A read gets 403 while the user cannot open the environment, or
while the grant for one of its imports is not in force.

A session ends when:

- its *duration* is over, or the first credential in it expires;
- its revision, or a revision that it imports, is retracted;
- its environment is deleted;
- the server needs the room.

The server never refuses an open for lack of room. If a user exceeds the
per-user limits, that user's oldest sessions end. If the server exceeds its
total, the oldest sessions of the user who has the most end. Sessions of one
revision share a single evaluation, unless the revision calls a provider or
reads *context.pulumi*.

# UNSAVED DEFINITIONS

The _O/yaml_ routes evaluate a definition that is sent in the request. The user
needs rx on every environment that the definition imports or refers to. To open
a definition that calls a provider itself, the user also needs wx on the org.
The request is audited under the org's name, and in the log of each import.

An unsaved definition can do less than a stored one:

- It has no encryption key. Pasted ciphertext is an error in an open. A check
  reports the value as secret and unknown.
- A check also reports the secrets of its imports as secret and unknown, unless
  the request has *showSecrets=true*.
- It gets no OIDC token, even for a login that an import declares.
- It cannot call a plug-in that _config.yaml_ limits to certain environments.
  It can call other plug-ins only if the user is root or the store's owner.

# LIMITS

[[ *What*
:[ *Limit*
|  Duration of a session
:  1h by default; a request for more than 24h gets 24h
|  Sessions of one user
:  4,096 sessions and 256 MiB; the newest is kept even if it is larger
|  Sessions of all users
:  32,768 sessions and 1 GiB
|  One page of a list
:  1,000 environments, or 500 of anything else
|  One reply
:  512 MiB
|  An unsaved definition
:  96 MiB of memory, and a reply of 32 MiB
|  History
:  the last 100 rotations, and the last 100 runs of a schedule

# DIFFERENCES FROM PULUMI CLOUD

## Missing features

- There are no webhooks, drafts, change requests or open requests, and there is
  no token exchange.
- There are no stacks, so *pulumi up* cannot use this server as its backend.

## Definitions and values

- Decrypting and cloning need rwx, because both reveal the inputs of providers.
- An empty definition is refused. Save _values: {}_ instead.
- A save keeps the stored state of each rotator, whatever state the text has;
  see *escfs-rotation*(7).
- A clone of an earlier *version* cannot preserve the history.
- Values have no *trace.base* and expressions have no *base*, because the
  overridden value may be a secret.
- *exprs* holds only the definition's own text, without *symbol*, *interpolate*
  or *access*. Replies have no *schema* or *executionContext*.
- JSON cannot carry bytes that are not UTF-8. A read or a check that includes
  such a value gets 400 with the name of the key; wrap the value in
  _fn::toBase64_. Other properties can still be read, and an escfs client
  receives the bytes intact.
- If an import that belongs to another owner sets a variable that controls a
  loader or an interpreter, reading the whole session, its variables or its files
  gets 400; see *escfs-security*(7).

## Schedules, history and audit

- An environment has one schedule, which rotates all of its rotators. The
  schedule runs as the user who last created, changed or resumed it.
- A schedule can be paused and resumed only through the API.
  *escfs env schedule* shows the next run of a paused schedule as _never_. If the
  time of a one-off run passes during a pause, the run happens on resuming.
- The rotation history lists only rotations that got as far as calling their
  rotators. Only a user with rwx sees why a rotation failed.
- The *created* time of a tag or a schedule is the time of its last change.
- The audit log is returned oldest first, and covers what the user is admin of.
  *startTime* and *endTime* are inclusive, in seconds since 1970.
- An audit event for which Pulumi Cloud has no name is called
  _environment-NAME_, with the name from *escfs-security*(7). If the action was
  refused, the event is _environment-unauthorized-NAME_.

## Replies that depend on the User-Agent

[[ *Client*
:[ *Difference*
|  TypeScript SDK 0.13 and later
:  A create or a delete returns 204 instead of 200.
|  TypeScript SDK
:  A definition that is JSON is preceded by _\-\-\-_, or the SDK would misread it.
|  Go SDK
:  A revision has no *retracted* member, because the SDK rejects unknown members.

# THE PROTOCOL OF ESCFS CLIENTS

Besides the ESC API, a server has an RPC of its own, which the *escfs* command
and its mounts use. It has the operations that the ESC API lacks, carries binary
values intact, and reports changes at once. To call it, post a JSON object to
*/api/escfs/v2/*_OPERATION_:

```
$ curl -sS --unix-socket /run/escfs.sock http://localhost/api/escfs/v2/exists \\
    -H 'Content-Type: application/json' -d '{"name": "myorg/app/prod"}'
{"outcome":"ok","exists":true}
```

A member that is false, zero or empty is left out, so for a missing environment the
reply is _{"outcome":"ok"}_. Arguments in a query string are refused.

Log in as for the ESC API. Once the operation has run, the status is 200 whether
or not it succeeded. The member *outcome* is then *ok*, or the name of an errno
such as *EACCES* with a *message*. escfs has a few names of its own, such as
*OUTAGE*, *OVERLOADED* and *INCOMPLETE*. A malformed request gets 400 and an unknown
operation 404, and nothing is done. The source lists the operations, in
_core/service/ops.c_.

## Spelling

[[ *Type*
:[ *In JSON*
|  Bytes
:  A string, or _{"base64": "..."}_. Accept both: escfs writes the second for bytes that are not UTF-8, and for long text that is mostly escapes.
|  Integer
:  A number, or a string of decimal digits. escfs writes a string beyond 2^53 - 1, which JavaScript would round. _BigInt()_ takes both.
|  Time, duration
:  An integer of nanoseconds. Times count from 1970.
|  Flag
:  _true_ or _false_.
|  User, group
:  A string with its name, or with its number if it has no name.

An absent member counts as false, zero or empty. A message must be UTF-8, and
nest at most 256 levels deep. A request may hold a million JSON values.

The result of an evaluation, *values*, is a list of nodes, numbered from 1, with
the root last. A node is either bytes, for a string that is not secret, or an
object with a *kind* and flags such as *secret*. A scalar has its *text*, an
array has the numbers of its *items*, and an object has *members*, which are
pairs of a key and a number. *places* says where each node was defined, with a
comma after each entry. An entry is 0, or a position in the list *sources*
counted from 1, followed by the line, column and byte of the start and of the end.

## Versions

A server announces the RPC with the header *Escfs-Protocol: 2* in its reply to
*GET /api/user*. Under one number, later versions add operations and members,
and change none. A client ignores the members that it does not know. A server
refuses unknown and repeated members, since one may have asked for less to be
done.

A client that finds another number uses the ESC API instead, with the limits in
*escfs-cloud*(7). A running mount or *--watch* follows when its server is
replaced. It falls back at the first request that the server does not know, and
returns to the RPC within 10 seconds of an upgrade. A mount's local permissions
hold in both. For the order of an upgrade, see *escfs-changes*(7).

## Retries and time-outs

A client sends a read again after a broken connection, but not a change: it
then says that the outcome is not known. It waits 10 seconds for a reply, and 4
more for each MiB that it sent. It waits 5 minutes for an evaluation, a
rotation, a rollback, a clone, *apply*, the audit log and new OIDC keys.

## Commands and mounts through a server

*env set*, *env rm* with a path, *env import* and *env provider* send their change
as the steps of one *edit*, which the server applies to the latest revision. An
edit may have 10,000 paths and 1,000 patterns. Its *steps* each have a *kind*, a *path*
and a *text*, as in _{"kind": "set", "path": "db.port", "text": "5432", "secrecy":
"as-before", "form": "typed"}_.

*oidc publish* calls
*prepare-oidc*, writes its files, and then calls *publish-oidc*, which puts the
new keys to use. *read-audit* gives a page of events, and an opaque *next* to send as
the *cursor* for the following page. With the outcome *INCOMPLETE*, a list has
every item that is not damaged.

Through a server, a command differs from one on the store itself in these ways:

- Providers run on the server, with its configuration and its leases.
- The files of one *apply* must fit in one request, of 32 MiB.

A mount is told the names of the environments that changed and of all that
import them, if its user could list them. It is told to read everything again
when an org or a project changes, which includes making an environment in it,
when an environment is deleted or a grant revoked, and when it reaches another
server or one that has restarted.

# SEE ALSO

*escfs-serve*(1), *escfs-cloud*(7), *escfs-security*(7), *escfs-rotation*(7)
