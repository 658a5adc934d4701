escfs-version(1)

# NAME

escfs-version - tag, roll back and retract the revisions of an environment

# SYNOPSIS

*escfs env version* _REF_*@*_version_++
*escfs env version history* _REF_[*@*_version_]++
*escfs env version tag* _REF_*@*_tag_ [*@*_version_]++
*escfs env version tag ls* _REF_++
*escfs env version tag rm* _REF_*@*_tag_++
*escfs env version rollback* _REF_*@*_version_++
*escfs env version retract* _REF_[*@*_version_] [_flags_]

# DESCRIPTION

Every save makes a numbered *revision*, which never changes. A *tag* is a movable name for
a revision, and a _version_ is either a revision's number or a tag. If your programs read
a tag, you release a change by moving the tag:

```
escfs env diff myorg/app/prod@stable
escfs env version tag myorg/app/prod@stable
```

To undo a release, find the good revision and move the tag back. Then roll the definition
back too, so that the next release does not repeat the mistake:

```
escfs env version history myorg/app/prod
escfs env version tag myorg/app/prod@stable @2
escfs env version rollback myorg/app/prod@2
```

*escfs*(1) describes _REF_, the rules for a tag's name, and the flags *--output*, *--utc*
and *--pager*. Every command here that only shows something takes *--output json*.

# COMMANDS

*env version* _REF_*@*_version_
	Shows who saved a revision, or who last moved a tag, and when.

*env version history* _REF_[*@*_version_]
	Lists the revisions, from the latest or the given one down to 1.

*env version tag* _REF_*@*_tag_ [*@*_version_]
	Creates or moves a tag. It will point at the revision that _version_ names now, by
	default the latest.

*env version tag ls* _REF_
	Lists the tags.

*env version tag rm* _REF_*@*_tag_
	Removes a tag. Anything that uses the tag fails from then on.

*env version rollback* _REF_*@*_version_ [*--replace-state*]
	Saves that revision's definition as a new revision, which is checked like any other
	save. No tag moves except _latest_. Rotators keep their present state unless you give
	*--replace-state*; see *escfs-rotation*(7).

*env version retract* _REF_*@*_version_ [_flags_]++
*env version retract* _REF_ *--before* *@*_version_ [_flags_]
	Makes revisions permanently unreadable; see below.

# RETRACTING REVISIONS

A secret that you replace is still in the earlier revisions. If it has leaked, retract
those revisions. Nobody can read them afterwards, not even users with *rwx* or imports
that are pinned to them.

This replaces a password and retracts every earlier revision. Their tags move to the latest
revision, which also releases any other changes in it:

```
escfs env set myorg/app/prod db.password --secret
escfs env version retract myorg/app/prod --before @latest \\
    --replace-with @latest --reason leaked
```

*--before* *@*_version_
	Retracts all the revisions that are earlier than this one.

*--replace-with* *@*_version_
	Where the tags of the retracted revisions go. If they have tags and this flag is
	missing, nothing is retracted and the error names the tags.

*--reason* _text_
	A note for the history, where retracted revisions are still listed.

The latest revision cannot be retracted.

# PERMISSIONS

[[ *To*
:< *You need*
|  show versions and tags
:  *r* on the environment
|  open the latest revision or a tagged one, by tag or by number
:  *rx*
|  open, get, diff or newly import any other revision
:  *rwx*
|  tag, roll back or retract
:  *rwx*

Untagged old revisions need *rwx* because they hold secrets that have been replaced, and
follow imports that have been removed. The setting *history-readable* opens them to *rx*;
see *escfs-manage*(1). An import that is already pinned to such a revision keeps working,
also through later saves.

# SEE ALSO

*escfs*(1), *escfs-open*(1), *escfs-manage*(1), *escfs-access*(1), *escfs-tutorial*(7)
