escfs-serve(1)

# NAME

escfs-serve - share a store with other users and hosts

# SYNOPSIS

*escfs serve* *--listen* _ADDRESS_... [*--tls-cert* _FILE_ *--tls-key* _FILE_] [_OPTION_...]

# DESCRIPTION

*escfs serve* lets clients use a store without access to its files or its key.
The store may be a directory or etcd. The clients may be *escfs* itself,
Pulumi's *esc* or the ESC SDKs, and each user has the same permissions as in a
mount.

To share the system's store with every user of this machine, start the units
that come with escfs. Users' commands then find _/run/escfs.sock_ automatically:

```
systemctl enable --now escfs-serve.socket escfs-serve.service
```

To serve other hosts as well, run *systemctl edit escfs-serve.service* and add a
port with TLS:

```
[Service]
Environment="SERVE_OPTIONS=--listen :8443 --tls-cert /etc/escfs/tls.pem --tls-key /etc/escfs/tls.key"
```

Each remote client needs a token. *escfs-token*(1) shows how to create one and
connect with it, and *escfs-api*(7) lists the REST routes.

The server stays in the foreground and logs to standard error. It also runs the
store's rotation schedules. Any number of servers may share one store.

# OPTIONS

*--listen* may be repeated, in any of its three forms.

*--listen* _HOST_:_PORT_
	Listen on every address of _HOST_, or on all addresses if _HOST_ is empty.
	Put an IPv6 address in brackets. Port 0 picks a free port and logs it. Any
	address other than loopback needs TLS.

*--listen* unix:_PATH_
	Create a Unix socket to which every user can connect. A leftover socket
	with no listener is replaced. Anything else at _PATH_ is an error.

*--listen* systemd
	Use the sockets that systemd passes in.

*--tls-cert* _FILE_, *--tls-key* _FILE_
	The certificate with its chain, and its key, both in PEM. The key must have
	no passphrase. With these options, every port accepts only TLS 1.2 and 1.3.

*--ttl* _DURATION_
	How long to reuse a secret that was read from a provider. The default is
	60s.

*--stale* _DURATION_
	How long to serve a provider's last result while the provider is down. This
	is off by default.

*--offline* _DURATION_
	How long to serve known values while etcd is unreachable. The default is 5m.
	*escfs-mount*(1) has more on this option and the previous two.

*--timeout* _DURATION_
	How long a client may take to send a request or receive a reply. The
	default is 30s.

*--max-connections* _COUNT_
	The limit on all connections. The default is 2048.

*--max-peer-connections* _COUNT_
	The limit on connections from one peer, which is a local user, an IPv4
	address or an IPv6 /64. The default is 128. All clients behind a proxy
	count as one peer, so raise the limit if you use a proxy.

# AUTHENTICATION

## With a token

A request with the header *Authorization: token* _TOKEN_, or
*Authorization: Bearer* _TOKEN_, runs as the token's user. In its audit records,
the executable field reads *token* _NAME_ *from* _ADDRESS_.

## On a Unix socket

A request without that header runs as the process that connected, with the user
and groups that the process had when it connected. Two kinds of process need a
token even here:

- a process in another pid namespace, because root in a container can pose as
  any user;
- root or the store's owner in another user namespace.

The store's owner is the user who runs the server.

## Failed logins

A failed login gets 401 and is audited as *login*. In one minute the server
audits at most 11 failures for each peer, and 100 in all.

After a peer has failed 10 times in a minute, its requests to a TCP port that
carry no token get 429 with *Retry-After* for the rest of that minute. Requests
that carry a token are never throttled: a valid token always works, and an
expired or removed one always gets 401. The server keeps these counts for 4096
peers.

# MONITORING AND DISCOVERY

*GET /healthz*
	Reads from the store, and answers 200 with *{"store":"ok","audit":"ok"}*.
	If the store or the audit log is not working, the answer is 503 and that
	member is *failing*. This route needs no login.

