kms = declare_dependency()
