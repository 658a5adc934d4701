imports:
  - aws/prod@stable
  - stripe/prod@stable
  - db/checkout-prod: {merge: false}  # usable below, but not part of the result
values:
  replicas: 3
  environmentVariables:
    AWS_REGION: ${aws.region}
    STRIPE_API_KEY: ${stripe.apiKey}
    DATABASE_URL:
      fn::join:
        - ""
        - - postgres://${imports["db/checkout-prod"].user}
          - ":"
          - fn::urlEncode: ${imports["db/checkout-prod"].password}
          - '@${imports["db/checkout-prod"].host}:${imports["db/checkout-prod"].port}/checkout'
