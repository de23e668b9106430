def prepare(reader):
    for command in ("hololab migrate", "hololab adduser"):
        reader.excuse(command, "It needs PostgreSQL, on which tests/support/processes/services.py runs it")
