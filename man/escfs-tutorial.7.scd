escfs-tutorial(7)

# NAME

escfs-tutorial - from an empty machine to a service that reads its secrets

# DESCRIPTION

In about 15 minutes you will set up the configuration of a service named _shop_,
with two stages. You will then release it to a service user, change it, and roll
the change back.

You need a Linux machine with escfs installed, a root shell, and an empty working
directory. In the examples, type what follows the # prompt. The other lines are
output.

An *environment* is a YAML document of configuration and secrets. Its name has the
form _org_/_project_/_env_. You will create five:

[[ *Environment*
:< *Holds*
|  myorg/lib/base
:  settings that every service shares
|  myorg/db/staging, myorg/db/prod
:  the address and the passwords of each database
|  myorg/shop/staging, myorg/shop/prod
:  what the service reads in each stage

# 1. CREATE A SHARED BASE

Save this as _base.yaml_:

```
values:
  log:
    level: info
  http:
    port: 8080
```

Create an environment from the file, and read a value back:

```
# escfs env init myorg/lib/base -f base.yaml
Created a store in "/var/lib/escfs" with the master key "/etc/escfs/master.key"; keep a copy of that file.
Environment created: myorg/lib/base
# escfs open myorg/lib/base http.port
8080
```

The first command also created an encrypted store and its master key. *Keep a copy of that
key somewhere else.* Nothing in the store can be read without it.

Every save makes a numbered *revision*, which never changes. Revision 1 of an
environment is empty, so your file became revision 2.

# 2. STORE THE DATABASE PASSWORDS

You can also build an environment value by value. With *--secret*, *env set* encrypts
what it reads from standard input. On a terminal, leave out the *echo* and it prompts
for the value, which keeps a real password out of your shell's history.

```
# escfs env init myorg/db/prod
Environment created: myorg/db/prod
# escfs env set myorg/db/prod host db-prod
# echo tulip-42 | escfs env set myorg/db/prod password --secret
# echo orchid-77 | escfs env set myorg/db/prod adminPassword --secret
# escfs env get myorg/db/prod --value yaml
adminPassword: '[secret]'
host: db-prod
password: '[secret]'
```

*env get* hides secrets, while *open* prints them. Now do the same for staging:

```
# escfs env init myorg/db/staging
Environment created: myorg/db/staging
# escfs env set myorg/db/staging host db-staging
# echo daisy-13 | escfs env set myorg/db/staging password --secret
```

# 3. DEFINE TWO STAGES

Save this as _staging.yaml_:

```
imports:
  - lib/base
values:
  log:
    level: debug
  db:
    host: ${environments.db.staging.host}
    password: ${environments.db.staging.password}
```

An *import* brings in all the values of another environment, and your own _values_
override them. A *reference* such as _${environments.db.staging.host}_ takes just one
value.

Save this as _prod.yaml_:

```
imports:
  - lib/base@2
values:
  db:
    host: ${environments.db.prod.host}
    password: ${environments.db.prod.password}
  environmentVariables:
    DB_HOST: ${db.host}
    DB_PASSWORD: ${db.password}
```

Production pins the base at revision 2, so a change to the base reaches staging first.
Create both stages:

```
# escfs env init myorg/shop/staging -f staging.yaml
Environment created: myorg/shop/staging
# escfs env init myorg/shop/prod -f prod.yaml
Environment created: myorg/shop/prod
# escfs open myorg/shop/staging -f yaml
db:
   host: db-staging
   password: daisy-13
http:
   port: 8080
log:
   level: debug
```

*run* gives a program the _environmentVariables_, and hides any secret that the program
prints:

```
# escfs run myorg/shop/prod -- printenv DB_HOST DB_PASSWORD
db-prod
[secret]
```

# 4. TAG A RELEASE AND MOUNT IT

A *tag* is a name for one revision. The service will read the tag _stable_, so your
edits to _myorg/shop/prod_ will not reach it until you move the tag.

```
# escfs env version tag myorg/shop/prod@stable
# mkdir /esc
# escfs mount /esc
# ls -1 /esc/myorg/shop/prod/@stable
db
environmentVariables
http
log
# cat /esc/myorg/shop/prod/@stable/db/host
db-prod
```

In the mount, each mapping is a directory and each value is a file. A file holds
exactly the value, with no newline added, so your prompt may follow it on the same line.

# 5. GIVE A SERVICE USER ACCESS

A new environment is private to its owner. Create a user for the service, and give it
the rights _rx_, which allow reading values:

```
# useradd --system shop
# escfs env access myorg/shop/prod -m u:shop:rx
# runuser -u shop -- cat /esc/myorg/shop/prod/@stable/db/password
tulip-42
```

*setfacl* on the directory would have done the same. The service gets the password
through its own environment. It cannot read the database environment, which also holds
the administrator's password, and it cannot read staging:

```
# runuser -u shop -- cat /esc/myorg/db/prod/adminPassword
cat: /esc/myorg/db/prod/adminPassword: Permission denied
# runuser -u shop -- cat /esc/myorg/shop/staging/db/password
cat: /esc/myorg/shop/staging/db/password: Permission denied
```

This works because you could read _myorg/db/prod_ when you saved the reference to it.
escfs recorded that as a *grant*; see *escfs-access*(1).

# 6. RELEASE A CHANGE

Change the port, and compare the released revision with the latest one. The service
still sees the old port:

```
# escfs env set myorg/shop/prod http.port 9090
# escfs env diff myorg/shop/prod@stable -f yaml --path http
--- myorg/shop/prod@stable
+++ myorg/shop/prod@latest
@@ -1 +1 @@
-port: 8080
+port: 9090
# runuser -u shop -- cat /esc/myorg/shop/prod/@stable/http/port
8080
```

Move the tag to release the change. The next read gets the new value:

```
# escfs env version tag myorg/shop/prod@stable @3
# runuser -u shop -- cat /esc/myorg/shop/prod/@stable/http/port
9090
```

A tag fixes the definition of one environment, and not those that it imports or refers
to. A new password in _myorg/db/prod_ therefore reaches the service with no release:

```
# echo lily-58 | escfs env set myorg/db/prod password --secret
# runuser -u shop -- cat /esc/myorg/shop/prod/@stable/db/password
lily-58
```

# 7. ROLL BACK

Suppose that the new port was a mistake. Point the tag at revision 2 again:

```
# escfs env version tag myorg/shop/prod@stable @2
# runuser -u shop -- cat /esc/myorg/shop/prod/@stable/http/port
8080
```

The latest revision still has the bad port, and the next release would bring it back.
*rollback* saves the old definition as a new revision:

```
# escfs env version rollback myorg/shop/prod@2
Environment updated.
# escfs open myorg/shop/prod http.port
8080
```

# 8. CLEAN UP

Unmount, and remove the user. The environments stay in the store until you delete them
with *escfs env rm*.

```
# escfs unmount /esc
# userdel shop
```

# NEXT STEPS

[[ *To*
:< *Read*
|  see who read the password
:  *escfs-audit*(1)
|  mount at boot, or serve systemd units and containers
:  *escfs-recipes*(7)
|  load an existing .env file
:  *escfs-edit*(1)
|  keep the definitions in Git
:  *escfs-apply*(1)
|  restart a program when its values change
:  *escfs-run*(1)
|  fetch credentials from a cloud or Vault
:  *escfs-providers*(7)
|  share environments between machines
:  *escfs-serve*(1), *escfs-etcd*(7)
|  back up the store and protect its key
:  *escfs-backup*(1), *escfs-key*(1)

# SEE ALSO

*escfs*(1), *escfs-language*(5), *escfs-tree*(5), *escfs-security*(7)
