"""Keys that are given as parameters."""

from pathlib import Path

import pytest

import harness
from harness.game.masking import MASK
from harness.plugins.credentials import masked, names_a_credential

KEY = "sk-0123456789"
KEYED = """
    import typing
    from annotated_types import MinLen
    from pydantic import SecretStr

    class Keyed(Solver):
        name = "keyed"
        def __init__(self, key: typing.Annotated[SecretStr, MinLen(12)]):
            self.key = key.get_secret_value()
        def guess(self, view):
            assert self.key.endswith("789")
            print(self.key), logging.warning(self.key), view.note(self.key)
            if len(view.history) == 3:
                raise OSError(f"cannot open /?key={self.key}")
            view.spend(calls=1)
            return view.candidates[0] if view.rejected else self.key
"""
CONFIG = f"games: 6\nexplain: true\nplugins: mine.py\nsolvers: [{{use: keyed, key: {KEY}}}]\n"


@pytest.fixture(autouse=True)
def keyed(plugin):
    plugin("mine.py", KEYED)


def test_a_secret_parameter_is_never_written_out_and_reuse_goes_on_with_it(write, command):
    write("cup.yaml", CONFIG + "limits: {max_spend: {calls: 10}}")
    said = [command("run", "cup.yaml", "--out", "out", "--no-report", status=1)]
    said.append(command("resume", "out", "--max-spend", "calls=999", status=2))
    assert "harness run CONFIG --reuse" in " ".join(said[-1].stderr.split())
    write("cup.yaml", CONFIG)
    said.append(command("run", "cup.yaml", "--reuse", "out", "--out", "more", status=1))
    assert f"Reused {len(harness.load('out').games)} game" in said[-1].stdout + said[-1].stderr
    run = harness.load("more")
    assert "OSError: cannot open /?key=**********" in set(run.games.detail)
    files = [path for name in ("out", "more") for path in Path(name).rglob("*") if path.is_file()]
    texts = [path.read_text("latin-1") for path in files]
    texts += [run.turns.to_json(), *(each.stdout + each.stderr for each in said)]
    assert not any(KEY in each for each in texts)


def test_a_refused_secret_is_not_quoted(write, command):
    write("cup.yaml", CONFIG.replace(KEY, "sk-short"))
    said = command("run", "cup.yaml", status=2).stderr
    assert "cup.yaml:4: key does not fit" in said and "sk-short" not in said


def test_which_names_are_those_of_credentials():
    hidden = "api_key apiKey OPENAI_API_KEY token hf_token --api-key password Authorization"
    shown = "max_tokens tokens key_variable secrets secret tokenizer passes sort_key"
    assert all(map(names_a_credential, hidden.split()))
    assert not any(map(names_a_credential, shown.split()))


def test_under_a_doubtful_name_the_value_decides():
    names = "openai_key key secret auth api_key_2 bearer subscription_key token_2 sort_key"
    keys = [KEY, "9f86d081884c7d659a2feaa0c55ad015", "123e4567-e89b-12d3-a456-426614174000"]
    assert {masked(key, name) for name in names.split() for key in keys} == {MASK}
    assert masked({"api_keys": ["a"], "keys": {"b": KEY}, "c": "hf_" + "x" * 34}) == {
        "api_keys": [MASK],
        "keys": {"b": MASK},
        "c": MASK,
    }
    harmless = {
        "sort_key": "expected_size_v2",
        "key": "size",
        "secret": "ABCD",
        "secrets": ["A1B2C3D4E5F6G7H8"],
        "auth": "basic",
        "key_file": "/tmp/a1b2c3d4e5f6a7b8/k",
        "model": "ft:gpt-4o-2024-08-06:me::9aB3xK2Lq7",
        "url": "http://localhost:8000/v1?sort_key=entropy",
        "prompt": "The password: a secret. Key: size",
    }
    assert masked(harmless) == harmless


@pytest.mark.parametrize(
    "text",
    ["postgres://me:{}@localhost/db", "--url=http://localhost/v1?key={}&a=b", "X-Key: Bearer {}"],
)
def test_a_key_within_text_is_masked_and_cannot_be_read_back(text):
    assert masked(text.format(KEY), "url") == text.format(MASK)
    with pytest.raises(harness.HarnessError, match="options is secret"):
        harness.run({"solvers": {"use": Careless, "options": {"url": text.format(MASK)}}})


