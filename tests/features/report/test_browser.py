"""The report in headless Chromium."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

import harness
from harness.features.mistakes import results as mistakes

pytestmark = pytest.mark.system

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    api = pytest.importorskip("playwright.sync_api", reason="the browser tests need Playwright")
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("the browser tests need chromium on the PATH")
    root = hasattr(os, "geteuid") and os.geteuid() == 0  # whom Chromium's sandbox refuses
    with api.sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=FLAGS, chromium_sandbox=not root
        )


@pytest.fixture
def visit(browser):
    """Open a run's report. Any error, dialog or request for anything else fails the test."""
    trouble, pages = [], []

    def visit(run, **options):
        address = run._write_report(True, Path("page.html")).resolve().as_uri()
        page = browser.new_page(**options)
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", trouble.append)
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda each: each.url == address or trouble.append(each.url))
        page.goto(address)
        pages.append(page)
        return page

    yield visit
    for page in pages:
        page.close()
    assert not trouble


def rows(page, board=0):
    shown = page.locator(".board").nth(board).locator("li.guess:not(.ahead) .pegs")
    return shown.all_text_contents()


def game_on(page, run, board=0):
    title = page.locator(".board h4 small").nth(board).text_content()
    return run.game(int(title.removeprefix("game ")))


def choose(page, select, start):
    labels = page.locator(f"{select} option").all_text_contents()
    page.select_option(select, label=next(each for each in labels if each.startswith(start)))


def test_a_table_sorts_by_number_and_by_name(visit, sampled):
    table = visit(sampled).locator("#contest-0 table.sortable").first
    summary = sampled.summary.query("codemaker == 'random'")
    solvers = table.locator("tbody td:nth-child(2)")
    table.get_by_role("button", name="won").click()
    rates = summary.set_index("solver")["win_rate"][solvers.all_text_contents()]
    assert rates.is_monotonic_decreasing and rates.iloc[-1] < 0.1
    for descending in (False, True):
        table.get_by_role("button", name="solver").click()
        assert solvers.all_text_contents() == sorted(summary["solver"], reverse=descending)


def test_the_viewer_steps_through_two_games_on_one_secret(visit, sampled):
    page = visit(sampled)
    page.select_option("#contest", label="letters, against human")
    assert page.locator("#contest-1").is_visible() and not page.locator("#contest-0").is_visible()
    choose(page, "#solver", "consistent")
    choose(page, "#game", "Worst game")
    choose(page, "#rival", "minimax")
    ours, theirs = game_on(page, sampled), game_on(page, sampled, 1)
    worst = sampled.summary.query("codemaker == 'human' and solver == 'consistent'")["worst"]
    assert ours.secret == theirs.secret and ours.guesses == worst.item()
    page.click("#rewind")
    assert rows(page) == [] and page.locator(".secret .pegs").first.text_content() == "????"
    for step in range(1, ours.guesses + 1):
        page.click("#next")
        assert rows(page) == [row.guess for row in ours.history[:step]]
        assert rows(page, 1) == [row.guess for row in theirs.history[:step]]
    pins = page.locator(".board").first.locator("li.guess .pins").first
    assert pins.locator(".exact").count() == ours.history[0].exact
    assert ours.verdict() in page.inner_text("#boards")
    assert theirs.turns[0].note in page.inner_text("#boards")


def test_labels_notes_and_illegal_guesses_stay_text(visit, unruly):
    page = visit(unruly)
    page.locator("#faults").get_by_role("button", name="See the game").first.click()
    assert game_on(page, unruly).outcome == "error"
    assert "ValueError: <i>boom</i>" in page.inner_text("#boards")
    choose(page, "#game", "Typical game")
    text = page.inner_text("#boards")
    assert "<script>alert(1)</script>" in text
    assert r"</script><img src=x onerror=alert(2)> \x1b[31m" in text
    assert page.inner_text("h1") == "<h1>cup"
    assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)


def test_long_notes_are_folded_text_and_the_page_keeps_its_size(visit):
    class Talker(harness.Solver):
        def __init__(self, lines: int):
            self.lines = lines

        def guess(self, view):
            view.note("First <b>line</b>\n" + "<img src=x> é\n" * self.lines + "The end")
            return view.rng.choice(view.candidates) if view.rejected else "AAAA"

    for lines, whole in ((100, True), (7000, False)):
        config = {"games": 20, "explain": True, "solvers": [{"use": Talker, "lines": lines}]}
        page = visit(run := harness.run(config, workers=1, report=False))
        assert Path("page.html").stat().st_size < 4_500_000
        assert "The end" not in page.inner_text("#boards")
        assert "Illegal: A is repeated" in page.locator(".illegal summary").first.inner_text()
        page.locator(".guess summary").first.click()
        text = page.locator(".guess details div").first.inner_text()
        assert text.startswith("First <b>line</b>\n<img") and text.endswith("The end")
        assert (text == game_on(page, run).turns[1].note) == whole == ("left out" not in text)
        assert page.locator("img").count() == 0


def test_a_row_is_marked_as_miscounted_only_once_it_is_corrected(visit, unruly):
    page = visit(unruly)
    choose(page, "#solver", "_a|b")
    choose(page, "#rival", "nobody")
    for at in range(page.locator("#game option").count()):
        page.select_option("#game", index=at)
        if page.locator(".correction").count():
            break
    kinds = [turn.kind for turn in game_on(page, unruly).turns]
    page.click("#rewind")
    for _ in range(kinds.index("correction")):
        page.click("#next")
    assert page.locator(".miscounted").count() == 0
    page.click("#next")
    assert page.locator(".miscounted").count() == 1