*GET /metrics*
	Counts replies, time spent on them, failed logins, connections, waiting
	requests and sessions, in the Prometheus text format. Any user who is logged
	in may read the metrics, since they name no user and no environment.

*GET* _PATH_*/.well-known/openid-configuration*, *GET* _PATH_*/.well-known/jwks*
	The OIDC discovery document and keys; see *escfs-oidc*(7). _PATH_ is the
	path of *issuer* in _config.yaml_, with */v2* added for the second issuer.
	These routes need no login.

# SIGNALS

*SIGHUP*
	Reload the certificate and its key. If the new files are invalid, the server
	keeps the old ones.

*SIGTERM*, *SIGINT*
	Stop listening, finish the requests in progress, write the audit log and
	exit. Provider calls get 5 seconds to finish; a second signal ends them at
	once.

# EXIT STATUS

[[ 0
:[ The server was stopped by a signal.
|  1
:  The server failed, or lost audit records while stopping.
|  2
:  The command line is wrong.

In a build with *-Dserver=disabled*, *serve* always fails. *token* still works.

# LIMITS

## Size of a request

[[ *What*
:[ *Limit*
:[ *When exceeded*
|  Headers
:  16 KiB
:  400
|  Body
:  32 MiB
:  413
|  Request without a valid login
:  32 KiB
:  401; the rest is discarded
|  Requests over 32 KiB at one time
:  32 in all, 4 for each user
:  the others wait to be read

## Time

[[ *What*
:[ *Limit*
:[ *When exceeded*
|  Sending a whole request, or receiving a whole reply
:  *--timeout*
:  the connection is closed
|  Idle connection
:  *--timeout*, or 4 times that after a login
:  the connection is closed
|  A request that waits for changes
:  5/6 of *--timeout*
:  an empty answer

## Connections

When *--max-connections* is reached, a new connection replaces an existing one.
The server picks, in this order:

. the oldest connection that has not logged in;
. the oldest idle connection;
. a connection that is still sending a request or receiving a reply.

When a peer reaches *--max-peer-connections*, the server picks only from that
peer's connections, and only from the first two kinds. If there is nothing to
replace, it closes the new connection.

## Concurrent requests

[[ *What*
:[ *Limit*
:[ *When exceeded*
|  Threads
:  256 in all, 16 for each user
:  requests queue
|  Queued requests of one user
:  1/4 of *--max-connections*, once 3/4 of the connections are in use
:  429
|  Requests of one user that wait for changes
:  1/2 of *--max-connections*
:  429

An unsent reply of more than 1 MiB counts as one of its user's threads.

Two kinds of request use no thread, and so never queue: opening a cached
environment that has no providers, and reading up to 8 KiB and 128 values of it.

## Memory

Each request has 1 MiB of its own. It takes anything more from a shared pool of
128 MiB, and holds that memory until its reply is sent.

When the pool is empty, large requests take turns. One request at a time may use
as much as *escfs-language*(5) allows for an evaluation, and the same amount again
for its reply. If one turn lasts 20 seconds, the waiting requests get 429.

Unsaved definitions take turns in the same way, but have a separate pool of
32 MiB. An unsaved definition that needs more than 96 MiB, including its reply,
gets 413.

In addition, the server holds a cache of 256 MiB and the sessions described in
*escfs-api*(7).

## Account names

One request from an *escfs* client may name up to 2048 users and groups. The
server remembers up to 50000 names that have no account on its host. After that,
it refuses requests that contain a new such name until you restart it.

# NOTES

Errors are JSON, such as *{"code":404,"message":"..."}*, and replies have
*Cache-Control: no-store*. Four errors are HTML and lack that header: a request
that is not HTTP, an unknown method, headers that are too large, and a body that
is too large.

An open reaches the audit log within a second. If the log cannot be written,
opens start to fail once the audit buffer is full. If a server ends without
writing some records, a _gap_ record marks the loss the next time that this host
uses the store.

# SEE ALSO

*escfs*(1), *escfs-token*(1), *escfs-login*(1), *escfs-api*(7), *escfs-etcd*(7),
*escfs-security*(7)
