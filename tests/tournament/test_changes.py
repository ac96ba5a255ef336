"""`--reuse` and `resume` never mix two versions of an entrant."""

import json
import os
import shutil
import site
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import pytest

import harness
from harness.analysis.stats.spending import per_game
from harness.plugins.files import fingerprints
from harness.tournament import confirming
from harness.tournament.dependencies import Changed, still_true, written_in

# It plays the first candidate or the last, by a number that it finds somewhere.
READER = """
    from pathlib import Path
    class Mine(Solver):
        name = "mine"
        def __init__(self, files: list[Path] = (), folder: Path = None, text: str = ""):
            self.files, self.folder, self.text = files, folder, text
        def guess(self, view):
            {line}
            return view.candidates[0 if {rare} else int(at)]
"""
RARE = "len(view.history) < 8"  # no game is that long, so only the record can tell
WAYS = {
    "a list of paths": ("at = self.files[0].read_text()", "d/at", {"files": ["d/at"]}),
    "a folder": ("at = (self.folder / 'at').read_text()", "d/at", {"folder": "d"}),
    "text": ("at = open(self.text).read()", "d/at", {"text": "d/at"}),
    "its own name": ("at = Path(__file__).with_suffix('.json').read_text()", "mine.json", {}),
    "no extension": ("at = open('a' + 't').read()", "at", {}),
    "a computed import": ("at = __import__('a' + 't').__doc__ or 0", "at.py", {}),
}


def play(entry=(), **options):
    config = {"plugins": "mine.py", "games": 40, "solvers": [{"use": "mine", **dict(entry)}]}
    return harness.run(config, workers=1, report=False, **options)


def stop(run, more=10):
    """Make a run look as if it had been stopped before its last games."""
    manifest = json.loads((path := run.folder / "manifest.json").read_text())
    manifest["config"]["games"] += more
    manifest["matchups"][-1]["secrets"] += more
    path.write_text(json.dumps(manifest | {"status": "partial"}))
    return run.folder


@pytest.fixture(autouse=True)
def notices(caplog):
    caplog.set_level("INFO", "harness.notice")


@pytest.mark.parametrize("way", WAYS)
def test_a_file_that_was_read_is_recorded_however_it_was_named(way, plugin, write, caplog, command):
    line, file, entry = WAYS[way]
    plugin("mine.py", READER.format(line=line, rare=RARE))
    write(file, "0")
    old = play(entry)
    write(file, "-1")
    play(entry, reuse=old)
    assert "Reused 0 games" in caplog.text
    refusal = " ".join(command("resume", stop(old), status=2).stderr.split())
    assert f"{Path(file).name} has changed" in refusal and "CONFIG --reuse" in refusal


def test_a_change_that_no_record_shows_is_found_by_playing(plugin, monkeypatch, caplog, command):
    plugin("mine.py", READER.format(line="at = dict(os.environ)['AT']", rare=False))
    monkeypatch.setenv("AT", "0")
    old = play()
    monkeypatch.setenv("AT", "-1")
    assert play(reuse=old).turns.guess[0] == "FEDC"
    assert "40 games of mine: the solver plays otherwise than it did" in caplog.text
    assert "CONFIG --reuse" in command("resume", stop(old), status=2).stderr
    monkeypatch.setenv("AT", "0")
    command("resume", old.folder, "--no-report")
    assert len(harness.load(old.folder).games) == 50


PAID = """
    import glob, sqlite3, tempfile
    from pathlib import Path
    class Paid(Solver):
        name = "{name}"
        def __init__(self, folder: Path = None):
            self.folder = folder
        def prepare(self, variant):
            {line}
        def guess(self, view):
            view.spend(calls=1)
            return view.candidates[0]
        def release(self):
            if self.name == "lister":
                Path("released.txt").touch()
"""


def paid(plugin, lines, folders):
    """A config of solvers whose games are never played again as a check."""
    for name, line in lines.items():
        plugin(f"{name}.py", PAID.format(name=name, line=line))
    solvers = [{"use": name, "label": name, **folders.get(name, {})} for name in lines]
    return {"plugins": [f"{name}.py" for name in lines], "games": 2, "solvers": solvers}


def sql(file, script):
    with closing(sqlite3.connect(file)) as database:
        database.executescript(script)


def test_listings_databases_folders_and_variables_are_recorded(
    plugin, write, monkeypatch, caplog, command
):
    ways = {
        "globs": ("[*Path('d').glob('*.json')]", "listing d/*.json"),
        "lists": ("os.listdir('d')", "listing d/*"),
        "asks": ("sqlite3.connect('file:a.db?mode=ro', uri=True)", "file a.db"),
        "may_write": ("open('book', 'r+').read()", "file book"),
        "given": ("pass", f"folder {Path('d').resolve()}"),
        "reads": ("os.getenv('MODEL')", "environment variable MODEL"),
        "loads": ("open('.env').read()", "settings file .env"),
    }
    config = paid(plugin, {e: ways[e][0] for e in ways}, {"given": {"folder": "d"}})
    write("d/a.json", ""), write("book", ""), sql("a.db", "create table a(b)")
    write(".env", "MODEL=big")
    monkeypatch.setenv("MODEL", "the-big-one")
    old = harness.run(config, workers=1, report=False)
    assert "the-big-one" not in (old.folder / "manifest.json").read_text()
    monkeypatch.setenv("MODEL", "the-small-one")
    assert "variable MODEL has" in " ".join(command("resume", stop(old), status=2).stderr.split())
    write(".env", "MODEL=small")
    write("d/b.json", ""), write("book", "ABCD"), sql("a.db", "insert into a values (1)")
    harness.run(config, workers=1, report=False, reuse=old)
    for name, (_, what) in ways.items():
        assert f"2 games of {name}: the solver's {what} differs" in caplog.text


