import pandas


def main(params):
    name = params.get("name", "world")
    people = pandas.DataFrame({"word": ["Hello"], "name": [name]})
    return {"greeting": people["word"].str.cat(people["name"], sep=", ").iloc[0]}
