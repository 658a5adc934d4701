escfs-plugins(7)

# NAME

escfs-plugins - write your own provider or rotator

# SYNOPSIS

_CONFIG_/providers/_NAME_

# DESCRIPTION

A plug-in is a program that fetches a value for which escfs has no built-in
provider. It reads one JSON request on standard input, and prints one JSON reply.

To turn a command called *issue-token* into a provider, save this as
_/etc/escfs/providers/db-token_, with mode 0755:

```
#!/bin/sh
set -e
role=$(jq -er .inputs.role)
token=$(issue-token --minutes 15 --role="$role")
printf %s "$token" | jq -Rs '{value: {token: .}, ttl: 900}'
```

Then call it from a definition. In a mount, the token appears as the file
_db/token_:

```
values:
  db:
    fn::open::db-token:
      role: reporting
```

Every executable file _NAME_ in the _providers_ directory of the configuration
(see *escfs-config*(5)) is both the provider *fn::open::*_NAME_ and the rotator
*fn::rotate::*_NAME_. _NAME_ consists of letters, digits, *-*, *\_* and *.*, and
must not start with a dot. A built-in provider or rotator takes precedence over a
plug-in of the same name.

# REQUEST

Standard input holds a JSON object on one line. Secrets in it are in clear.

*inputs*
	The inputs from the definition. Numbers are passed exactly as written. The
	call fails if an input is not UTF-8, so pass binary data through
	*fn::toBase64*.

*context*
	The value of *${context}* at the place of the call; see
	*escfs-language*(5). *currentEnvironment.name* is the environment that
	declares the call, and *rootEnvironment.name* is the one being opened.

*state*
	Present only in a rotation. It is the stored state, or null the first time.

# REPLY

Standard output must hold one JSON object of at most 16 MiB. Only these members
are allowed:

*value*
	The result, which may be any JSON value. Numbers are kept exactly as
	written.

*secret*
	Whether the result is a secret. The default is true.

*ttl*
	How long the result is valid, in seconds; fractions are allowed. A mount
	reuses the result for half of that time, but for at most an hour, and never
	serves it once it has expired. With 0, the result is not reused. Without
	*ttl*, the mount's *ttl=* option applies.

All readers of one environment share a result. Each environment that imports it
causes a call of its own, because its context is different.

# EXIT STATUS

[[ *The plug-in*
:[ *Meaning*
|  exits with 0
:  Success.
|  exits with 77
:  A refusal. escfs discards the last result.
|  exits with 0 but prints a malformed reply
:  A refusal. The error quotes nothing from the reply.
|  exits with another status, dies of a signal or times out
:  An outage. A mount with *stale=* keeps serving the last result.

When a plug-in fails, escfs reports its standard error as the reason. Only users
with *rwx* on the declaring environment see that text, and it is never logged.
escfs joins it into one line of at most about 500 bytes, keeping the first and
last lines of a longer text. Secret inputs and state are replaced by *[secret]*,
but escfs cannot recognise other secrets, so do not print any.

# WRITING A ROTATOR

In a rotation, *value* must be an object, which becomes the new state. *secret*
applies as usual, and other members are ignored. Opening a rotator returns the
stored state without running the plug-in. See *escfs-rotation*(7).

# WHO MAY CALL A PLUG-IN

A plug-in runs as the user who runs the mount, the server or the command, and
anyone who can save the calling environment chooses its inputs. By default,
therefore, only environments that belong to root or to the store's owner may call
a plug-in or supply its inputs. *escfs-config*(5) calls all others foreign
environments.

To choose the environments yourself, list them in _config.yaml_:

```
plugins:
  db-token:
    environments: [myorg/db/prod, myorg/sandbox/*]
    timeout: 5s
```

*environments*
	The environments that may declare a call, as _ORG_/_PROJECT_/_ENV_. A *\**
	matches any text within one part. Environments that import these can use the
	result. No other environment may declare a call, whoever owns it, and neither
	may an unsaved definition. If a foreign import supplies an input, list that
	import too.

*timeout*
	A time limit shorter than the default of 30s.

# HOW A PLUG-IN IS RUN

escfs runs a plug-in when one of its values is needed, and never when a definition
is saved or checked. A plug-in has no schema, so listing its keys runs it too.
Several copies may run at once.

The plug-in gets no arguments and no terminal. Its working directory is */*, and
its environment has only these variables:

```
PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
LANG=C.UTF-8
```

The plug-in has 30 seconds. escfs kills its process group when the plug-in exits,
when the time is up, and when the mount ends. If escfs itself is killed, a running
plug-in keeps running.

# FILE PERMISSIONS

Before each run, escfs checks that no other user could have replaced the plug-in.
The check covers the file, every directory above it, and every link and directory
on the way to it. Each of these:

- must be owned by root or by the user that escfs runs as;
- must not be writable by its group, by others or through an ACL, unless it is a
  directory with the sticky bit.

If the check fails, the error names the offending path.

escfs does not check the interpreter on a *\#!* line, or anything that the plug-in
loads or runs. The *network* settings of _config.yaml_ do not restrict a plug-in.

# SEE ALSO

*escfs*(1), *escfs-config*(5), *escfs-providers*(7), *escfs-rotation*(7)