@pytest.mark.parametrize("typo", ["{{use: keyed, api_key:{}}}", "\n  - api_key:{}"])
def test_a_key_with_no_space_after_its_colon_is_not_quoted(typo, write, command):
    write("cup.yaml", "solvers: " + typo.format(f"sk-typo{len(typo)}abcdef"))
    said = command("run", "cup.yaml", status=2).stderr
    assert "api_key:" in said and "abcdef" not in said


class Careless(harness.Solver):
    def __init__(self, api_key: str = "", max_tokens: int = 0, options: dict | None = None):
        self.key = api_key

    def guess(self, view):
        view.note(self.key)
        view.spend(tokens=1)
        return view.rng.choice(view.candidates)


def everything_in(run):
    files = (path.read_text("latin-1") for path in run.folder.rglob("*") if path.is_file())
    return "".join([*files, run.games.to_json(), run.turns.to_json(), *run.warnings])


def test_a_parameter_that_is_named_like_a_key_is_secret_everywhere(command):
    solvers = [
        {"use": Careless, "api_key": "Zq9-first-key", "max_tokens": 4321},
        {"use": Careless, "options": {"password": "Zq9", "max_token": 77}},
        {"use": "team", "members": [{"use": Careless, "api_key": "Zq9<&>'member"}]},
        {"use": Careless, "options": {"command": ["run", "--token", "Zq9a", "--api-key=Zq9b"]}},
    ]
    run = harness.run({"games": 2, "explain": True, "solvers": solvers, "exports": "csv"})
    assert run.summary.solver[0] == "Careless(api_key=**********, max_tokens=4321)"
    assert "max_token: 77" in run.summary.solver[1]
    assert run.turns.note[0] == "**********"  # it was given the key itself, as plain text
    assert "Zq9" not in everything_in(run) + command("compare", run.folder).stdout


def test_a_stored_config_cannot_stand_in_for_such_a_key(plugin):
    plugin("plain.py", KEYED.replace("key: typing.Annotated[SecretStr, MinLen(12)]", "token: str"))
    config = {"plugins": "plain.py", "solvers": {"use": "keyed", "token": "**********"}}
    with pytest.raises(harness.HarnessError, match="token is secret"):
        harness.run(config)


def test_an_environment_variable_that_is_named_like_a_key_is_masked(plugin, monkeypatch):
    monkeypatch.setenv("SOME_SERVICE_KEY", "Zq9-from-the-shell")
    plugin(
        "env.py",
        """
        class Leaks(Solver):
            name = "leaks"
            def prepare(self, variant):
                os.environ["HF_TOKEN"] = "Z" + "q9-from-a-file"
            def guess(self, view):
                both = os.environ["SOME_SERVICE_KEY"] + " " + os.environ["HF_TOKEN"]
                view.note(both), print(both)
                if view.history:
                    raise OSError(both)
                return view.candidates[0]
        """,
    )
    run = harness.run({"plugins": "env.py", "solvers": "leaks", "games": 2, "explain": True})
    assert run.game(0).detail == "OSError: ********** **********"
    assert "Zq9" not in everything_in(run)


def test_the_report_hides_the_keys_that_an_earlier_release_stored(monkeypatch):
    for module in ("spec", "packing"):
        monkeypatch.setattr(f"harness.plugins.{module}.masked", lambda value, name="": value)
    for module in ("spec", "parameters"):
        monkeypatch.setattr(f"harness.plugins.{module}.never_show", lambda credentials: None)
    monkeypatch.setattr("harness.game.masking._credentials", [])
    long = "sk-" + "Zq9" * 40
    solvers = [
        {"use": Careless, "sweep": {"api_key": ["Zq9-first-key", "Zq9-other-key"]}},
        {"use": Careless, "api_key": long, "max_tokens": 4321},
        {"use": Careless, "options": {"password": "Zq9"}},
        {"use": "team", "members": [{"use": Careless, "api_key": "Zq9<&>'member"}]},
        {"use": Careless, "options": {"command": ["run", "--token", "Zq9a", "--api-key=Zq9b"]}},
    ]
    run = harness.run({"games": 8, "explain": True, "solvers": solvers}, workers=1)
    page = (run.folder / "report.html").read_text(encoding="utf-8")
    assert "Zq" not in page and "q9" not in page
    assert "Careless(api_key=**********) #2" in page and "max_tokens: 4321" in page
    assert run.summary.solver[0] == "Careless(api_key=Zq9-first-key)"  # labels seed the games
