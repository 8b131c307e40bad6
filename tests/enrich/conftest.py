from loopback.fixtures import server, services  # noqa: F401
