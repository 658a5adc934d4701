escfs-etcd(7)

# NAME

escfs-etcd - keep a store in etcd, and share it between hosts

# SYNOPSIS

*escfs --store etcd+https://*_HOST_*:*_PORT_[*,*_HOST_*:*_PORT_...]*/*_PREFIX_ _COMMAND_

# DESCRIPTION

Any number of mounts, servers and commands can share a store in etcd 3.4, whose
JSON gateway escfs uses. The first command that writes makes the store and its key.
Every other host needs that key: copy _master.key_ to it, or keep the key in a
key service (*escfs-key*(1)). A host that must not hold the key uses
*escfs-serve*(1) instead.

List every member. escfs stays with one until it fails, then moves to the next.
*etcd+http://* speaks without TLS. _PREFIX_ holds letters, digits and *-.\_/*;
all of the store's keys start with */*_PREFIX_*/:*.

Definitions are encrypted before they reach etcd. Names, policies and the audit
log are not, but they are signed. Whoever can write to the prefix can still
delete them, or put back old ones, so use TLS, and give the prefix a role of its
own. A store that an earlier version made is not signed until *escfs-upgrade*(1).

etcd's JSON gateway is on by default, but an etcd 3.4 that is started with a
configuration file needs *enable-grpc-gateway: true*. If etcd has
*--listen-client-http-urls*, name those addresses. A member that is a learner is
passed over.

# CONFIGURATION

The *etcd* section of _config.yaml_ takes these. A relative path starts from the
folder of that file.

[[ *ca_file*
:[ the certificates to trust, in place of the system's
|  *cert_file*, *key_file*
:  a client certificate and its key, in PEM
|  *user*, *password_file*
:  a user of etcd, whose role may read and write the keys that start with */*_PREFIX_*/*
|  *timeout*
:  for one request, over all members; the default is _10s_

escfs logs in again when its token expires, and reads the password anew each
time. The proxy of the *network* section applies, except on loopback; its *deny*
list does not.

With TLS, etcd's own certificate needs the _clientAuth_ usage too, since the
gateway calls etcd with it. With users enabled, the gateway refuses a client
certificate that has a Common Name.

# OWNERS

A store in etcd keeps users and groups by name: in policies, default ACLs,
grants and schedules, and as the authors of revisions and tags. So *alice* means
alice on every host, whatever her uid is there. Root is 0 everywhere. Audit
records keep the numbers of the host that they name.

A name that a host lacks, or has only as an alias, gives no one there any right.
It is shown as a number above 2000683007, which no account should have, and is
kept when that host changes the record. An ACL entry that shuts a group out
counts only on hosts that know the group.

An id with no name is stored as *#*_NUMBER_. It means that id only on hosts
where it has no name either, so it never comes to mean someone else's account.
After giving such an id a name, *chown* and *setfacl* again.

A mount or a server sees a change to _/etc/passwd_ or _/etc/group_ within about
a second, and one to another user database within a minute. While the database
fails, its last answers stand, and a record that needs any other can be neither
read nor written.

A host that lacks a user cannot tell their groups. A grant that rests on its
maker's group is void there until root runs *escfs env access regrant*. A
schedule runs there five minutes late, so that a host that knows its author goes
first.

# FRESHNESS

A command sees every change that was made before it started, and every process
sees its own changes at once. Mounts, servers, *watch* and *export* follow
others' changes by a watch, within 250 ms. They also ask etcd one small question
every 2 s, which finds a watch that has died in silence. A read of a known value
asks etcd nothing.

Each host writes its own chain of the audit log, named by its host name. These
writes wake no other host.

# MIXED VERSIONS

Every commit holds only while the store has the format that the host last read.
A host keeps the settings of a record that only a newer version knows or, where
it cannot, refuses to change that record.

# OUTAGES

While no member with a leader answers:

- Mounts and servers go on serving the values that they know, and miss any
  revocation, for *-o offline=* or *--offline* (default _5m_). After that every
  read fails, with EIO on a mount, until etcd is back. Noticing can take up to
  *timeout* longer. If etcd refuses the user, reads fail at once.
- Other reads, and changes, fail within *timeout*.
- Audit records wait in memory and are written afterwards, each once. If 8 MiB
  of them pile up, opens fail, unless the mount has *-o audit=lossy*. Those that
  are waiting at an unmount are lost: *unmount* exits with 1, and the log gets a
  _gap_ when this host next uses the store.

A change happens whole, and at most once. When its reply is lost, escfs finds out
whether it happened, and sends it again only if it did not. If etcd stays away
for another *timeout*, the error says that the change may or may not have been
made.

# LIMITS

A definition may have the usual 16 MiB: it is stored in parts before the change
that refers to it. The rest of a change must fit in one request, 1.5 MiB unless
etcd's *--max-request-bytes* is raised. That is an *apply* of about a thousand
environments. A larger change is refused whole. On a busy host, one near the
limit may need a longer *timeout*. etcd's *--max-txn-ops* must be at least its
default, 128.

# MAINTENANCE

The audit log keeps to a quarter of etcd's quota, which is 2 GiB by default. Past
that its oldest records are removed, whatever *audit_retention* says, and a _gap_
counts them; an earlier backup keeps them. escfs reads the quota from etcd's
status or its _/metrics_, and otherwise takes it to be the default.

Each write also adds to etcd's history, so run etcd with
*--auto-compaction-retention=1h*. If more than half of the quota is in use, escfs
compacts the history itself, for all users of the cluster. A mount that has missed
compacted changes reads everything again.

A full etcd takes no change and no audit record. To recover, run *etcdctl
compact*, *etcdctl defrag* and *etcdctl alarm disarm*.

*escfs-backup*(1) moves a store into etcd, or out of it.

# EXAMPLES

Make a user for the prefix:

```
etcdctl role add escfs
etcdctl role grant-permission escfs --prefix readwrite /escfs/
etcdctl user add escfs
etcdctl user grant-role escfs escfs
```

_/etc/escfs/config.yaml_ on each host:

```
store: etcd+https://etcd1:2379,etcd2:2379,etcd3:2379/escfs
audit_retention: 90d
etcd:
  ca_file: etcd-ca.pem
  user: escfs
  password_file: etcd-password
```

# SEE ALSO

*escfs*(1), *escfs-mount*(1), *escfs-serve*(1), *escfs-key*(1), *escfs-backup*(1),
*escfs-check*(1), *escfs-upgrade*(1)
