escfs-serve(1)

# NAME

escfs-serve - serve the ESC API, and make tokens for it

# SYNOPSIS

*escfs serve* *--listen* _ADDRESS_... [*--tls-cert* _FILE_ *--tls-key* _FILE_] [_OPTION_...]++
*escfs token new* _NAME_ [*--user* _USER_] [*--group* _GROUP_]... [*--expires* _DURATION_]++
*escfs token ls* [*--output json*] [*--utc*] [*--pager* _CMD_]++
*escfs token rm* _NAME_ [*--user* _USER_]

# DESCRIPTION

*serve* gives a store in a directory or in etcd to clients that hold neither the
store nor its key: *escfs* itself, Pulumi's *esc* and the ESC SDKs. Access is
judged as in a mount. *escfs-api*(7) lists the routes. The server stays in the
foreground, logs to standard error and runs rotation schedules. Any number may
share a store.

# OPTIONS

*--listen* _HOST_:_PORT_
	Listens on each address of _HOST_, or with no _HOST_ on all. An IPv6 address
	goes in brackets. Port 0 takes a free port, which the log names. Any address
	but the loopback's needs TLS. *--listen* may be repeated.

*--listen* unix:_PATH_
	Makes a socket that every user may connect to. A socket that no one listens
	on is replaced; anything else at _PATH_ is an error.

*--listen* systemd
	Takes the sockets that systemd passes.

*--tls-cert* _FILE_, *--tls-key* _FILE_
	A certificate with its chain, and its key with no passphrase, in PEM. Every
	port then takes only TLS 1.2 and 1.3.

*--ttl* _DURATION_, *--stale* _DURATION_, *--offline* _DURATION_
	As the options of *escfs-mount*(1), and by default 60s, off and 5m.

*--timeout* _DURATION_, *--max-connections* _COUNT_, *--max-peer-connections* _COUNT_
	See LIMITS.

# WHO IS CALLING

A request with *Authorization: token* _TOKEN_, or *Bearer*, is from the token's
user. Its audit records have *token* _NAME_ *from* _ADDRESS_ as their executable.

On a Unix socket, a request with no such header is from the process that
connected, with the user and groups that it had then. A process in another pid
namespace needs a token, since the root of a container can be any user. So does
root, or the store's owner, in another user namespace. The store's owner is the
user who runs the server.

A failed login gives 401, and is audited as *login*. A request with a token is never
held back: one that has ended always gets 401, and one that is in force always works.
After 10 failures in a minute, a peer's requests to a port with no token at all get
429 with *Retry-After* for the rest of that minute. Up to 11 failures of a peer, and
100 in all, are audited in a minute. The server keeps count for 4096 peers.

# TOKENS

*token new* prints a token and nothing else. Only its hash is stored, so it
cannot be shown again. _NAME_ is up to 64 letters, digits, dots, hyphens and
underscores, and one user's names are distinct. A user has up to 100 tokens.

*--user* _USER_
	For root or the store's owner. Only root makes a token for root.

*--group* _GROUP_
	Gives the token only the groups that are named, which must be your own unless
	you are root or the store's owner. The default is your groups or, with
	*--user*, those that the user database gives that user.

*--expires* _DURATION_
	By default 30d, and at most 3650d.

A token never gives more than its issuer has:

- For a user whom the user database knows, a group counts only while the database
  lists the user in it, as the server's host sees it, to within 5 seconds. Only root
  or the store's owner can give a token another group, with *--group*.
- A group of the user's that the token lacks gives nothing, but an entry that
  shuts that group out shuts the token out too.
- A token that is made with a token expires no later, and ends when that one is
  removed. Such a line is up to 4 tokens long.

A token with no group creates environments in the group *-*_USER_, which no other
user is in.

Users and groups are stored by name, so a token means the same on hosts whose
numbers differ. A token works only on a host that has its account, so deleting an
account ends its tokens. The host that made a token removes it as soon as it finds the
account gone: when the token is used or listed there, and otherwise within an hour if a
server runs there. Other hosts only refuse it while they lack the account. Until it is removed,
making the account again revives it; to be
sure, run *token rm* before deleting an account. While the user database fails, a server keeps its last answer
for each user, gives 503 if it has none, and makes no token.

*token ls* shows your tokens or, to root and the store's owner, everyone's. Its
JSON is *{"tokens":[{name,user,groups,created,creatorLogin,creatorName,expires}]}*.

