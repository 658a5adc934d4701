etcd = declare_dependency()
