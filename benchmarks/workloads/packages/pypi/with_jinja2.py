from jinja2 import Environment

template = Environment(autoescape=True).from_string("Hello, {{ name }}")


def main(params):
    name = params.get("name", "world")
    return {"greeting": template.render(name=name)}