def test_what_a_run_writes_a_new_key_and_another_terminal_are_no_change(
    plugin, write, monkeypatch, caplog, command
):
    lines = {
        "lister": "[*os.walk('.')], glob.glob('*.json'), os.listdir(tempfile.mkdtemp(dir='.'))",
        "writer": "sqlite3.connect('a.db').executescript('insert into a values (1)'); "
        "open('cache', 'r+').write(str(os.getpid())); os.system('echo . >> logs/log')",
        "reader": "[*map(os.getenv, ['SERVICE_KEY', 'COLUMNS', 'URL'])], dict(os.environ); "
        "open('.env'); glob.glob('*.json'); os.chdir('logs'); os.listdir()",
    }
    config = paid(plugin, lines, {"writer": {"folder": "logs"}, "reader": {"folder": "."}})
    write("logs/log", ""), write("cache", ""), sql("a.db", "create table a(b)")

    def play_in_a_new_terminal(number, **options):
        for name in ("SERVICE_KEY", "COLUMNS", "UNREAD"):
            monkeypatch.setenv(name, f"9{number}")
        write(".env", f"MODEL=big\nexport SERVICE_KEY = '{number}'")
        monkeypatch.setenv("URL", f"postgres://me:password{number}@localhost/db")
        return harness.run(config, workers=1, report=False, out=f"runs/{number}", **options)

    play_in_a_new_terminal(2, reuse=play_in_a_new_terminal(1))
    assert "Reused 6 games" in caplog.text
    folder = stop(harness.load("runs/1"), more=0)
    for table in ("games", "turns"):
        max((folder / table).glob("*.parquet")).unlink()
    command("resume", folder, "--no-report", "--workers", "1")
    assert len(harness.load(folder).games) == 6


def test_temporary_files_a_new_config_and_the_cache_of_a_lost_worker_are_no_change(plugin, write):
    lines = {
        "lister": "[open(e).read() for e in os.listdir() if e.endswith('.book')]; "
        "tempfile.mkstemp('.book', dir='d'); glob.glob('d/*'); "
        "tempfile.NamedTemporaryFile(suffix='.gone')",
        "lost": "os.path.getsize('cache') or (Path('cache').write_text('.'), os._exit(1))",
    }
    config = paid(plugin, lines, {})
    write("a.book", ""), write("d/a", ""), write("cache", "")
    write("lost.py", Path("lost.py").read_text() + "\nPath('cache').read_text()")
    old = harness.run(config, workers=1, report=False)
    record = old._store.manifest.code["solver"]["lister"]
    assert not any(each.endswith(".gone") for each in record)
    write("new.yaml", ""), write("new.py", "")
    assert old._store.manifest.code["solver"]["lost"]["./cache"] == fingerprints.WRITTEN
    written = written_in(old._store.manifest)
    still_true(record, {}, written)
    write("b.book", "")
    with pytest.raises(Changed):
        still_true(record, {}, written)


def test_exact_figures_and_programs_are_confirmed_by_all_their_games(
    plugin, write, monkeypatch, caplog
):
    monkeypatch.setattr(confirming, "_sample", lambda pieces: [])  # it misses the change
    line = "at = -os.path.exists('flag')"
    plugin("mine.py", READER.format(line=line, rare=False) + "        deterministic = True")
    source = PROGRAM.read_text()
    write("bot.py", f"import os\nos.path.exists('flag') or exec({source!r}, {{}})")
    bot = {"use": "external", "command": [sys.executable, "bot.py"], "label": "bot"}
    config = {"plugins": "mine.py", "solvers": ["mine", bot], "games": "all"}
    config["variants"] = {"label": "tiny", "length": 2, "symbols": "ABC"}
    config["sealed"] = True  # under which even so few games repay a tree

    def again(old):
        return harness.run(config, workers=1, report=False, reuse=old)

    old = again(again(None))
    assert f"Reused {len(old.games)} games" in caplog.text
    write("flag", "")
    again(old)
    assert "games of mine and bot: the solver plays otherwise than it did" in caplog.text


