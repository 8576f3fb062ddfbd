from lxml import etree


def main(params):
    name = params.get("name", "world")
    page = etree.fromstring("<h2>Hello, <b/></h2>")
    page.find("b").text = name
    return {"greeting": "".join(page.itertext())}
