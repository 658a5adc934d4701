escfs-check(1)

# NAME

escfs-check - find damage in a store

# SYNOPSIS

*escfs check* [*--repair*] [*--output json*]

# DESCRIPTION

Reads the store as it stood at one moment, while mounts and writers go on. It
verifies every signature, decrypts every revision, token and schedule, and
verifies the audit log. It prints a line for each item that is _damaged_,
_missing_, or _outdated_: an authentic record that was put back after a later
save or a deletion.

Only what needs a damaged item fails, with EIO on a mount. An environment opens
beside a damaged tag. Other environments, *apply*, *audit* and *backup* go on.

*env ls*, *env access grants*, *env referrer list*, *env version history*, *env version
tag ls* and *token ls* print what they can read, name the damage on standard error, and
exit with 1. A history starts after its last damaged revision. *env ls --project* only
warns if it finds the project. Through a server, a list with a damaged item fails whole.

The command is for whoever can open the store itself and its master key. For a
service, it checks the policy and the log that this host keeps for its mounts.
It warns if *escfs-upgrade*(1) is due.

# OPTIONS

*--repair*
	Sets each such item aside, and checks again. The item's bytes stay in the
	store, under a name that nothing reads. A repair trusts nothing in a damaged
	item, and is audited as *repair*. It also rebuilds a directory's damaged
	index.

*--output json*
	Prints {"damage": [...], "repaired": [...], "upgrade_due"}. Each item is
	{"key", "problem", "name"}, where the name is that of its environment,
	project or org, if it is known.

# AFTER A REPAIR

[[ *Item*
:[ *What is left to do*
|  A tag, token or schedule
:  It is gone. Make it again.
|  A grant
:  The importer does not open until *escfs env access regrant*.
|  A revision
:  It keeps its number, and cannot be read. If it was the latest, roll back, or
   save a whole definition. A history, a clone and a migration take an earlier one as
   retracted.
|  An environment's record
:  The environment is gone, and its name counts as deleted. Restore a backup to
   another store and *migrate* from there, or make it anew.
|  An org's or a project's record
:  It has a new one, with mode 0700, that belongs to whoever repaired it. Set its
   access again. What is in it is unchanged.
|  An audit record
:  The log has a _gap_ there, and verifies again.
|  The OIDC keys
:  New ones are made. Publish them.

Damage to the item _meta_, which holds the store's keys, or to the structure of
a directory's database takes a restore; see *escfs-backup*(1).

# EXIT STATUS

0 if the store is sound, or has been repaired, and otherwise 1.

# SEE ALSO

*escfs*(1), *escfs-backup*(1), *escfs-upgrade*(1), *escfs-security*(7)
