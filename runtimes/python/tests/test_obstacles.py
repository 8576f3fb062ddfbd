import pytest

ECHO = "def main(params): return {}"


def findings(agent, files, **options):
    return agent.load(files, isWatched=True, **options).ask("inspect")


@pytest.mark.parametrize(
    "statement",
    [
        "import os; os.urandom(8)",
        "from random import random; random()",
        "import random; random.randint(1, 9)",
        "import secrets; secrets.token_hex()",
        "import uuid; uuid.uuid4()",
        "import random; random.SystemRandom().random()",
    ],
)
def test_a_package_that_draws_as_it_loads_is_an_obstacle(agent, statement):
    files = {"app.py": f"{statement}\nimport ids\n{ECHO}", ".fw/packages/ids.py": statement}
    (obstacle,) = findings(agent, files)["obstacles"]
    assert (obstacle["kind"], obstacle["subject"], obstacle["place"]) == ("randomness", "ids", "app.py:2")
    assert "(app.py:1)" in agent.park()["warnings"][0]


@pytest.mark.parametrize(
    "statement",
    [
        "import random; own = random.Random()",
        "import os, random; own = random.Random(os.urandom(8))",
        "import random; random.Random(7).random()",
        "import tempfile; tempfile.TemporaryDirectory().cleanup()",
    ],
)
def test_a_generator_that_is_renewed_or_seeded_is_no_obstacle(agent, statement):
    assert findings(agent, {"app.py": f"import ids\n{ECHO}", ".fw/packages/ids.py": statement})["obstacles"] == []


@pytest.mark.parametrize(("function", "subjects"), [("_generate_example", []), ("_keep_a_sample", ["scipy"])])
def test_what_scipy_draws_for_its_docstrings_is_no_obstacle_and_its_other_draws_are(agent, function, subjects):
    files = {
        "app.py": f"import scipy.stats._distribution_infrastructure\n{ECHO}",
        ".fw/packages/scipy/stats/_distribution_infrastructure.py": (
            f"import random\ndef draw(): return random.random()\ndef {function}(): return draw()\n{function}()"
        ),
    }
    assert [obstacle["subject"] for obstacle in findings(agent, files)["obstacles"]] == subjects


def test_only_packages_that_nothing_was_set_up_for_are_listed(agent):
    files = {
        "app.py": f"import early, own, os\nos.environ['MODE'] = 'set'\nimport late\n{ECHO}",
        "own.py": "",
        ".fw/packages/early.py": "",
        ".fw/packages/late.py": "",
    }
    assert findings(agent, files)["imports"] == ["early"]


def test_a_copy_of_the_environment_is_an_obstacle(agent):
    obstacles = findings(agent, f"import os\nALL = dict(os.environ)\n{ECHO}", withheldSecrets=["TOKEN"])["obstacles"]
    assert obstacles == [{"kind": "environment", "subject": "TOKEN", "place": "function.py:2"}]
