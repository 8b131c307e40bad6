"""Stand-ins for the public services, on 127.0.0.1, that follow their documented behaviour."""
