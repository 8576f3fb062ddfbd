import numpy

generator = numpy.random.default_rng()


def main(params):
    name = params.get("name", "world")
    return {"greeting": str(numpy.strings.add("Hello, ", name)), "id": generator.random()}
