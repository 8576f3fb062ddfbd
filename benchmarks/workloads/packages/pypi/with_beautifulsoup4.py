from bs4 import BeautifulSoup


def main(params):
    name = params.get("name", "world")
    page = BeautifulSoup("<h2>Hello, <b></b></h2>", "html.parser")
    page.b.string = name
    return {"greeting": page.get_text()}
