escfs-check(1)

# NAME

escfs-check - find and repair damage in a store

# SYNOPSIS

*escfs check* [*--repair*] [*--output json*]

# DESCRIPTION

Run *escfs check* after a disk failure, or when a command reports a damaged item:

```
# escfs check
The store is sound.
```

The command reads a consistent snapshot, so mounts and writers can keep running. It
verifies every signature and the audit log, and decrypts every revision, token and
schedule. It prints a line for each item that has one of these problems:

[[ *Problem*
:< *Meaning*
|  _damaged_
:  The item cannot be read, verified or decrypted.
|  _missing_
:  The item should exist, and does not.
|  _outdated_
:  The record is authentic, but was put back after a later save or a deletion.

If it finds any, run *escfs check --repair*, and then see AFTER A REPAIR. The command
also warns if the store needs *escfs-upgrade*(1).

You must be able to open the store and its master key directly. If the store is a
server, the command checks only the policy and the log that this host keeps for its mounts.

# OPTIONS

*--repair*
	Sets each bad item aside, and checks again. The item's bytes stay in the store, under
	a name that nothing reads. The repair trusts nothing in a damaged item. It also
	rebuilds a directory store's damaged index. A repair is audited as _repair_.

*--output json*
	Prints {"damage": [...], "repaired": [...], "upgrade_due"}. Each item is
	{"key", "problem", "name"}. _name_ is the item's environment, project or org, if known.

# AFTER A REPAIR

[[ *Damaged item*
:< *State, and what to do*
|  A tag, token or schedule
:  It is gone. Create it again.
|  A grant
:  The importing environment does not open. Run *escfs env access regrant*.
|  A revision
:  It keeps its number, but cannot be read. If it was the latest, roll back or save a
   whole definition. If it was an earlier one, a history, a clone and a migration treat
   it as retracted.
|  An environment's record
:  The environment is gone, and its name counts as deleted. Restore a backup to another
   store and *migrate* from there, or create the environment again.
|  An org's or a project's record
:  The new record has mode 0700, and belongs to the user who ran the repair. Set its
   access again. Its contents are unchanged.
|  An audit record
:  The log has a _gap_ in its place, and verifies again.
|  The OIDC keys
:  New keys are generated. Publish them; see *escfs-oidc*(7).

Two kinds of damage cannot be repaired: damage to the item _meta_, which holds the store's
keys, and damage to the structure of a directory store's database. Restore a backup; see
*escfs-backup*(1).

# USING A DAMAGED STORE

Only operations that need the damaged item fail, with EIO on a mount. For example, an
environment with a damaged tag still opens. Other environments, *apply*, *audit* and
*backup* keep working.

These commands print what they can read, name the damage on standard error, and exit with 1:
*env ls*, *env access grants*, *env referrer list*, *env version history*,
*env version tag ls* and *token ls*. There are three special cases:

- A history starts after its last damaged revision.
- *env ls --project* only warns, as long as it finds the project.
- Through a server, a list that includes a damaged item fails entirely.

# EXIT STATUS

0 if the store is sound or has been repaired, and otherwise 1.

# SEE ALSO

*escfs*(1), *escfs-backup*(1), *escfs-upgrade*(1), *escfs-security*(7)
