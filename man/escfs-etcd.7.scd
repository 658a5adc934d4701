escfs-etcd(7)

# NAME

escfs-etcd - keep a store in etcd, and share it between hosts

# SYNOPSIS

*escfs --store etcd+https://*_HOST_*:*_PORT_[*,*_HOST_*:*_PORT_...]*/*_PREFIX_ _COMMAND_

# DESCRIPTION

Any number of mounts, servers and commands can share one store in etcd 3.4. Each of
their hosts holds the master key. A host that must not hold the key should connect to
*escfs-serve*(1) instead.

To set up a store, first give escfs an etcd user that can reach only its prefix:

```
etcdctl role add escfs
etcdctl role grant-permission escfs --prefix readwrite /escfs/
etcdctl user add escfs
etcdctl user grant-role escfs escfs
```

Then name the store in _/etc/escfs/config.yaml_ on each host:

```
store: etcd+https://etcd1:2379,etcd2:2379,etcd3:2379/escfs
audit_retention: 90d
etcd:
  ca_file: etcd-ca.pem
  user: escfs
  password_file: etcd-password
```

The first command that writes creates the store and its master key. Copy _master.key_
to every other host, or keep the key in Vault or AWS KMS; see *escfs-key*(1). To move an
existing store into or out of etcd, see *escfs-backup*(1).

*Use TLS, and give the prefix a role of its own.* Definitions are encrypted before they
reach etcd. Names, policies and the audit log are only signed, and whoever can write to
the prefix can still delete them or put back old copies. A store that an earlier version
created is not signed until you run *escfs-upgrade*(1).

# CONFIGURATION

## The address

List every member of the cluster. escfs uses one member until it fails, and then moves to
the next. It skips members that are learners. *etcd+http://* connects without TLS.

_PREFIX_ may contain letters, digits and *-.\_/*. All of the store's keys start with
*/*_PREFIX_*/:*.

## The etcd section of config.yaml

[[ *Setting*
:< *Meaning*
|  *ca_file*
:  The certificates to trust, in place of the system's
|  *cert_file*, *key_file*
:  A client certificate and its key, in PEM
|  *user*, *password_file*
:  An etcd user whose role may read and write the keys that start with */*_PREFIX_*/*
|  *timeout*
:  The time allowed for one request, across all members. The default is _10s_.

Relative paths start at the directory of _config.yaml_. When its etcd token expires, escfs
reads the password file again and logs in again.

Requests to etcd use the proxy of the *network* section, except on loopback. The *deny*
list does not apply to them.

## What etcd needs

- escfs uses etcd's JSON gateway, which is on by default. If you start etcd 3.4 with a
  configuration file, add *enable-grpc-gateway: true*.
- If etcd has *--listen-client-http-urls*, give escfs those addresses.
- With TLS, etcd's own certificate also needs the _clientAuth_ usage, because the gateway
  uses that certificate to call etcd.
- With users enabled, the gateway refuses a client certificate that has a Common Name.
- *--max-txn-ops* must be at least its default, 128.
- Set *--auto-compaction-retention=1h*, because each write adds to etcd's history.

# MAINTENANCE

escfs keeps the audit log within a quarter of etcd's quota. Beyond that it removes the oldest
records, whatever *audit_retention* says, and a _gap_ event counts them. Earlier backups still
have those records. escfs reads the quota from etcd's status or its _/metrics_, and otherwise
assumes etcd's default of 2 GiB.

If more than half of the quota is in use, escfs compacts etcd's history itself. This affects
all users of the cluster. A mount that has missed compacted changes reads everything again.

A full etcd accepts no change and no audit record. To recover, run *etcdctl compact*,
*etcdctl defrag* and *etcdctl alarm disarm*.

# WHEN CHANGES ARE SEEN

A command sees every change that was made before it started. Every process sees its own
changes at once.

Mounts, servers, *escfs watch* and *escfs export* see other processes' changes within 250 ms,
through an etcd watch. They also send etcd one small request every 2 s, to detect a watch that
has silently died. Reading a cached value sends no request.

Each host writes its own chain of the audit log, under its host name. These writes do not wake
other hosts.

# OUTAGES

While no member that has a leader answers:

[[ *Work*
:< *What happens*
|  Reading cached values
:  Mounts and servers keep serving them for the time set by *-o offline=* or *--offline* (5m by default), and do not see revocations meanwhile. After that, every read fails until etcd is back, with EIO on a mount. Noticing the outage can take up to *timeout* longer.
|  Other reads, and changes
:  They fail within *timeout*.
|  Auditing
:  Records wait in memory, and each is written once when etcd is back. If 8 MiB of records pile up, opens fail, unless the mount has *-o audit=lossy*.
|  Unmounting
:  Waiting audit records are lost, and *unmount* exits with 1. The log gets a _gap_ when this host next uses the store.

If etcd answers but refuses the user, reads fail at once.

A change is atomic, and is applied at most once. If the reply to a change is lost, escfs finds
out whether the change was applied, and sends it again only if it was not. If etcd stays
unreachable for another *timeout*, the error says that the change may or may not have been made.

# USERS AND GROUPS

A store in etcd keeps users and groups by name, so *alice* means alice on every host, whatever
her uid is there. This applies to policies, default ACLs, grants, schedules, and the authors of
revisions and tags. Root is 0 everywhere. Audit records keep the numbers of the host that they name.

A mount or a server sees a change to _/etc/passwd_ or _/etc/group_ within about a second, and a
change to any other user database within a minute.

[[ *Case*
:< *Result*
|  A host lacks a name, or has it only as an alias
:  The name gives nobody access on that host. It is shown as a number above 2000683007, which no account should have. The name is kept when that host changes the record.
|  An ACL entry shuts a group out
:  The entry has effect only on hosts that know the group.
|  An id has no name
:  It is stored as *#*_NUMBER_. That matches the id only on hosts where it has no name either, so it can never match someone else's account. After you give the id a name, run *chown* and *setfacl* again.
|  A host lacks the user who made a grant
:  The host cannot tell that user's groups. If the grant depends on one of them, it is void on that host until root runs *escfs env access regrant*.
|  A host lacks a schedule's author
:  That host runs the schedule five minutes late, so that a host that knows the author goes first.
|  The user database fails
:  escfs uses the database's last answers. A record that needs any other answer cannot be read or written.

# MIXED VERSIONS

A host's write succeeds only if the store still has the format that the host last read. When a
host changes a record, it keeps any settings that only a newer version understands. If it cannot
keep them, it refuses the change.

# LIMITS

A definition may have the usual 16 MiB, because it is stored in parts ahead of the change that
refers to it.

The rest of a change must fit in one etcd request: 1.5 MiB, unless you raise etcd's
*--max-request-bytes*. That is enough for an *apply* of about a thousand environments. A larger
change is refused entirely. On a busy host, a change near the limit may need a longer *timeout*.

# SEE ALSO

*escfs*(1), *escfs-mount*(1), *escfs-serve*(1), *escfs-key*(1), *escfs-backup*(1),
*escfs-check*(1), *escfs-upgrade*(1)
