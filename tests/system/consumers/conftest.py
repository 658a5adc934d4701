from service.rotation.test_postgres import postgres  # noqa: F401
