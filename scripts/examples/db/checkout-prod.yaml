values:
  host: db.example.com
  port: 5432
  user: checkout
  password:
    fn::secret: correct horse/battery
  adminPassword:
    fn::secret: for-the-database-team-alone
