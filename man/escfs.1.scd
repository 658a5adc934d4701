escfs(1)

# NAME

escfs - environments of configuration and secrets, as files

# SYNOPSIS

*escfs* _command_ [_flags_] [_operands_]

# DESCRIPTION

An *environment* is a YAML definition of values, which may import other
environments; see *escfs-language*(5). Each save makes a numbered *revision*
that never changes, and a *tag* is a movable name for one. *escfs mount* shows
them all as files; see *escfs-tree*(5).

The commands take the grammar of Pulumi's *esc*. escfs is independent of Pulumi.

# REFERENCES

_REF_ is _org_/_project_/_env_, with an optional *@*_tag_ or *@*_revision_. The
tag *latest* is the newest revision, and the default.

[[ *Name*
:[ *Rule*
|  org
:  3 to 40 letters, digits, \_ and -, with a letter or digit at each end
|  project, env
:  1 to 100 letters, digits, \_, . and -, and no . first; no env is _open_ or _yaml_
|  tag
:  up to 128 letters, digits, \_, . and -, and no digit first

In the short forms _project_/_env_ and _env_, the org is your login name and
the project is _default_; a service may name another org. _a_/_env_ also finds _a_/default/_env_, with a warning.

# COMMANDS

*completion* bash|zsh|fish
	Prints a script that completes commands, flags, environments and tags. It
	calls the _escfs_ on your PATH, and never makes a store or a key. An
	installation puts all three where the shells look; otherwise add one line to
	the shell's startup file:

```
source <(escfs completion bash)
source <(escfs completion zsh)    # after compinit
escfs completion fish | source
```

*version*
	Prints the version.

The other commands have pages of their own:

*escfs-mount*(1)
	*mount*, *unmount*, *status*

*escfs-open*(1)
	*open*, *eval*, *run*, *env get*, *env diff*, *apply*

*escfs-edit*(1)
	*env init*, *env edit*, *env set*, *env rm*, *env import*, *env encrypt*

*escfs-manage*(1)
	*env ls*, *env clone*, *env version*, *env tag*, *env settings*,
	*env referrer*, *env access*, *env flush*, *audit*

*escfs-watch*(1)
	*watch*, *export*

*escfs-serve*(1), *escfs-cloud*(7)
	*serve*, *token*; *login*, *logout*

*escfs-key*(1), *escfs-backup*(1)
	*key*; *backup*, *restore*, *migrate*

*escfs-check*(1), *escfs-upgrade*(1)
	*check*; *upgrade*

*escfs-providers*(7), *escfs-oidc*(7), *escfs-rotation*(7)
	*env provider*; *oidc*; *env rotate*, *env schedule*

Drafts, approval requests and webhooks are not supported: *--draft*,
*env open-request* and *env webhook* say so, and exit with 1.

# OPTIONS

Flags may stand anywhere before *--*, as *--flag* _value_ or *--flag=*_value_. A flag
that takes one value may be given only once.

*--store* _STORE_
	The store to use; see STORES.

*--env* _REF_
	Stands for the first operand, where that is a _REF_.

*--output* text|json
	In the commands that have it, chooses between text and JSON.

*--utc*
	In the commands that have it, uses UTC in place of local time. Times in JSON
	are always RFC 3339 in UTC.

*--pager* _command_
	In the commands that have it, the shell command that shows text on a
	terminal. The default is *PAGER*, or else *less -R -F* if there is one. An
	empty command means no pager.

*-h*, *--help*
	Shows the commands, or one command's flags. So does *escfs help* [_command_].

*--version*
	Prints the version.

# STORES

The store is the first of *--store*, *ESCFS_STORE*, *store* in _config.yaml_, and
the default in FILES. A user other than root gets *unix:/run/escfs.sock* in place
of that default, if the socket is there. Only root and that store's owner can make
an org in it, so until they have, such a user can create nothing there. *--store* _DIR_
gives a user a store of their own.

[[ _DIR_
:[ an SQLite database, for one machine
|  *etcd+https://*_HOST_:_PORT_[,...]/_PREFIX_
:  etcd, for many; see *escfs-etcd*(7)
|  *unix:*_PATH_
:  *escfs serve* on this machine; see *escfs-serve*(1)
|  *https://*_HOST_
:  *escfs serve* or Pulumi Cloud; see *escfs-cloud*(7)

The first two need the master key. They are made by the first command that can create
something, such as *env init*, *apply*, *mount* or *serve*. A command that only reads,
or has *--dry-run*, makes no store and no key, and says that there is none.

Any number of processes may use a directory at once. One on a network file system is
refused. Copy one with *escfs backup*. A version of escfs refuses a store that has a
newer format.

A directory on a full or read-only disk can be listed and backed up. It refuses changes,
and commands show no values, since they cannot record that. A mount or a server serves
until its audit buffer is full, and writes that out once it can. If it ends first, the
log gets a _gap_.

A damaged item is an error for whatever needs it, and a directory that has lost its
latest changes does not open. *escfs check* names the damage, and can set it aside. It also
finds a damaged index, which can make a name look absent.

# EXIT STATUS

0 on success, 2 for a command line that makes no sense, and 1 for any other
failure. Problems in a definition are printed on standard error as
_FILE_:_LINE_:_COLUMN_, with the source line.

# ENVIRONMENT

*ESCFS_STORE*
	The store, unless *--store* is given.

*ESCFS_CONFIG_DIR*
	The directory of _config.yaml_, _master.key_ and _providers/_.

*NO_COLOR*, *TERM*
	Colour is used only on a terminal, and not if *NO_COLOR* is set and not empty,
	or *TERM* is _dumb_.

*PAGER*
	The pager, unless *--pager* is given.

*PULUMI_ACCESS_TOKEN*
	The token for a service.

*PULUMI_SKIP_CONFIRMATIONS*
	If _1_ or _true_, acts as *--yes*.

# FILES

[[ *Directory*
:[ *For root*
:[ *For others*
|  store
:  /var/lib/escfs
:  $XDG_DATA_HOME/escfs, else ~/.local/share/escfs
|  configuration
:  /etc/escfs
:  $XDG_CONFIG_HOME/escfs, else ~/.config/escfs
|  state of this host
:  /var/lib/escfs-remote
:  $XDG_STATE_HOME/escfs, else ~/.local/state/escfs

A file that holds a token, a password, credentials or the master key is UTF-8, or
UTF-16 with a byte order mark. Certificates and their keys are PEM, in ASCII.

With any other configuration directory, that state is in its _state/_.

_config.yaml_
	Optional; see *escfs-config*(5).

_providers/_
	Optional; see *escfs-plugins*(7).

_master.key_
	Made with the first store. *Keep a copy apart from the store*: nothing in a
	store can be read without it. See *escfs-key*(1) for other places to keep it.

# EXAMPLES

```
escfs env init myorg/app/prod -f prod.yaml
escfs env version tag myorg/app/prod@stable
mkdir /esc && escfs mount /esc
cat /esc/myorg/app/prod/@stable/db/password
```

Move the tag back to revision 2, and read one value without a mount:

```
escfs env version tag myorg/app/prod@stable @2
escfs open myorg/app/prod@stable db.password -f string
```

# SEE ALSO

*escfs-tree*(5), *escfs-language*(5), *escfs-config*(5), *escfs-recipes*(7),
*escfs-security*(7), *escfs-changes*(7), *escfs-differences*(7),
*escfs-performance*(7), *escfs-architecture*(7)
