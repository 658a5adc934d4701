escfs-access(1)

# NAME

escfs-access - choose who may read, change and import an environment

# SYNOPSIS

*escfs env access* _REF_|_org_/[_project_/] [_flags_]++
*escfs env access grants* _REF_++
*escfs env access revoke* _REF_ _importer_++
*escfs env access regrant* _REF_ [_importer_...]

# DESCRIPTION

A new environment is private to its owner, unless its project has a default ACL. Let a
team read one environment, and then every new environment in the project:

```
escfs env access myorg/app/prod -m g:payments:rx
escfs env access myorg/app/ -m d:g:payments:rx
```

An environment's *policy* is its owner, group, mode and POSIX ACL. *env access* shows and
changes the same policy as *getfacl*, *setfacl*, *chmod* and *chown* do on a mount. To name
an org or a project instead of an environment, end the name with a slash.

[[ *Rights*
:< *Allow*
|  *r*
:  reading the definition, with its secrets encrypted
|  *rx*
:  reading the values, at the latest revision and the tagged ones
|  *rwx*
:  saving and tagging, and reading every revision

Only the owner and root may change the policy or read the grants. *escfs-security*(7) has
the full rules.

# SHOWING A POLICY

Without a flag that changes anything, *env access* prints the policy as *getfacl* does.

*--numeric*
	Shows users and groups as numbers.

*--output json*
	Prints an object with _name_, _owner_, _uid_, _group_, _gid_, _mode_, and the lists
	_entries_ and _defaults_. Each entry has _type_, _rights_ and _effective_. An entry
	for a named user or group also has _name_ and _id_.

# CHANGING A POLICY

The command makes all of the changes or none. It then warns of each importer that the
change has broken and, with *--output json*, prints the new policy. Give users and groups
by name or by number.

[[ *-m*, *--modify* _spec_
:< sets entries, such as _u:alice:rx,g:team:rwx,o::-_
|  *-x*, *--remove* _spec_
:  removes entries, such as _u:alice_
|  *-b*, *--remove-all*
:  removes the ACL and the default ACL
|  *-k*, *--remove-default*
:  removes the default ACL
|  *-d*, *--default*
:  reads each entry as if it started with _d:_
|  *-n*, *--no-mask*
:  leaves the mask as it is
|  *--mode* _mode_
:  sets the mode: _750_, or clauses such as _g+rx,o=_
|  *--owner* _user_
:  sets the owner; for root only
|  *--group* _group_
:  sets the group, which must be one of yours unless you are root

Entries that start with _d:_ form the default ACL, which only orgs and projects have. An
ACL may name 128 users and groups.

When you combine flags, they take effect in this order:

. *-m*, *-x*, *-b* and *-k* apply in the order given.
. The mask becomes the union of the entries that it limits, unless you set it or gave *-n*.
. *--mode* applies last. If there is an ACL, the mode's group bits set the mask.

# GRANTS

A reader needs access only to the environment that it opens, and not to that environment's
imports. Instead, whoever saves a definition must be able to open everything that it
imports. A save that adds an import records a *grant* on the imported environment, and
leaves existing grants as they are.

See who imports an environment, cut one importer off, and let it in again:

```
escfs env access grants myorg/lib/base
escfs env access revoke myorg/lib/base app/prod
escfs env access regrant myorg/lib/base app/prod
```

_REF_ is the imported environment. Write an _importer_ as you would in _imports_, or in full.

*env access grants* _REF_
	Lists the grants on an environment. With *--output json* it prints
	_{"grants": [...]}_, where each grant has _importer_, _void_, _created_,
	_creatorLogin_ and _creatorName_.

*env access revoke* _REF_ _importer_
	Removes a grant, so that the importer stops opening. To restore it, use *regrant*, or
	have someone who can open _REF_ remove the import and add it again.

*env access regrant* _REF_ [_importer_...]
	Renews the grants of these importers in your name, and creates any that is missing.
	With no _importer_, it renews all the void grants.

## Void grants

If you own an environment and lose access to an import that you added to it, your grant
is *void* and your environment stops opening. Someone who has access can restore it with
*regrant*.

To decide whether a grant is void, escfs uses its author's groups in the user database.
Groups that only a process or a token had do not count, unless the author has no account.

# SEE ALSO

*escfs*(1), *escfs-audit*(1), *escfs-security*(7), *escfs-tutorial*(7), *setfacl*(1)