*token rm* holds for the next request to any server, and ends those that wait
for news. With etcd it holds once a server has the news; one that is cut off
from etcd goes on taking the tokens that it knows for *--offline*. Servers clear
expired tokens from the store every hour, but not because a clock has jumped ahead.

# ROUTES OF THE SERVER

*GET /healthz*
	Needs no login. It reads from the store, and gives 200 with
	*{"store":"ok","audit":"ok"}*, or 503 with *failing* for either.

*GET /metrics*
	For any user, since it names no user and no environment. It counts replies,
	time spent on them, failed logins, connections, waiting requests and sessions,
	in the text format of Prometheus.

*GET* _PATH_*/.well-known/openid-configuration*, _PATH_*/.well-known/jwks*
	Need no login. _PATH_ is the path of _issuer_ in config.yaml, with */v2* added
	for the second issuer. See *escfs-oidc*(7).

# LIMITS

A peer is a local user, an IPv4 address or an IPv6 /64. All clients behind a
proxy are one peer, so raise *--max-peer-connections* there.

[[ *What*
:[ *Limit*
:[ *Beyond it*
|  Headers
:  16 KiB
:  400
|  Body
:  32 MiB
:  413
|  Request with no valid login
:  32 KiB
:  401; the rest is thrown away
|  Larger requests at once
:  32, and 4 for a user
:  they wait to be read
|  Time to send a whole request
:  *--timeout*, 30s
:  closed
|  Time to take a whole reply
:  the same
:  closed
|  Idle time
:  the same; 4 times that after a login
:  closed
|  Connections
:  *--max-connections*, 2048
:  see below
|  Connections of a peer
:  *--max-peer-connections*, 128
:  see below
|  Threads
:  256, and 16 for a user
:  requests queue
|  Unsent reply of over 1 MiB
:  counts as a thread of its user
:  requests queue
|  Memory of all requests
:  see below
:  they take turns; 429 if one turn lasts 20s
|  Memory of an unsaved definition and its reply
:  96 MiB
:  413
|  Queued requests of a user
:  a quarter of *--max-connections*, once 3/4 are in use
:  429
|  Wait for news
:  5/6 of *--timeout*
:  an empty answer
|  Waiting requests of a user
:  half of *--max-connections*
:  429

At a limit on connections, a new one replaces the oldest that has not logged in,
or else the oldest that is idle, or else one that is still sending a request or
taking a reply. At a peer's limit, only that peer's are replaced, and only the
first two kinds. If there is none to replace, the new one is closed.

Opening a cached environment with no providers takes no thread, and neither does
reading up to 8 KiB and 128 values of it, so these do not queue.

Each request has 1 MiB of memory, and takes any more from 128 MiB that all share, until
its reply is sent. When that is used up, one request at a time may go on to what
*escfs-language*(5) allows an evaluation, and as much again for its reply. Unsaved
definitions take turns in the same way, but share 32 MiB of their own. The cache,
of 256 MiB, and the sessions of *escfs-api*(7) come on top.

A request of *escfs* names up to 2048 accounts. Once the server knows 50000 names
that its host lacks, it refuses requests with a new one until it is restarted.

Errors are JSON, *{"code":404,"message":"..."}*. The exceptions are a request
that is not HTTP, an unknown method and the first two limits, which get HTML.
Every other reply has *Cache-Control: no-store*.

Opens are audited within a second. If the log cannot be written, they fail once
its buffer is full. If a server ends with records that it has not written, the log
gets a _gap_ for them when this host next uses the store.

# SIGNALS

*SIGHUP*
	Reads the certificate and its key again. If they are bad, the old ones stay.

*SIGTERM*, *SIGINT*
	Stops listening, answers the requests in hand and writes the audit log.
	Providers get 5 seconds, or until a second signal.

# EXIT STATUS

0 after a stop, 1 after a failure or a stop that lost audit records, 2 for bad usage. A build with
*-Dserver=disabled* has *token*, but its *serve* fails.

# EXAMPLES

Give every user of this machine the system's store. Their commands find
/run/escfs.sock by themselves:

```
systemctl enable --now escfs-serve.socket escfs-serve.service
```

Serve other hosts too, with *systemctl edit escfs-serve.service*:

```
[Service]
Environment="SERVE_OPTIONS=--listen :8443 --tls-cert /etc/escfs/tls.pem --tls-key /etc/escfs/tls.key"
```

Make a token for a job that runs elsewhere:

```
escfs token new deploy --user ci --expires 90d
```

# SEE ALSO

*escfs*(1), *escfs-api*(7), *escfs-cloud*(7), *escfs-etcd*(7), *escfs-security*(7)
