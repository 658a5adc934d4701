values:
  stripe:
    apiKey:
      fn::secret: example-stripe-key-1
