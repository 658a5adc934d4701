escfs-manage(1)

# NAME

escfs-manage - list, copy, label and protect environments

# SYNOPSIS

*escfs env ls* [*-o* _org_] [*-p* _project_]++
*escfs env clone* _REF_ [_project_/]_name_ [_flags_]++
*escfs env settings* *get*|*set* _REF_ ...++
*escfs env tag* [*get*|*ls*|*mv*|*rm*] _REF_ ...++
*escfs env referrer list* _REF_ [_flags_]++
*escfs env flush* _REF_

# DESCRIPTION

These commands act on an environment as a whole. Copy production to make a new stage,
label the copy, protect the original from deletion, and list the project:

```
escfs env clone myorg/app/prod staging
escfs env tag myorg/app/staging team payments
escfs env settings set myorg/app/prod deletion-protected true
escfs env ls -o myorg -p app
```

Before you change a shared environment, see which environments import it:

```
escfs env referrer list myorg/lib/base
```

*escfs*(1) describes _REF_ and the flags *--output* and *--utc*. Every command here that
only shows something takes *--output json*.

# COMMANDS

## env ls

Lists environments. Those in the org that has your login name come first, and are shown
without the org.

*-o*, *--organization* _org_++
*-p*, *--project* _project_
	Lists only that org or project.

## env clone

Copies the latest definition to a new environment in the same org and, by default, the
same project. You own the copy, and its secrets are encrypted under a key of its own. To
rename an environment, clone it and remove the original.

[[ *Flag*
:< *Also copies*
|  *--preserve-history*
:  every revision; a retracted one stays retracted
|  *--preserve-rev-tags*
:  the tags of revisions; needs *--preserve-history*
|  *--preserve-env-tags*
:  the environment tags
|  *--preserve-access*
:  the group, the mode and the ACL

## env settings

*env settings get* _REF_ [_setting_]++
*env settings set* _REF_ _setting_ true|false
	Show and change the settings. Both start as false.

[[ *Setting*
:< *When true*
|  *deletion-protected*
:  The environment can be edited, but not deleted.
|  *history-readable*
:  Users with *rx* can open every revision; see *escfs-version*(1).

*get* lists *history-readable* only if it is true or you name it.

## env tag

An *environment tag* is a label on a whole environment, such as _team_ = _payments_. It is
not part of a revision, and cannot be used in a _REF_. For tags such as _@stable_, see
*escfs-version*(1).

*env tag* _REF_ _name_ _value_
	Sets a tag.

*env tag get* _REF_ _name_++
*env tag ls* _REF_
	Show one tag, or all of them.

*env tag mv* _REF_ _name_ _new_++
*env tag rm* _REF_ _name_
	Rename or remove a tag.

An environment may have 100 tags. A name has up to 40 printable characters, and a value up
to 256.

## env referrer list

Lists the environments whose latest revision imports _REF_, grouped by the version that
they pin. *env referrer ls* is the same command.

*--all-revisions*
	Looks at every revision of the importers that is not retracted.

*--count* _n_, *--all*
	Lists at most _n_, from 1 to 500, or all of them. The default is all.

*--latest-stack-version-only*
	Is accepted, and has no effect.

## env flush

Discards the cached provider results (leases) that the environment and its importers use,
in every mount of the store. The next open calls the providers again. No revision is made.

# PERMISSIONS

[[ *To*
:< *You need*
|  show tags, settings or referrers
:  *r* on the environment
|  change tags, clone or flush
:  *rwx*
|  change settings
:  to be the owner or root

# SEE ALSO

*escfs*(1), *escfs-edit*(1), *escfs-version*(1), *escfs-access*(1), *escfs-audit*(1)
