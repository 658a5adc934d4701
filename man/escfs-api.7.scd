escfs-api(7)

# NAME

escfs-api - the ESC REST API that escfs serve answers

# DESCRIPTION

*escfs serve* answers the requests of Pulumi's ESC clients: *esc*, *pulumi env*,
the ESC SDKs and the External Secrets Operator. Each request is made as a user,
under the same policy as the mount; *escfs-serve*(1) covers tokens and TLS.

```
auth="Authorization: token $PULUMI_ACCESS_TOKEN"
env=https://esc.example.com/api/esc/environments/myorg/app/prod
id=$(curl -H @- -X POST "$env/open" <<<"$auth" | jq -r .id)
curl -H @- "$env/open/$id?property=db.password" <<<"$auth" | jq -r .value
```

Give *esc* the server's URL in *PULUMI_BACKEND_URL*, and the operator an *apiUrl*
that ends in _/api/esc_. *The TypeScript SDK drops the port from its URL*, as the
Go SDK does by default, and would send the token to port 80 or 443. In TypeScript,
set *config.basePath* to the whole _.../api/esc_ URL after making the client.

The tests run version 0.12.4 of the TypeScript SDK. The other clients were not run:
their requests are replayed. Nothing was compared with the live Pulumi Cloud.

# ROUTES

_O_ is _/api/esc/environments/ORG_, _E_ is _O/PROJECT/ENV_, and _EV_ is _E_ or
_E/versions/VERSION_, with a number or a tag. The last column is what the user
needs on the environment; see *escfs-security*(7).

