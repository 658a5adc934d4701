escfs-manage(1)

# NAME

escfs-manage - versions, tags, access and the audit log of environments

# SYNOPSIS

*escfs env* *ls*|*clone*|*version*|*tag*|*settings*|*referrer*|*access* ...

*escfs audit* [_REF_|*verify*]

# DESCRIPTION

*escfs*(1) describes _REF_ and the flags *--output*, *--utc* and *--pager*. Every
command here that only shows something takes *--output json*.

Showing versions, tags, settings or referrers takes *r* on the environment.
Changing versions or tags, and cloning, take *rwx*. Changing settings or access,
and reading grants or the audit log, are for the owner and root.

# ENVIRONMENTS

*env ls* [*-o*|*--organization* _org_] [*-p*|*--project* _project_]
	Lists environments. Those of the org with your login name come first, and
	without the org.

*env clone* _REF_ [_project_/]_name_
	Copies the latest definition to a new environment in the same org, by default
	in the same project. You own the copy, and its secrets get a key of their own.
	To rename an environment, clone it and remove the original. Flags copy more:

[[ *--preserve-history*
:[ every revision; a retracted one stays retracted
|  *--preserve-rev-tags*
:  the tags of revisions; it needs the history
|  *--preserve-env-tags*
:  the environment tags
|  *--preserve-access*
:  the group, the mode and the ACL

*env tag* _REF_ _name_ _value_++
*env tag get*|*rm* _REF_ _name_++
*env tag mv* _REF_ _name_ _new_++
*env tag ls* _REF_
	Set, show, remove, rename and list *environment tags*: labels on a whole
	environment, which are no part of a revision or a reference. It may have 100,
	with names of up to 40 printable characters and values of up to 256.

*env flush* _REF_
	Ends the leases that the environment and its importers use, in every mount of
	the store, so that the next open calls their providers. No revision is made. It
	takes _rwx_.

*env settings get* _REF_ [*deletion-protected*|*history-readable*]++
*env settings set* _REF_ *deletion-protected*|*history-readable* true|false
	Show and change the settings, which start as false. A protected environment
	can be edited, but not deleted. *history-readable* lets *rx* open every
	revision; see *VERSIONS*. It is listed only if it is true or you name it.

*env referrer list*|*ls* _REF_ [*--all-revisions*] [*--count* _n_|*--all*]
	Lists the environments whose latest revision imports this one, by the version
	that they pin. *--all-revisions* looks at each revision that is not retracted.
	All are listed, unless *--count* (1 to 500) is given.
	*--latest-stack-version-only* is accepted, and has no effect.

# VERSIONS

*rx* opens the latest revision and the tagged ones, by tag or as *@*_number_. Any
other revision takes *rwx* to open, get, diff or newly import, because it holds
secrets that have been replaced and follows imports that have been removed. An
import that is pinned to it already keeps working, also through later saves.

*env version* _REF_*@*_version_
	Shows who saved a revision, or who last moved a tag, and when.

*env version history* _REF_[*@*_version_]
	Lists the revisions, from the latest or the given one down to 1.

*env version tag* _REF_*@*_tag_ [*@*_version_]
	Points the tag at a revision or at another tag's revision, by default the
	latest.

*env version tag ls* _REF_++
*env version tag rm* _REF_*@*_tag_
	List and remove those tags. Whatever uses a removed tag fails from then on.

*env version rollback* _REF_*@*_version_
	Saves that revision's definition as a new revision, which is checked like any
	other. No tag but _latest_ moves. Rotators keep their present state, unless
	*--replace-state* is given; see *escfs-rotation*(7).

*env version retract* _REF_*@*_version_ [*--replace-with* *@*_version_] [*--reason* _text_]++
*env version retract* _REF_ *--before* *@*_version_ [...]
	Makes a revision unreadable for good or, with *--before*, all that are earlier
	than the given one. That also closes a replaced secret to those with *rwx*, and
	to imports that are pinned. The latest revision cannot be retracted.

	Retracted revisions stay in the history, with the reason. If they have tags,
	*--replace-with* must say where those go. Without it nothing is retracted, and
	the error names the tags.

# ACCESS

*env access* shows and changes the policy that *getfacl*, *setfacl*, *chmod* and
*chown* do on a mount; *escfs-security*(7) says what the rights allow. In place of
_REF_ it takes an org or a project with a final slash: _myorg/_, _myorg/app/_.

*env access* _REF_ [*--numeric*]
	Prints the policy as *getfacl* does. JSON has _name_, _owner_, _uid_, _group_,
	_gid_, _mode_, and the lists _entries_ and _defaults_. An entry has _type_,
	_rights_ and _effective_, and for a named user or group _name_ and _id_.

*env access* _REF_ _flags_
	Makes all of the changes, or none. It then warns of each importer that it has
	broken and, with *--output json*, prints the new policy. Users and groups are
	names or numbers.

[[ *-m*, *--modify* _spec_
:[ sets entries, such as _u:alice:rx,g:team:rwx,o::-_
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
:  _750_, or clauses such as _g+rx,o=_
|  *--owner* _user_
:  for root only
|  *--group* _group_
:  one of your own, unless you are root

*-m*, *-x*, *-b* and *-k* apply in the order given. The mask then becomes the
union of the entries that it limits, unless it was set. *--mode* applies last; with
an ACL, its group bits set the mask. An ACL may name 128 users and groups. Entries
that start with _d:_ form the default ACL, which only orgs and projects have.

A save records a *grant* on each environment that it adds to the imports, and leaves
the other grants as they are. For a user who has an account, only the groups that
the user database lists count towards one. A grant
is *void* while its maker owns the importer and can no longer open the import. An
_importer_ is written as in _imports_, or in full.

*env access grants* _REF_
	Lists the grants on an environment. JSON is _{"grants": [...]}_, with
	_importer_, _void_, _created_, _creatorLogin_ and _creatorName_.

*env access revoke* _REF_ _importer_
	Removes a grant. The importer fails until *regrant*, or until someone who can
	open _REF_ removes the import and adds it again.

*env access regrant* _REF_ [_importer_...]
	Makes you the maker of these grants, by default of all that are void. For an
	_importer_ that you name, it also makes a grant that is missing.

# AUDIT

*audit* [_REF_|_org_/|_org_/_project_/] [_filters_]
	Prints the records that you may read, oldest first, with times in UTC. Those of
	an environment include reads through its importers. *escfs-security*(7) lists
	the events and their fields. A record must pass every filter:

[[ *--user* _user_
:[ a name or a number
|  *--event* _event_
:  such as _open_, _save_ or _access_
|  *--outcome* _outcome_
:  _ok_, _denied_ or _error_
|  *--since* _time_
:  at that time or later
|  *--until* _time_
:  before that time

The first three may be repeated, or list several between commas. They never hide a
_gap_, which stands for records that were lost. A damaged record is shown as a _gap_
too, and *escfs check* can set it aside. Refusals beyond a user's allowance are shown
as summaries; see *escfs-security*(7).

A _time_ is a duration before now (_7d_, _1h30m_, _1.5w_; the units are w, d, h, m,
s, ms, us and ns), a date (_2025-01-31_, at its start), a date and time
(_2025-01-31 09:00_), or RFC 3339. With no zone it is local, unless *--utc* is given.

With a service as the store, this host's records of its mounts follow the service's.
*--local*, which *audit verify* takes too, leaves out the service, and needs _REF_ in full.

*audit verify*
	Checks the signatures of the whole log and counts its records, or exits with 1
	and names the first place that was tampered with. JSON is _{"records": N}_. It
	is for root and the owner of the store, and changes nothing. Records that have
	expired under *audit_retention* are not missed.

# EXAMPLES

Let a team read one environment, and every new one in the project:

```
escfs env access myorg/app/prod -m g:payments:rx
escfs env access myorg/app/ -m d:g:payments:rx
```

See who read it last week, directly or through an importer:

```
escfs audit myorg/app/prod --event open --outcome ok --since 7d
```

Replace a password, and close the revisions that hold the old one. Here their tags
move to the latest revision, with all else that it changes:

```
escfs env set myorg/app/prod db.password --secret
escfs env version retract myorg/app/prod --before @latest \\
    --replace-with @latest --reason leaked
```

# SEE ALSO

*escfs*(1), *escfs-open*(1), *escfs-edit*(1), *escfs-security*(7), *setfacl*(1)
