import yaml


def main(params):
    name = params.get("name", "world")
    return yaml.safe_load(yaml.safe_dump({"greeting": f"Hello, {name}"}))
