import structlog

log = structlog.get_logger()


def main(params):
    name = params.get("name", "world")
    log.info("greeting", name=name)
    return {"greeting": f"Hello, {name}"}