@pytest.mark.parametrize("name", ["crowd", "big", "duel", "people", "empty"])
def test_the_page_fits_a_phone_in_the_dark(visit, name, request):
    run = request.getfixturevalue(name)
    page = visit(run, viewport={"width": 360, "height": 740}, color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(19, 22, 26)"
    assert page.locator("#viewer").is_visible() == (name != "empty")


PHONE = {"viewport": {"width": 360, "height": 740}}


def test_on_a_phone_names_stay_whole_and_in_view_when_a_table_scrolls(visit, sampled):
    page = visit(sampled, **PHONE)
    for selector, cells in ((".sortable", "td.pinned"), (".grid", "th[scope=row]")):
        box = page.locator(f"#contest-0 .scroll:has({selector})").first
        assert box.evaluate("box => box.scrollLeft = box.scrollWidth - box.clientWidth") > 0
        names = box.locator(cells)
        assert {"forgetful(memory=1)", "forgetful(memory=2)"} < set(names.all_text_contents())
        for name in names.all():
            assert name.bounding_box()["x"] >= box.bounding_box()["x"] - 1
            assert name.evaluate("cell => cell.scrollWidth <= cell.clientWidth")
    page.evaluate('all("details").forEach((each) => (each.open = true))')
    pairs = page.locator("#contest-0 details .scroll").first
    assert pairs.evaluate("box => box.scrollLeft = box.scrollWidth - box.clientWidth") > 0
    one, rival = (pairs.locator("td").nth(at).bounding_box() for at in (0, 1))
    assert one["x"] >= 0 and rival["x"] >= one["x"] + one["width"] - 1


def test_on_a_phone_the_ranking_comes_first_and_costs_are_in_view(visit, play, monkeypatch):
    monkeypatch.setattr(mistakes.MistakeResults, "_quickly_done", lambda self, entries: entries)
    monkeypatch.setattr(mistakes, "_QUICK_SECONDS", 600)
    swept = {"use": "forgetful", "sweep": {"memory": [1, 2]}}
    page = visit(play(games=3, solvers=[swept]), **PHONE)
    order = page.evaluate('all("section").map((each) => each.id)')
    assert order == ["findings", "detail", "games", "overall", "mistakes", "faults", "method"]
    assert page.evaluate('all("nav a").map((each) => each.hash.slice(1))') == order
    assert page.inner_text("main").count(page.inner_text(".headline")) == 1
    cost = page.locator("#mistakes").get_by_role("button", name="cost").first.bounding_box()
    assert cost["x"] + cost["width"] < 240


@pytest.mark.parametrize("variant", ["mastermind", "jotto"])
def test_on_a_phone_both_boards_and_their_buttons_fit_the_screen(visit, play, variant):
    page = visit(play(games=3, variants=[variant], solvers=["random", "consistent"]), **PHONE)
    choose(page, "#solver", "random")
    one, other = (each.bounding_box() for each in page.locator(".board").all())
    top = page.locator(".steps").bounding_box()["y"]
    assert one["y"] == other["y"] and one["y"] + one["height"] - top <= 740
    if variant == "jotto":
        assert "how many symbols it shares" in page.inner_text("#key")
        assert page.locator(".board .peg[style]").count() == 0


def test_sorted_by_worst_a_lost_game_comes_after_every_won_one(visit, sampled):
    table = visit(sampled).locator("#contest-0 table.sortable").first
    column = table.locator("th").all_text_contents().index("worst") + 1
    for step in (1, -1):
        table.get_by_role("button", name="worst").click()
        cells = table.locator(f"tbody td:nth-child({column})").all_text_contents()[::step]
        assert cells[0] == "5" and int(cells[1]) > 5 and cells[2:] == ["lost"] * 3


def pickers(page):
    """What the four pickers say, once it is checked against the boards and the charts."""
    names = ("contest", "solver", "game", "rival")
    said = [page.locator(f"#{name} option:checked").text_content() for name in names]
    assert page.locator(".contest:visible h3").text_content() == said[0]
    titles = page.locator(".board h4").all_text_contents()
    assert [title.partition(" game ")[0] for title in titles] == said[1::2]
    assert said[2].endswith(page.locator(".secret .pegs").first.text_content())
    return said


def test_after_back_or_a_reload_the_pickers_name_the_games_on_the_boards(visit, sampled):
    page = visit(sampled)
    page.select_option("#contest", label="letters, against human")
    for select, start in (("#solver", "random"), ("#game", "Worst"), ("#rival", "forgetful")):
        choose(page, select, start)
    chosen = pickers(page)
    page.reload()
    assert pickers(page) == chosen
    page.click('a[href="#contest-0"]')
    page.wait_for_selector("#contest-0")
    assert pickers(page)[0] == "letters, against random"
    page.evaluate("history.back()")
    page.wait_for_selector("#contest-1")
    assert pickers(page) == chosen


def test_printing_clips_no_table(visit, crowd, play):
    duel = play(games=1, players=[{"name": f"p{at}", "solver": "random"} for at in range(6)])
    for run in (duel, crowd):
        Path("page.html").unlink(missing_ok=True)
        page = visit(run, viewport={"width": 700, "height": 900})
        page.pdf(path="page.pdf", format="A4")
        text = subprocess.check_output(["pdftotext", "-layout", "page.pdf", "-"], text=True)
        assert text.count("too close to call") >= page.locator(".verdict.too").count() > 30
        page.emulate_media(media="print")
        assert page.evaluate("document.documentElement.scrollWidth") <= 700
