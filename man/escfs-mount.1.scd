escfs-mount(1)

# NAME

escfs-mount - mount environments as files, and look after the mount

# SYNOPSIS

*escfs mount* [*-f*] [*-o* _options_] _DIR_++
*escfs mount --reload* [*-o* _options_] _DIR_++
*escfs status* [*--output* text|json|prometheus] _DIR_++
*escfs unmount* _DIR_

# DESCRIPTION

*escfs mount* shows the store's environments as files under an empty directory.
To mount them, read a value and unmount:

```
mkdir /esc
escfs mount /esc
cat /esc/myorg/app/prod/db/password
escfs unmount /esc
```

*escfs-tree*(5) describes the files. To mount at boot, from systemd or fstab, see
*escfs-recipes*(7).

The next example reuses providers' results for five minutes, and for another hour
during an outage. It then gives the user _postgres_ a private mount of one tag,
and asks the first mount for its status:

```
escfs mount -o ttl=5m,stale=1h /esc
escfs mount -o root=myorg/db/prod@stable,uid=postgres /run/db-secrets
escfs status /esc --output json | jq .worker_pid
```

A mount runs as two processes. The *worker* answers file system requests, and runs
the schedules of *escfs-rotation*(7). The *supervisor* holds the mount open and
replaces the worker if it ends.

# COMMANDS

*mount* _DIR_
	Mounts on _DIR_, and returns once the mount answers. The mount runs in the
	background and logs to syslog. SIGTERM, SIGINT and SIGHUP unmount it.

*mount --reload* _DIR_
	Takes up a new escfs binary or _config.yaml_ without unmounting. See RELOADING.

*status* _DIR_
	Shows the mount's health, leases and counters. See STATUS.

*unmount* _DIR_
	Writes the remaining audit records, and unmounts. If the records cannot be
	written, the command still unmounts, says so, and exits with 1.

Only root and the user who mounted may run *status* and *mount --reload*, and only
from the mount's own pid and network namespaces.

# OPTIONS

*-f*, *--foreground*
	Stays in the foreground, and logs to standard error.

*-o*, *--options* _options_
	Sets the mount options below, separated by commas. A duration is a number of
	seconds, or has units, as in _1h30m_.

## What is mounted, and for whom

