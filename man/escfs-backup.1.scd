escfs-backup(1)

# NAME

escfs-backup - back up, restore or move a store, and copy an org out of an ESC service

# SYNOPSIS

*escfs backup* _FILE_++
*escfs restore* _FILE_++
*escfs migrate* _FROM_ _ORG_ [*--dry-run*]

# DESCRIPTION

Each works on the current store, which must be a directory or in etcd, and is
for root or the store's owner. They are audited as *backup*, *restore* and
*migrate*. A _FILE_ of *-* is standard output or input.

# BACKUP

Writes the store as it stood at one moment, while mounts and writers go on:
revisions, tags, grants, policies, deleted names, schedules, tokens, OIDC keys
and the audit log. Memory use does not grow with the store.

The master key is not in the backup, and the backup is of no use without it.
After *escfs key rotate*, keep the old key for the backups made before. One made
during a rotation needs both keys.

_FILE_ has mode 0600 and appears only when it is whole and on the disk. It
replaces an empty file, or an earlier backup of the same store or of the one that
this was restored from, and nothing else. A backup that is killed leaves
_FILE_._XXXXXX_, which can be removed.

A damaged item is copied as damaged, with a warning; see *escfs-check*(1). The
backup that it would replace is then kept as _FILE_.before-damage, unless that
file exists. Remove it once you have taken back what was lost.

If the store's disk is full or read-only, the backup is still made, and a warning
says that it is not in the audit log.

A backup fails if etcd compacts its history past that moment; run it again.

# RESTORE

Fills an empty store, of either kind, from a backup. The configuration must name
the backup's master key; none is made. The new store has format 2, whichever
version made the backup; see *escfs-upgrade*(1).

Nothing can open the store until the last byte of the backup has proved good. A
backup that is cut short or altered is refused, and the store is left empty. If
a restore is killed, other commands say that it has not finished, and running it
again starts over.

Users and groups move by name, as described in *escfs-etcd*(7). A directory
store takes this host's numbers for them. A name that this host lacks is kept,
and gives no one any right until an account has it. Audit records keep the
numbers of the host that wrote them.

The copy has the original's tokens and schedules. Stop the original's mounts and
servers before starting the copy's, or both will rotate the same credentials.

# MIGRATE

Copies the environments of _ORG_ from _FROM_: the address of an ESC service, or
a directory or etcd store whose master key the configuration names. The token is
found as for *--store*; see *escfs-cloud*(7). Its user must be allowed to
decrypt each environment. _FROM_ is only read.

Revisions keep their numbers, times and authors' logins. Retractions, revision
tags, environment tags and deletion protection are copied too. Secrets are
encrypted again in memory, under each copy's own key. Definitions need not be
valid here.

Each copy gets the grants that any of its revisions needs on the other copies,
but none on an environment that was here before, and none that was revoked here.

Progress goes to standard error. A copy that is interrupted ends at an older
revision, so finish a migration before sharing what it made.

*--dry-run*
	Reads everything and prints the same list, but writes nothing and makes
	no store. It does not evaluate definitions.

## Running it again

It continues where it stopped, copies newer revisions, and follows changes to
tags, retractions and protection. It deletes no environment, and leaves one
alone if:

- it was not copied from the same _FROM_;
- it has been saved, tagged, retracted or protected here since;
- the source has deleted it and made another of that name.

Changing its access is not an edit. An environment that is removed here is
copied afresh.

## What needs a person

It ends with a list on standard output, and exits with 1 if any environment is not
copied or is left alone. Providers, trusts and rotators are looked for in the latest revision and in each tagged one.

*Not copied*
	It could not be read, or not to its end. After outages at three
	environments in a row, or a refused token, the migration stops.

*Left alone*
	As above.

*Copied in part*
	An old revision that the source no longer gives, or whose YAML is too
	broken to find its secrets in, keeps its number and is retracted. A secret
	that is not UTF-8 stays under the source's key, and must be set again.

*Unsupported providers and rotators*
	The environment does not open until a plug-in supplies them.

*Imports and errors*
	An import was not copied, or the latest revision has errors here.

*OIDC trusts*
	The issuer changes, so each cloud role must trust this store's.

*Schedules and rotators*
	Schedules are not copied, since two rotators would end each other's
	credentials. Remove the source's, migrate again to get the last state, and
	then make one here.

*Access*
	Permissions are not copied. A copy belongs to whoever migrated it.

# THE FORMAT

A _field_ is a length, in four bytes with the most significant first, and that
many bytes. A backup is:

. The line "escfs backup 1". Any other version is refused.
. A field of 32 random bytes.
. A field with the store's format and its audit key, wrapped by the master key.
. A field for each frame, the last of which holds nothing.

A frame holds pairs of fields: a key of the store and its value. A later value
replaces an earlier. Values lack their signatures, which a restore makes anew.
A frame is sealed with AES-256-GCM, as a 12-byte nonce, the
ciphertext and a 16-byte tag, with "frame _N_" as associated data, counting from
0. The key is the HMAC-SHA-256 of the audit key under the first three parts.
Only the size, and the name of the master key, can be learned without that key.

# EXAMPLES

Move a store into etcd:

```
escfs backup - | escfs --store etcd+https://etcd1:2379/escfs restore -
```

Leave Pulumi Cloud:

```
escfs migrate https://api.pulumi.com myorg --dry-run
escfs migrate https://api.pulumi.com myorg
```

# SEE ALSO

*escfs*(1), *escfs-check*(1), *escfs-key*(1), *escfs-upgrade*(1),
*escfs-cloud*(7), *escfs-etcd*(7), *escfs-oidc*(7),
*escfs-plugins*(7)