def test_a_library_is_recorded_by_its_version_or_else_by_its_files(
    plugin, write, monkeypatch, caplog
):
    monkeypatch.setenv("PYTHONUSERBASE", str(Path("user").resolve()))
    monkeypatch.setattr(site, "USER_BASE", None)
    monkeypatch.setattr(site, "USER_SITE", None)
    library = write(Path(site.getusersitepackages(), "homemade.py"), "AT = 0")
    monkeypatch.syspath_prepend(library.parent)
    line = "import mslex, homemade; at = homemade.AT"
    plugin("mine.py", READER.format(line=line, rare=RARE))
    old = play()
    record = old._store.manifest.code["solver"]["mine"]
    assert record["library mslex"] == fingerprints.version("mslex")
    library.write_text("AT = -1")
    play(reuse=old)
    assert "the solver's library homemade differs" in caplog.text


def test_what_an_entrant_writes_is_no_input_and_a_moved_folder_is_no_change(
    plugin, write, monkeypatch, caplog
):
    line = "open('log', 'a').write('.'); open('log').read(); at = open(__file__ + '.txt').read()"
    plugin("one/mine.py", READER.format(line=line, rare=RARE))
    write("one/mine.py.txt", "0")
    monkeypatch.chdir("one")
    old = play(out="../old")
    for name in ("same", "edited"):
        shutil.copytree(".", f"../{name}")
    write("edited/mine.py.txt", "-1")
    monkeypatch.chdir("../same")
    moved = play(reuse=old)
    assert "Reused 40 games" in caplog.text
    monkeypatch.chdir("../edited")
    play(reuse=moved)
    assert "the solver's file mine.py.txt differs" in caplog.text


def test_a_file_that_changes_while_games_are_played_is_never_trusted(plugin, write, caplog):
    line = "os.system('echo 0 >> at') if not view.history else 0; at = open('at').read()[0]"
    plugin("mine.py", READER.format(line=line, rare=RARE))
    write("at", "0")
    old = play()
    assert "at changed while an entrant that reads it was playing" in caplog.text
    play(reuse=old)
    assert "Reused 0 games" in caplog.text


PROGRAM = Path(__file__).parents[1] / "released/0.1.0/inputs/program.py"


def test_a_programs_argument_is_recorded_and_its_helper_is_confirmed(write, caplog):
    write("bot.py", "import sys, helper\nopen(sys.argv[2], 'a').write('.')\nhelper.main()")
    write("helper.py", f"def main():\n    exec(open({str(PROGRAM)!r}).read(), {{}})")
    write("book.txt", "")
    command = [sys.executable, "-B", "bot.py", "book.txt", "bot.log"]
    config = {"games": 3, "solvers": {"use": "external", "command": command, "label": "bot"}}

    def again(old):
        caplog.clear()
        return harness.run(config, workers=1, report=False, reuse=old)

    old = again(again(None))
    assert "Reused 3 games" in caplog.text
    write("book.txt", "ABCD")
    old = again(old)
    assert "the solver's file book.txt differs" in caplog.text
    write("helper.py", "def main(): pass")
    again(old)
    assert "plays otherwise than it did" in caplog.text


def test_trials_are_reused_only_while_the_solver_plays_as_it_did(plugin, monkeypatch, caplog):
    plugin("mine.py", READER.format(line="at = dict(os.environ)['AT']", rare=False))
    config = {"plugins": "mine.py", "games": 40, "solvers": "mine"}
    config["tune"] = {"parameters": {"text": ["a", "b"]}}
    monkeypatch.setenv("AT", "0")
    old = harness.tune(config, workers=1, report=False)
    harness.tune(config, workers=1, report=False, reuse=old)
    assert "Reused 2 trials" in caplog.text
    monkeypatch.setenv("AT", "-1")
    harness.tune(config, workers=1, report=False, reuse=old)
    assert "Reused no trials" in caplog.text


def test_an_abandoned_attempt_at_a_game_is_not_part_of_what_it_cost(plugin, command):
    plugin(
        "mine.py",
        """
        class Mine(Solver):
            name = "mine"
            def guess(self, view):
                view.spend(tokens=10)
                if len(view.history) == 2 and not os.path.exists("up"):
                    raise Unavailable("down")
                return view.candidates[0]
        """,
    )
    config = {"plugins": "mine.py", "solvers": "mine", "games": 5, "limits": {"retry_seconds": 0}}
    folder = harness.run(config, workers=1, report=False).folder
    Path("up").touch()
    command("resume", folder, "--no-report")
    run = harness.load(folder)
    guesses, [matchup] = run.games.guesses.sum(), run._store.manifest.matchups
    assert run.spending.tokens[0] == 10 * guesses + 30
    assert per_game(run._store, matchup) == {"tokens": 10 * guesses / 5}


def test_the_manifest_and_paid_games_are_synced(plugin, monkeypatch):
    plugin("mine.py", READER.format(line="at = 0; view.spend(calls=1)", rare=False))
    synced, fsync = set(), os.fsync
    monkeypatch.setattr(os, "fsync", lambda file: (synced.add(os.fstat(file).st_ino), fsync(file)))
    config = {"plugins": "mine.py", "solvers": ["mine", "first"], "games": 2}
    folder = harness.run(config, workers=1, report=False).folder
    files = [folder / "manifest.json", *sorted(folder.glob("*/*.parquet"))]
    assert [each.stat().st_ino in synced for each in files][:2] == [True, True]
    assert len(files) == 5 and files[3].stat().st_ino in synced
