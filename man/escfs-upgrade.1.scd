escfs-upgrade(1)

# NAME

escfs-upgrade - move a store to format 2, which is authenticated

# SYNOPSIS

*escfs upgrade*

# DESCRIPTION

In format 2, someone who can write to the store but lacks the master key cannot
change what it serves. Policies, retractions, labels, settings, tags, grants and
the details of revisions are signed, each together with its name in the store.
Definitions, tokens, schedules and OIDC keys are encrypted and bound to their names.
An item that is changed, moved or forged is refused as damage; see *escfs-check*(1).

New and restored stores have format 2. In format 1, which earlier versions
wrote, only the encrypted items and the audit log are protected. *escfs status*
and *escfs check* say when an upgrade is due, and *history-readable* cannot be
set until then, because an older host would drop it.

An upgrade changes no content, and is audited as *upgrade*. It signs the store
as it finds it. If others could write to the store, review its policies first; for
a directory, do so with the older escfs. Older
versions cannot open the store afterwards. To keep a way back, run *escfs backup*
first: it does not upgrade the store.

The command is for whoever can open the store itself and its master key.

# A DIRECTORY

A directory needs no command. The first escfs that opens it moves it, in one
commit, once its disk is writable and no older escfs has it open. Until then it
is used as format 1, and mounts and servers of this version try again as they
write. What a host keeps for its mounts of a service moves in the same way.

Another program that has _store.db_ open, such as *sqlite3*, counts as an older
escfs. *escfs upgrade* says what is in the way.

# ETCD

A store in etcd moves only by this command, so hosts can be updated one by one:

. Install this version on each host, and restart its mounts and servers. They
  read and write format 1 beside the older ones.
. Run *escfs upgrade* on any host.

Mounts and servers of this version go on working. An older one fails from then
on, and can save no change to an environment. It can still add the audit records
that it had waiting.

The command signs a few items at a time, so a store may have any size. If it is
killed, the store works, but is not protected until the command has been run
again.

# GOING BACK TO FORMAT 1

Changing the store's format to 1 does not work without the master key. Putting
back a copy of it from before the upgrade would, so each host remembers the
stores that it has seen in format 2, and refuses format 1 at their addresses.

If you have put such a copy there yourself, remove the files that the error
names, on each host. *escfs restore* needs no such step.

# LIMITS

A signature shows that escfs wrote an item under that name, and not that it is
the latest. Whoever can write to the store can delete an item, or put back one
that they copied earlier, such as a wider policy, a revoked grant or a removed
token. *escfs check* finds a missing record or revision, and a record from before
the last save or from before its deletion. It does not find other deletions and
replays. So still give etcd TLS and a role of its own.

A host that has never seen the store in format 2 accepts a format 1 copy. After
an upgrade, run a command such as *escfs check* on any host that was idle. After
*escfs key rotate*, a host that has only the new key accepts no such copy.

The signing key is derived from the audit key, which a rotation does not change.
Someone who once had the master key and a copy of the store can still sign.

A directory whose items, without definitions, exceed 512 MiB moves in steps, as a
store in etcd does.

# FILES

_/var/lib/escfs-remote/format-2.\*_
	Empty files, by which root remembers a store.

_$XDG_STATE_HOME/escfs/format-2.\*_
	The same for other users, and when *ESCFS_CONFIG_DIR* names another folder.
	The default is _~/.local/state_; with no home, _state_ in that folder is
	used. *escfs upgrade* and *escfs check* warn if they cannot write there.

# EXIT STATUS

0 if the store has format 2, whether or not it had already, and otherwise 1.

# SEE ALSO

*escfs*(1), *escfs-check*(1), *escfs-backup*(1), *escfs-etcd*(7),
*escfs-security*(7)