[[ *Route*
:[ *Does*
:[ *Takes*
|  GET _/api/esc/environments_, _O_
:  lists what *ls* would find
:  \-
|  POST _O_
:  creates
:  wx above it
|  GET _EV_, HEAD _E_
:  the definition, with ciphertext
:  r
|  GET _EV/decrypt_
:  the definition in clear
:  rwx
|  PATCH _E_
:  saves
:  rwx
|  DELETE _E_
:  deletes
:  admin
|  POST _E/clone_
:  clones
:  rwx
|  POST _EV/open_, GET _E/open/ID_
:  opens a session, and reads it
:  rx
|  POST _EV/check_
:  evaluates without providers
:  rx
|  POST _O/yaml/open_, _O/yaml/check_, GET _O/yaml/open/ID_
:  the same for an unsaved definition
:  rx on imports
|  GET _E/versions_
:  revisions, newest first
:  r
|  POST _E/versions/VERSION/retract_
:  retracts
:  rwx
|  _E/versions/tags_[_/TAG_], GET _E/versions/VERSION/tags_
:  revision tags
:  r; rwx to change
|  _E/tags_[_/TAG_]
:  environment tags
:  r; rwx to change
|  GET, PATCH _E/settings_
:  _deletionProtected_, _historyReadable_
:  r; admin to change
|  GET _EV/referrers_
:  importers
:  r
|  POST _E/rotate_
:  rotates
:  rwx, and rx on imports
|  GET _E/rotate/history_
:  rotations, newest first
:  r
|  _E/schedules_[_/ID_], POST _.../pause_, _.../resume_, GET _.../history_
:  the schedule and its runs
:  r; rwx to change
|  GET _/api/orgs/ORG/auditlogs/v2_
:  the audit log
:  admin

A save is unconditional unless its request has *If-Match* or *ETag*, with the
*ETag* of a GET, a HEAD or the last save.

A revision that is neither the latest nor tagged takes rwx to open or check, unless
_historyReadable_ is set. A retraction with no _replacement_ gives 400 if the revision has tags.

A route refuses what it would otherwise ignore, with 400: a query parameter or a member
of the body that it does not know, such as _environmentOverrides_; one that has two values;
a body, if it takes none; and a precondition on any change but a save. An empty parameter,
and a member that is null, empty, 0 or false, ask for nothing and are let through.

# ERRORS

A failure is _{"code": STATUS, "message": TEXT}_. A definition with errors gives
400 and _{"diagnostics": [...]}_ alone, because *esc open* exits 0 if that has a *code*.

[[ *400*
:[ a bad request, or something that escfs lacks
|  *403*
:  the policy refuses it
|  *404*
:  no such route, environment, revision, tag, session or property; a retracted revision
|  *409*
:  it exists already, has changed since it was read, or is protected against deletion
|  *413*, *429*
:  past a limit; see *escfs-serve*(1)

# SESSIONS

An open evaluates once, and its session gives those values however often it is read.
It lasts for its *duration*, or until the first credential in it expires. Only the user who
opened it can read it, with any of their tokens, and only from the process that
opened it: a load balancer must keep a client on one server.

Each read is checked and audited, as the event _read_. It gives 403 while the user
cannot open the environment, or an import's grant is not in force. The session ends
when the revision or one that it imports is retracted, or its environment is deleted.

An open is never refused for lack of room. Past a user's limits, that user's oldest
sessions end; past the server's, the oldest of whoever has the most. Sessions of a revision
that calls no provider and does not read *context.pulumi* share one evaluation.

# UNSAVED DEFINITIONS

The user needs rx on each environment that the definition imports or refers to.
To open one that itself calls a provider, the user also needs wx on the org.
It is audited under the org's name, and in the log of each import.

It has no key: pasted ciphertext is an error in an open, and secret and unknown in a check.
Without *showSecrets=true*, so are the secrets of its imports. It gets no OIDC token, even for a
login that an import declares, and cannot call a plug-in that _config.yaml_ limits to some
environments. Only root and the store's owner may call the other plug-ins from an unsaved
definition.

# LIMITS

[[ A session's duration
:[ 1h by default; a longer one than 24h is cut to that
|  One user's sessions
:  4,096, and 256 MiB or the newest alone
|  All sessions
:  32,768, and 1 GiB
|  A page
:  1,000 environments; 500 of anything else
|  A reply
:  512 MiB
|  An unsaved definition
:  96 MiB of memory, and a reply of 32 MiB
|  Rotations, and runs of a schedule, kept
:  the last 100 of each

# DIFFERENCES FROM PULUMI CLOUD

- There are no webhooks, drafts, change requests, open requests or token exchange.
  There are no stacks either, so *pulumi up* cannot use this server as its backend.
- Decrypting and cloning take rwx, since they show providers' inputs.
- A value has no *trace.base*, and an expression no *base*: what is overridden may be a secret.
  *exprs* has only the definition's own text, without *symbol*, *interpolate* or *access*.
  Replies have no *schema* or *executionContext*.
- An empty definition is refused; save _values: {}_. A save keeps each rotator's state,
  whatever the text says; see *escfs-rotation*(7).
- A clone of an earlier *version* cannot preserve the history.
- An environment has one schedule, which rotates all of it. Whoever last made, changed or resumed it
  is the user it runs as. A single run whose time passed during a pause is made on resuming.
  Only the API pauses and resumes; *escfs env schedule* shows the next run of a paused one as _never_.
- The history of rotations has those that reached their rotators. Only a user with rwx is told why one failed.
- The *created* time of a tag or a schedule is that of its last change.
- The audit log is oldest first, and has what the user is admin of. *startTime* and *endTime* are
  inclusive, in seconds since 1970. An event with no name in Pulumi Cloud is _environment-_ and its
  name in *escfs-security*(7); one that was refused is _environment-unauthorized-_ and that.
- JSON cannot carry bytes that are not UTF-8, so a read or a check that has them gives 400 and names
  the key; use _fn::toBase64_. Other properties can still be read, and an escfs client gets the bytes intact.
- A read of a whole session, or of its variables or files, gives 400 if an import of another owner sets a
  variable that steers a loader or an interpreter; see *escfs-security*(7).

Three replies depend on the *User-Agent*. The TypeScript SDK gets 204 in place of 200 for a create or a
delete from version 0.13 on, and _\-\-\-_ before a definition that is JSON, which it would
misread. The Go SDK, which refuses members that it does not know, gets no *retracted* in a revision.

# THE PROTOCOL OF ESCFS CLIENTS

A server announces its own protocol with the header *Escfs-Protocol: 1* in its
reply to *GET /api/user*. An *escfs* client that finds the header uses that
protocol, so it has the commands that the ESC API lacks, gets binary values
intact, and learns of changes at once.

An operation is *POST /api/escfs/v1/*_NAME_. The request and the reply are each
one bencode dictionary. The status is 200 once the operation has run, and the
member *outcome* is *ok* or the name of an errno, such as *EACCES*, with a
*message*. Users and groups travel by name, or by number if they have none.

Later versions add operations and members, and change none. A client ignores
the members that it does not know. A server refuses them with status 400, since
one may have asked for less to be done.

A client sends a read again after a broken connection, but not a change: it
then says that the outcome is not known. It waits 10 seconds for a reply, and 4
more for each MiB that it sent. It waits 5 minutes for an evaluation, a
rotation, a rollback, a clone, *apply*, the audit log and new OIDC keys.

Through a server, a command differs from one on the store itself in these ways:

- *env set*, *env rm* with a path, *env import* and *env provider* read the
  definition before they save it, and *env set* reads the static values too.
  The audit log shows those opens.
- Providers run on the server, with its configuration and its leases.
- The files of one *apply* must fit in one request, of 32 MiB.
- *oidc publish* writes its files with the keys as they are, then has new keys
  stored, then writes the files again. If only the second write fails, it says
  so; publish again before rotating.

A mount is told the names of the environments that changed and of all that
import them, if its user could list them. It is told to read everything again
when an org or a project changes, which includes making an environment in it,
when an environment is deleted or a grant revoked, and when it reaches another
server or one that has restarted.

# SEE ALSO

*escfs-serve*(1), *escfs-cloud*(7), *escfs-security*(7), *escfs-rotation*(7)
