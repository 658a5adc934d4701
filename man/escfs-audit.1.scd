escfs-audit(1)

# NAME

escfs-audit - see who opened or changed an environment

# SYNOPSIS

*escfs audit* [_REF_|_org_/|_org_/_project_/] [_filters_] [*--local*]++
*escfs audit verify* [*--local*]

# DESCRIPTION

escfs records every open and every change in an audit log. See who read an environment in
the last week, directly or through an environment that imports it:

```
escfs audit myorg/app/prod --event open --outcome ok --since 7d
```

Check that nobody has tampered with the log:

```
escfs audit verify
```

An environment's log is for its owner and root. *escfs-security*(7) lists the events and
their fields, and says what is not recorded.

# COMMANDS

## audit

Prints the records that you may read, oldest first, with times in UTC. Name an
environment, a project or an org to see only its records. The command takes
*--output json* and *--pager*; see *escfs*(1).

A record is shown only if it passes every filter:

[[ *--user* _user_
:< a name or a number
|  *--event* _event_
:  such as _open_, _save_ or _access_
|  *--outcome* _outcome_
:  _ok_, _denied_ or _error_
|  *--since* _time_
:  at that time or later
|  *--until* _time_
:  before that time

*--user*, *--event* and *--outcome* may be repeated, or given a comma-separated list.

A _time_ has one of the forms below. Without a zone it is local time, unless you give
*--utc*.

[[ *Form*
:< *Example*
|  a duration before now
:  _7d_, _1h30m_, _1.5w_; the units are w, d, h, m, s, ms, us and ns
|  the start of a date
:  _2025-01-31_
|  a date and time
:  _2025-01-31 09:00_
|  RFC 3339
:  _2025-01-31T09:00:00Z_

## audit verify

Checks the signatures of the whole log, and prints the number of records. With
*--output json* it prints _{"records": N}_. If the log was tampered with, it names the first
such place and exits with 1. Records that have expired under *audit_retention* do not count
as missing.

Only root and the store's owner may run it. It changes nothing.

# WITH A SERVICE AS THE STORE

When the store is *escfs serve* or Pulumi Cloud, there are two logs: the service's, and this
host's log of its own mounts. *audit* prints the service's records first.

*--local*
	Uses only this host's log, for both *audit* and *audit verify*. A _REF_ must then be
	given in full.

# GAPS AND SUMMARIES

A _gap_ record stands for records that were lost. *--user*, *--event* and *--outcome* never
hide a gap. A damaged record is shown as a gap too, and *escfs-check*(1) can set it aside.

If one user is refused very often, the refusals beyond an allowance are shown as summaries;
see *escfs-security*(7).

# SEE ALSO

*escfs*(1), *escfs-access*(1), *escfs-config*(5), *escfs-security*(7)
