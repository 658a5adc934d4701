escfs-etcd(7)

# NAME

escfs-etcd - a store in etcd
