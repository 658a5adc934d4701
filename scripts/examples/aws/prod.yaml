values:
  aws:
    region: eu-west-1
    accessKeyId: EXAMPLE-ACCESS-KEY
    secretAccessKey:
      fn::secret: example-aws-secret
