from jsonschema import validate

PERSON = {"type": "object", "properties": {"name": {"type": "string"}}}


def main(params):
    name = params.get("name", "world")
    validate(params, PERSON)
    return {"greeting": f"Hello, {name}"}
