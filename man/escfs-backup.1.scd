escfs-backup(1)

# NAME

escfs-backup - back up, restore or move a store, and copy an org out of an ESC service

# SYNOPSIS

*escfs backup* _FILE_++
*escfs restore* _FILE_++
*escfs migrate* _FROM_ _ORG_ [*--dry-run*]

# DESCRIPTION

Back up a store while it is in use, and restore the backup into a new directory:

```
escfs backup escfs.backup
escfs --store /var/lib/escfs-restored restore escfs.backup
```

*A backup does not contain the master key, and is useless without it.* Keep a copy of
the key somewhere else; see *escfs-key*(1).

A _FILE_ of *-* is standard output or input. To move a store into etcd:

```
escfs backup - | escfs --store etcd+https://etcd1:2379/escfs restore -
```

To leave Pulumi Cloud, preview the migration and then run it:

```
escfs migrate https://api.pulumi.com myorg --dry-run
escfs migrate https://api.pulumi.com myorg
```

All three commands work on the current store, which must be a directory or in etcd.
Only root and the store's owner may run them. They are audited as _backup_, _restore_
and _migrate_.

# BACKUP

*escfs backup* writes a consistent snapshot of the store, without stopping mounts or
writers. It includes revisions, tags, grants, policies, deleted names, schedules,
tokens, OIDC keys and the audit log. Memory use does not grow with the store.

_FILE_ has mode 0600, and appears only once it is complete and on disk. If _FILE_
exists, it must be empty, or an earlier backup of this store or of the store that this
one was restored from. The command overwrites nothing else.

After *escfs key rotate*, keep the old key for earlier backups. A backup that was made
during a rotation needs both keys.

# RESTORE

*escfs restore* fills an empty store, in a directory or in etcd, from a backup. The
backup's master key must be in this host's configuration; the command generates none.
The new store has format 2, whichever version made the backup; see *escfs-upgrade*(1).

The restored store has the original's tokens and schedules. *Stop the original's mounts
and servers before you start the copy's*, or both will rotate the same credentials.

Users and groups are restored by name, as *escfs-etcd*(7) describes. A directory store
uses this host's numbers for those names. A name that this host lacks is kept, and gives
nobody access until an account has that name. Audit records keep the numbers of the host
that wrote them.

# MIGRATE

*escfs migrate* copies the environments of _ORG_ from _FROM_ into the current store. It
only reads _FROM_, which is one of:

- the address of an ESC service. The token is found as for *--store*; see
  *escfs-login*(1). The token's user must be allowed to decrypt each environment.
- a directory or etcd store whose master key is in this host's configuration.

Revisions keep their numbers, times and authors' logins. Retractions, revision tags,
environment tags and deletion protection are copied too. Secrets are re-encrypted in
memory, under each copy's own key. A definition is copied even if it is not valid in escfs.

Each copy gets the grants that any of its revisions needs to import the other copies. It
gets no grant on an environment that was already in this store, and none that was revoked here.

Progress goes to standard error. An interrupted copy stops at an older revision, so finish
the migration before you share the copies.

*--dry-run*
	Reads everything and prints the same report, but writes nothing and creates no store.
	It does not evaluate definitions.

## The report

The command ends with a report, on standard output, of what you still have to do. It exits
with 1 if any environment is under "Not copied" or "Left alone". It looks for providers,
trusts and rotators in the latest revision and in each tagged one.

*Not copied*
	The environment could not be read, or not completely. The migration stops after
	outages at three environments in a row, or if the token is refused.

*Left alone*
	An environment of that name is already here, and cannot be updated; see below.

*Copied in part*
	An old revision could not be copied, because the source no longer returns it or its
	YAML is too broken to find the secrets in. It keeps its number, and is retracted.

	Or a secret is not UTF-8. It stays encrypted under the source's key, so set it again.

*Unsupported providers and rotators*
	The environment will not open until you supply them as plug-ins; see
	*escfs-plugins*(7).

*Imports and errors*
	An import was not copied, or the latest revision has errors in escfs.

*OIDC trusts*
	The issuer changes, so make each cloud role trust this store's issuer; see
	*escfs-oidc*(7).

*Schedules and rotators*
	Schedules are not copied, because two rotators would invalidate each other's
	credentials. Remove the source's schedule, migrate again to get the last state, and
	then create a schedule here.

*Access*
	Permissions are not copied. Each copy belongs to the user who migrated it; see
	*escfs-access*(1).

## Running it again

A second run continues where the first stopped. It copies newer revisions, and follows
changes to tags, retractions and protection. It never deletes an environment, and one that
you have removed here is copied again.

An environment is left alone if:

- it was not copied from the same _FROM_;
- it has since been saved, tagged, retracted or protected here (changing its access does
  not count); or
- the source has deleted it and created another with the same name.

# FAILURES

[[ *Problem*
:< *Result*
|  A backup is killed
:  It leaves _FILE_._XXXXXX_, which you can remove.
|  An item in the store is damaged
:  The backup copies it as damaged, and warns; see *escfs-check*(1). The previous backup is kept as _FILE_.before-damage, unless that file exists. Remove that file once you have recovered what was lost.
|  The store's disk is full or read-only
:  The backup is still made, with a warning that it is not in the audit log.
|  etcd compacts its history past the snapshot
:  The backup fails. Run it again.
|  The backup file is truncated or altered
:  The restore refuses it, and leaves the store empty. Nothing can open the store until the whole backup has been verified.
|  A restore is killed
:  Other commands say that the restore is unfinished. Run it again, and it starts over.

# BACKUP FORMAT

A *field* is a four-byte big-endian length, followed by that many bytes. A backup has four
parts:

. The line "escfs backup 1". Any other version is refused.
. A field of 32 random bytes.
. A field with the store's format and its audit key, wrapped by the master key.
. One field for each frame. The last frame is empty.

A *frame* holds pairs of fields: a key of the store, and its value. A later value replaces
an earlier one for the same key. Values are written without their signatures, and a restore
signs them again.

Each frame is encrypted with AES-256-GCM, and written as a 12-byte nonce, the ciphertext and
a 16-byte tag. The associated data is "frame _N_", counting from 0. The encryption key is the
HMAC-SHA-256 of the audit key under the first three parts.

Without the master key, a backup reveals only its size and the name of that key.

# SEE ALSO

*escfs*(1), *escfs-check*(1), *escfs-key*(1), *escfs-upgrade*(1),
*escfs-cloud*(7), *escfs-etcd*(7), *escfs-oidc*(7), *escfs-plugins*(7)
