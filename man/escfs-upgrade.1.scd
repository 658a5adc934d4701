escfs-upgrade(1)

# NAME

escfs-upgrade - move a store to format 2, which is signed

# SYNOPSIS

*escfs upgrade*

# DESCRIPTION

Earlier versions of escfs wrote stores in format 1. *escfs status* and *escfs check* tell
you when a store needs an upgrade. Older versions cannot open an upgraded store, so make a
backup first to keep a way back. Making a backup does not upgrade the store.

```
escfs backup before-upgrade.backup
escfs upgrade
```

An upgrade changes no content, and is audited as _upgrade_. You must be able to open the
store and its master key directly. New and restored stores already have format 2.

The upgrade signs the store as it finds it. If other people could write to the store,
review its policies first. For a directory store, do that review with the older escfs,
because the new one upgrades the store on opening it.

## What format 2 adds

In format 2, someone who can write to the store but lacks the master key cannot forge what
the store serves. escfs refuses an item that was changed, moved or forged, and reports it
as damage; see *escfs-check*(1).

[[ *Items*
:[ *Format 1*
:[ *Format 2*
|  Definitions, tokens, schedules, OIDC keys
:  encrypted
:  encrypted, and bound to their names
|  The audit log
:  signed
:  signed
|  Policies, retractions, environment tags, settings, revision tags, grants, details of revisions
:  not protected
:  signed, together with their names in the store

The setting *history-readable* needs format 2, because an older host would drop it.

# UPGRADING A DIRECTORY STORE

You do not need to run the command. The first new escfs that opens the store upgrades it in
one commit, provided that the disk is writable and no older escfs has the store open. Any
other program that has _store.db_ open, such as *sqlite3*, counts as an older escfs. Run
*escfs upgrade* to learn what is in the way.

Until then, the store is used in format 1, and new mounts and servers try again whenever they
write. The policy and log that a host keeps for its mounts of a server are upgraded in the
same way.

If the store's items, not counting definitions, exceed 512 MiB, it is upgraded in steps, like
a store in etcd.

# UPGRADING A STORE IN ETCD

Only the command upgrades a store in etcd, so you can update the hosts one at a time:

. Install the new version on each host, and restart its mounts and servers. They read and
  write format 1 alongside the older ones.
. Run *escfs upgrade* on any one host.
. Run a command such as *escfs check* on each host that was idle, so that it remembers the
  new format.

New mounts and servers keep working. An older one fails from then on, and cannot save a change
to an environment. It can still write the audit records that it had buffered.

The command signs a few items at a time, so the store may have any size. If the command is
killed, the store still works, but is not protected until you run the command again.

# GOING BACK TO FORMAT 1

Without the master key, nobody can switch a store back to format 1. They could, however, put
back a copy from before the upgrade. To prevent that, each host remembers the stores that it
has seen in format 2, and refuses format 1 at their addresses.

If you put back such a copy yourself, remove the files that the error names, on each host.
This is not needed after *escfs restore*.

# LIMITS

*Signatures do not stop deletion or replay.* A signature shows that escfs wrote an item under
that name, but not that the item is the latest. Whoever can write to the store can delete an
item, or put back an earlier copy, such as a wider policy, a revoked grant or a removed token.
So still give etcd TLS and a role of its own.

*escfs check* finds a missing record or revision, and a record that is older than the last
save or than its deletion. It does not find other deletions and replays.

A host that has never seen the store in format 2 accepts a format 1 copy. After
*escfs key rotate*, a host that has only the new key accepts no such copy.

The signing key is derived from the audit key, which a key rotation does not change. Someone
who once had the master key and a copy of the store can still sign items.

# FILES

_/var/lib/escfs-remote/format-2.\*_
	Empty files, one for each store that root has seen in format 2.

_$XDG_STATE_HOME/escfs/format-2.\*_
	The same for other users, and whenever *ESCFS_CONFIG_DIR* names another directory.
	*XDG_STATE_HOME* defaults to _~/.local/state_. With no home directory, escfs uses _state_
	in the configuration directory. *escfs upgrade* and *escfs check* warn if they cannot
	write these files.

# EXIT STATUS

0 if the store now has format 2, including when it already had, and otherwise 1.

# SEE ALSO

*escfs*(1), *escfs-check*(1), *escfs-backup*(1), *escfs-etcd*(7),
*escfs-security*(7)
