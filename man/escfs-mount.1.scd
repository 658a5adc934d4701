escfs-mount(1)

# NAME

escfs-mount - mount environments, and look after the mount

# SYNOPSIS

*escfs mount* [*-f*] [*-o* _options_] _DIR_++
*escfs mount --reload* [*-o* _options_] _DIR_++
*escfs status* [*--output* text|json|prometheus] _DIR_++
*escfs unmount* _DIR_

# DESCRIPTION

*mount* shows the environments on an empty directory, as *escfs-tree*(5)
describes, and returns once the mount answers. It logs to syslog or, with *-f*
(*--foreground*), stays in the foreground and logs to standard error. SIGTERM,
SIGINT and SIGHUP unmount. A mount also runs the schedules of
*escfs-rotation*(7). For fstab and systemd, see *escfs-recipes*(7).

*unmount* has the audit log written, and unmounts. If the last records cannot be
written, it still unmounts, says so, and exits with 1.

# OPTIONS

They follow *-o* (*--options*), between commas. A duration is seconds, or has units, as in _1h30m_.

*root=*_ORG_[/_PROJECT_[/_ENV_[*@*_TAG_][/_KEY_...]]]
	Mounts only that part of the tree, which must exist. It follows saves and
	tag moves. For a single value, _DIR_ is an empty file. The permissions of
	what is above it are not checked. *root=/* is the whole tree.

*uid=*_user_, *gid=*_group_
	Makes the mount read-only and that user's alone: files are 0400 and
	directories 0500, as ssh and libpq demand. Each open then needs the access
	of the user who mounted, and is recorded as the reader's. It needs *root=*, to
	say what that user may read. The group is the user's own by default.

*ro*
	Refuses every change with EROFS. escfs enforces this, and the kernel still
	lists the mount as _rw_.

*ttl=*_duration_
	How long a secret that a provider has read is reused: 60s by default, and
	with 0 not at all. See DYNAMIC VALUES in *escfs-tree*(5).

*stale=*_duration_|*off*
	How much longer a provider's last result is served while that provider is
	out of reach. It is off by default.

*offline=*_duration_|*off*
	How long values that are known are served while etcd or a service is out of
	reach: 5m by default. After that, opens fail with EIO until it is back.

*audit=strict*, *audit=lossy*
	What happens when the audit log cannot be written and its buffer is full:
	opens fail with EIO (the default), or they go on and a _gap_ event counts
	them.

*allow_other*
	Lets in other users, as far as each environment's permissions allow. A mount
	by root always does. Others need _user_allow_other_ in _/etc/fuse.conf_.

# A MOUNT OF A SERVICE

With *escfs serve* or Pulumi Cloud as the store, the service evaluates and decides
what the token may do. It must answer when a worker starts.

*Who on this host may read is local policy.* Each environment starts as 0700 and the
mounting user's; one that *escfs serve* closes to the token shows as 0000, and refuses root too.
*chmod*, *chown* and *setfacl* in the mount change that for every
mount of that address by that user, now and later; *escfs env access* changes the
service's own policy instead. A default ACL reaches only what is made through the
mount, and a name that is made again inherits nothing. The rules for saves in
*escfs-security*(7) hold for this host's users. A save needs *rx*, here, on all that it
imports, and an import stops opening while the user who added it owns the importer and
lacks that *rx*. Only root or a project's owner may make a deleted name again; Pulumi Cloud
does not report such names, so there this covers those that had a policy here.
An org or a project made with
*mkdir* exists only here until it has an environment.

Providers run with the authority of the mount's token. So no other user may add
_pulumi-stacks_ to a definition. On *escfs serve*, in an environment that another user owns
here, they may add only the AWS, Azure, GCP, _oidc_, _password_ and _passphrase_ providers
and rotators. A call that the latest revision has may stay, but they
may not change its inputs, the values that those refer to or, if there are such
references, the list of imports. Whoever can edit an import still chooses the inputs
that come from it.

Opens and changes are audited on this host. *escfs audit* prints the service's
records and then these; with *--local* it prints only these, and needs no service. The
policy and the log are kept in the state directory of *escfs*(1), with a key that
signs the log and opens nothing else.

One session serves all the readers of a revision, as a lease does. It lasts for
*ttl*, or half the life of its first credential to expire, and may hold 16 MiB. The
status and the log call it the provider _session_. *stale* has no effect.

[[ *From*
:[ *escfs serve*
:[ *Another service*
|  a change is seen
:  within 250 ms
:  within *ttl*
|  a session is needed for
:  dynamic values
:  every value, and *stat* of one
|  a provider that fails
:  fails all dynamic values
:  fails all values
|  inotify hears of a change
:  at once
:  once something reads; *escfs watch* does
|  bytes that are not UTF-8
:  arrive intact
:  arrive as U+FFFD

Through an outage, known values are served for *offline*, but never past an expiry or
after a refusal. A reader waits at most 30 s for a session, and can be interrupted; for
a name that is not yet known it waits 10 s a request, and for the static values of a
revision 30 s, and cannot. A server that falls silent is noticed after 35 s, even if
*offline* is shorter; known values are served meanwhile. With another service, *health*
is as of the last request, and *stat* of a directory changes only once something reads.

# MEMORY

A worker keeps up to 256 MiB of evaluated revisions and 128 MiB of leases, and drops
what was used longest ago. Once the paths and contents that the mount remembers pass
96 MiB, it drops the contents, has the kernel drop the directories of numbered
revisions, and forgets the paths that the kernel no longer holds. Such a path has a
new inode number and mtime when it is next seen, and a watch or a mount beneath
*@*_N_ may end. A user who has 256 MiB of distinct files open gets ENOMEM for the next.

# THE KERNEL

A mount needs Linux 5.6 or later, and refuses to start on an older one.

The sysctls _fs.fuse.default_request_timeout_ and _fs.fuse.max_request_timeout_ have the
kernel abort a mount that leaves a request unanswered. They are off by default. If one
is set, a wait for a provider ends with EIO after half that time, when that is less
than 90 s. Waits for a networked store are not shortened, so allow at least 120 s with one.

# CRASHES

A mount is two processes. The *supervisor* holds the mount and never opens the
store. The *worker* answers requests, and keeps what the kernel has been told,
unsaved writes and unwritten audit records in memory that the two share. If the
worker ends, by any signal, the supervisor starts another, which finishes the
requests that were under way. Readers only wait: bind mounts, open descriptors
and watches go on. An open that was under way may be recorded twice.

The new worker has no leases, so it calls providers again, and _.esc/errors_
forgets earlier failures.

[[ *If*
:[ *Then*
|  a request was under way at 3 crashes, or 33 kills
:  it fails with EIO
|  no worker can start for 10 s
:  requests fail with EIO until one can
|  the supervisor is killed
:  the worker writes the audit log and ends; the mount and its binds answer ENOTCONN
|  both are killed
:  up to a second of audit records is lost too

*escfs mount* replaces a dead mount, and *escfs unmount* clears it. Bind mounts
of it must be made again.

# RELOADING

*escfs mount --reload* _DIR_ replaces the worker with one that runs the binary of
that command and reads _config.yaml_ afresh. *-o* can change *ttl*, *stale*,
*offline* and *audit*. The store, the process's variables and the supervisor stay as they were.

The old worker goes on, and the command fails, if the new one cannot open the
store or lays out the shared memory differently. Such an upgrade needs a new mount.
Until a reload, a crashed worker is replaced by the old binary, even if the file
has been overwritten.

# STATUS

*status* exits with 0 only if *health* is _ok_. It and *--reload* are for root and
the user who mounted, in the mount's pid and network namespaces.

[[ *health*
:[ _ok_; _degraded_ if the store or the audit log fails; _down_ with no worker that answers
|  *problems*
:  why it is not _ok_
|  *upgrade_due*, *notice*
:  whether the store awaits *escfs upgrade*, and then a line that says so; *health* stays _ok_
|  *supervisor_pid*, *worker_pid*
:  the second is null while there is none
|  *version*, *uptime_seconds*
:  of the worker, and of the mount
|  *store_position*
:  grows with each change that the mount hears of; mounts of one store that are current show the same number
|  *shared_bytes*
:  how much the mount remembers; see MEMORY
|  *evaluations*
:  how many revisions this worker has evaluated
|  *waiting_requests*
:  how many wait for providers
|  *lease_count*, *leases*
:  up to 256, each with *environment*, *provider*, *state* (_held_, _calling_ or _failing_), and seconds in *renews_in* and *expires_in*
|  *counters*
:  since mounting: *opens*, *opens_denied*, *opens_failed*, *provider_calls*, *provider_failures*, *restarts*, *reloads*, *requests_replayed*, *requests_given_up*

The Prometheus text has each counter as *escfs\_*_NAME_*\_total*, and the gauges
*escfs_up*, *escfs_healthy*, *escfs_uptime_seconds*, *escfs_waiting_requests*,
*escfs_shared_bytes* and *escfs_leases*, all with the label *mountpoint*.

# EXAMPLES

```
escfs mount -o ttl=5m,stale=1h /esc
escfs mount -o root=myorg/db/prod@stable,uid=postgres /run/db-secrets
escfs status /esc --output json | jq .worker_pid
```

# SEE ALSO

*escfs*(1), *escfs-tree*(5), *escfs-recipes*(7), *escfs-cloud*(7), *escfs-etcd*(7)