*root=*_ORG_[/_PROJECT_[/_ENV_[*@*_TAG_][/_KEY_...]]]
	Mounts only this part of the tree, which must exist. The mount follows saves
	and tag moves. To mount a single value, make _DIR_ an empty file. The
	permissions of the directories above the root are not checked. *root=/* is the
	whole tree.

*uid=*_user_, *gid=*_group_
	Makes the mount read-only and private to one user. Files have mode 0400 and
	directories 0500, as ssh and libpq require. Each open is checked against the
	access of the user who mounted, and audited under the reader's name.

	*root=* is required, to say what that user may read. The group defaults to the
	user's own.

*ro*
	Refuses every change with EROFS. escfs enforces this itself, so the kernel
	still lists the mount as _rw_.

*allow_other*
	Lets other users in, as far as each environment's permissions allow. This is
	always on when root mounts. Other users need _user_allow_other_ in
	_/etc/fuse.conf_ to use it.

## Caching and outages

*ttl=*_duration_
	How long to reuse a secret that a provider has read. The default is 60s, and 0
	turns reuse off. *escfs-tree*(5) describes these cached results, or *leases*.

*stale=*_duration_|*off*
	How much longer to serve a provider's last result while the provider is
	unreachable. The default is *off*.

*offline=*_duration_|*off*
	How long to serve cached values while etcd or a server is unreachable. The
	default is 5m. After that, opens fail with EIO until the store is back.

## Logging

*audit=strict*, *audit=lossy*
	What to do when the audit log cannot be written and its buffer is full. With
	*strict*, the default, opens fail with EIO. With *lossy*, opens go on, and a
	_gap_ event counts the records that were dropped.

*debug*, *nodebug*
	Logs what the mount is doing: each request from the kernel with its path, user,
	outcome and time; each change in the store and what it invalidates; each provider
	call and HTTP request; and each worker's start and end. The lines go to syslog at
	level _info_, or with *-f* to standard error. *escfs -v mount* means the same.
	To switch a running mount, reload it with *-o debug* or *-o nodebug*.

	Values are never logged. Paths start at the top of the tree, whatever *root=* is,
	and end in _..._ where a key is inside a secret, or may be. What the kernel
	answers from its cache, such as most calls of *stat*(2) and a refusal by a file's
	mode, never reaches the mount and so has no line.

# RELOADING

*escfs mount --reload* _DIR_ starts a new worker in place of the old one. The new
worker runs the binary that you ran the command with, and reads _config.yaml_
again. Add *-o* to change *ttl*, *stale*, *offline*, *audit* or *debug*. A reload
does not change the store, the process's environment variables or the supervisor.

If the new worker cannot open the store, the command fails and the old worker goes
on. The same happens if the new version lays out the mount's shared memory
differently; to take up such a version, unmount and mount again.

Installing a new binary is not enough. Until you reload, a crashed worker is
restarted from the old binary, even if its file has been overwritten.

# STATUS

*escfs status* exits with 0 only if *health* is _ok_, so it can serve as a health
check. It shows these fields:

[[ *Field*
:< *Meaning*
|  *health*
:  _ok_; _degraded_ if the store or the audit log is failing; _down_ if no worker answers
|  *problems*
:  Why *health* is not _ok_
|  *upgrade_due*, *notice*
:  Whether the store needs *escfs upgrade*, and if so a line that says so. *health* stays _ok_.
|  *supervisor_pid*, *worker_pid*
:  The process ids. *worker_pid* is null while there is no worker.
|  *version*
:  The worker's version
|  *uptime_seconds*
:  The age of the mount
|  *store_position*
:  A number that grows with each change that the mount learns of. Up-to-date mounts of one store show the same number.
|  *shared_bytes*
:  The memory that the mount's paths and file contents take; see MEMORY
|  *evaluations*
:  How many revisions this worker has evaluated
|  *waiting_requests*
:  How many requests are waiting for providers
|  *lease_count*, *leases*
:  The number of leases, and a list of up to 256. Each has *environment*, *provider*, *state* (_held_, _calling_ or _failing_), and *renews_in* and *expires_in* in seconds.
|  *counters*
:  Totals since mounting: *opens*, *opens_denied*, *opens_failed*, *provider_calls*, *provider_failures*, *restarts*, *reloads*, *requests_replayed*, *requests_given_up*

*--output prometheus* prints each counter as *escfs\_*_NAME_*\_total*. It adds the
gauges *escfs_up*, *escfs_healthy*, *escfs_uptime_seconds*,
*escfs_waiting_requests*, *escfs_shared_bytes* and *escfs_leases*. Every metric has
the label *mountpoint*.

# MOUNTING A REMOTE STORE

The store may be a server: *escfs serve*, or another ESC service such as Pulumi
Cloud. The server then evaluates the environments, and decides what the mount's
token may do. The server must be reachable whenever a worker starts.

## Local access

The server sees only the token, so this host keeps its own policy for which local
users may read. Each environment starts with mode 0700, owned by the user who
mounted. An environment that *escfs serve* closes to the token has mode 0000, and
refuses root too.

- *chmod*, *chown* and *setfacl* in the mount change the local policy. The change
  applies to all of that user's mounts of the same address, now and later.
- *escfs env access* changes the server's policy, not the local one.
- A default ACL applies only to what is created through the mount. A name that is
  deleted and created again inherits nothing.
- An org or project made with *mkdir* exists only on this host until it has an
  environment.

Opens and changes are audited on this host too. *escfs audit* prints the server's
records and then the local ones. With *--local* it prints only the local ones, and
does not need the server.

The local policy and log are kept in the host's state directory; see *escfs*(1).
The key beside them signs the log, and decrypts nothing else.

## Saving

The rules for saves in *escfs-security*(7) apply to this host's users, under the
local policy:

- A save needs local *rx* on everything that the definition imports.
- An environment stops opening if its owner added an import and has since lost
  *rx* on that import.
- Only root or the project's owner may reuse a deleted name. Pulumi Cloud does not
  report deleted names, so there the rule covers only names that had a local policy.

Providers run with the authority of the mount's token. Users other than the one
who mounted are therefore limited:

- They may not add _pulumi-stacks_ to a definition.
- With *escfs serve*, in an environment that another local user owns, they may add
  only the AWS, Azure, GCP, _oidc_, _password_ and _passphrase_ providers and
  rotators.
- They may keep a call to any other provider if the latest revision has it. They may
  not change its inputs, or the values that the inputs refer to. If the inputs have
  references, they may not change the list of imports either.

Whoever can edit an imported environment still controls the inputs that come from it.

## Sessions and freshness

The mount opens one *session* on the server for all readers of a revision, and
reuses it like a lease. A session lasts for *ttl*, or for half the life of its first
credential to expire if that is shorter. It holds up to 16 MiB. The status and the log show it as the
provider _session_. *stale* has no effect.

[[ *Behaviour*
:< *escfs serve*
:< *Another service*
|  A change is seen
:  within 250 ms
:  within *ttl*
|  A session is needed for
:  dynamic values
:  every value, and *stat* of a value
|  A failing provider fails
:  all dynamic values
:  all values
|  inotify reports a change
:  at once
:  once something reads, as *escfs watch* does
|  *stat* of a directory changes
:  within 250 ms
:  once something reads
|  Bytes that are not UTF-8
:  arrive intact
:  arrive as U+FFFD

With another service, *health* reflects the mount's last request.

## Outages

During an outage the mount serves cached values for the time that *offline* allows.
It never serves a value after its expiry, or after the server has refused it. A
server that stops answering without closing the connection is noticed after 35 s,
even if *offline* is shorter. Cached values are served until then.

[[ *A reader who needs*
:[ *Waits at most*
:[ *Ctrl-C ends the wait*
|  a session
:  30 s
:  yes
|  a name that is not cached
:  10 s for each request
:  no
|  a revision's static values
:  30 s
:  no

# CRASHES

A crash of the worker does not end the mount. The worker keeps its state in memory
that it shares with the supervisor: what the kernel has been told, unsaved writes,
and unwritten audit records. The supervisor itself never opens the store.

If any signal ends the worker, the supervisor starts another, which finishes the
requests that were in progress. Readers notice only a delay. Bind mounts, open
descriptors and watches keep working.

The new worker has no leases, so it calls providers again, and _.esc/errors_ no
longer shows earlier failures. An open that was in progress may be audited twice.

[[ *Failure*
:< *Result*
|  One request is in progress during 3 crashes, or 33 deaths by SIGKILL
:  That request fails with EIO.
|  No worker can start for 10 s
:  Requests fail with EIO until a worker starts.
|  The supervisor is killed
:  The worker writes the audit log and exits. The mount and its bind mounts answer ENOTCONN.
|  Both processes are killed
:  The mount answers ENOTCONN, and up to a second of audit records is lost.

To recover from ENOTCONN, run *escfs mount* again, which replaces the dead mount, or
clear it with *escfs unmount*. Then make its bind mounts again.

# MEMORY

[[ *What*
:[ *Limit*
:< *At the limit*
|  Evaluated revisions
:  256 MiB
:  The least recently used are dropped.
|  Leases
:  128 MiB
:  The least recently used are dropped.
|  Paths and file contents
:  96 MiB
:  The mount drops the contents, has the kernel drop the directories of numbered revisions, and forgets the paths that the kernel no longer holds.
|  Distinct files that one user has open
:  256 MiB
:  That user's next open fails with ENOMEM.

A forgotten path gets a new inode number and mtime when it is next used. When the
directory of a numbered revision (*@*_N_) is dropped, a watch or a mount beneath it
may end.

# KERNEL REQUIREMENTS

A mount needs Linux 5.6 or later, and refuses to start on an older kernel.

The sysctls _fs.fuse.default_request_timeout_ and _fs.fuse.max_request_timeout_ make
the kernel abort a mount that leaves a request unanswered. Both are off by default.
If one is set, escfs ends a wait for a provider with EIO after half of that timeout,
or after the usual 90 s if that is sooner. Waits for a store on the network are not
shortened, so with such a store set the timeout to at least 120 s.

# SEE ALSO

*escfs*(1), *escfs-tree*(5), *escfs-recipes*(7), *escfs-security*(7),
*escfs-cloud*(7), *escfs-etcd*(7)
