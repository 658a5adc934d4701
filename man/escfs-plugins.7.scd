escfs-plugins(7)

# NAME

escfs-plugins - programs that act as providers and rotators

# SYNOPSIS

_CONFIG_/providers/_NAME_

# DESCRIPTION

An executable file _NAME_ in the *providers* folder of the configuration
(*escfs-config*(5)) is the provider *fn::open::*_NAME_ and the rotator
*fn::rotate::*_NAME_. A name is made of letters, digits, *-*, *\_* and *.*, and
does not start with a dot. A built-in provider or rotator wins over a plug-in of
its name.

A plug-in runs when one of its values is needed, never when a definition is
saved or checked. It has no schema, so listing its keys runs it too. Several
copies may run at once.

It runs as the user of the mount, the server or the command. So only
environments that root or the store's owner owns may call it or supply its
inputs, unless *SETTINGS* lists others; see *Foreign environments* in
*escfs-config*(5). Whoever may save such an environment chooses the inputs.

# REQUEST

Standard input holds one line of JSON, with secrets in clear:

*inputs*
	The inputs from the definition. Numbers keep their spelling. Bytes that
	are not UTF-8 fail the call, so pass binary data through *fn::toBase64*.

*context*
	What *${context}* is where the call is declared (*escfs-language*(5)).
	*currentEnvironment.name* is the declaring environment, and
	*rootEnvironment.name* the one being opened.

*state*
	Only in a rotation: the stored state, or null the first time.

# REPLY

Standard output must hold one JSON object, of at most 16 MiB, with no members
but these:

*value*
	The result: any JSON. Numbers keep their spelling.

*secret*
	Whether the result is secret. The default is true.

*ttl*
	The life of the result in seconds, which may have a fraction. A mount
	reuses the result for half of that time, up to an hour, and never serves
	it after its end. With 0 it is not reused. Without *ttl*, the mount's *ttl=* applies.

A result is shared by the readers of one environment. Each importer gets its own
call, since its context differs.

In a rotation, *value* must be an object. It becomes the new state, and other
members but *secret* are ignored. Opening a rotator gives its stored state and
runs nothing. See *escfs-rotation*(7).

# EXIT STATUS

*0*
	Success. A malformed reply is a refusal, and none of it is quoted.

*77*
	A refusal: the last result is discarded.

Any other status, a signal or a time-out
	An outage, through which *stale=* serves the last result.

On failure, standard error is the reason. Only users with *rwx* on the declaring
environment see it, and it is never logged. It is put on one line of about 500 bytes
at most; of a longer text, the first and last lines are kept. Secret inputs and
state are replaced by *[secret]*. Print no other secret there.

# ENVIRONMENT

A plug-in gets no arguments, no terminal, */* as its working directory, and only
these variables:

```
PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
LANG=C.UTF-8
```

It has 30 seconds. Its process group is killed when it exits, when its time is
up and when the mount ends. If escfs itself is killed, a running plug-in is not.

# SAFETY

Before each run, escfs checks the file, every folder above it, and every link
and folder on the way to it. Each must be owned by root or by the user that
escfs runs as. None may be writable by its group, by others or through an ACL,
except a folder with the sticky bit. A refusal names the path at fault.

The interpreter on a *\#!* line, and whatever the plug-in loads or runs, are not
checked. The *network* settings do not bind a plug-in.

# SETTINGS

```
plugins:
  db-token:
    environments: [myorg/db/prod, myorg/sandbox/*]
    timeout: 5s
```

*environments*
	The environments that may declare a call, as _ORG_/_PROJECT_/_ENV_, where
	*\** stands for any text within a part. Their importers can use the
	result. No other environment may, whoever owns it, nor may an unsaved
	definition. A foreign import that supplies an input must be listed too.

*timeout*
	A shorter time-out than 30s.

# EXAMPLES

_/etc/escfs/providers/db-token_, with mode 0755:

```
#!/bin/sh
set -e
role=$(jq -er .inputs.role)
token=$(issue-token --minutes 15 --role="$role")
printf %s "$token" | jq -Rs '{value: {token: .}, ttl: 900}'
```

With this definition, the token is the file _db/token_:

```
values:
  db:
    fn::open::db-token:
      role: reporting
```

# SEE ALSO

*escfs*(1), *escfs-config*(5), *escfs-providers*(7), *escfs-rotation*(7)
