from dateutil.parser import parse


def main(params):
    name = params.get("name", "world")
    return {"greeting": parse("11 October 2003").month == 10 and f"Hello, {name}"}
