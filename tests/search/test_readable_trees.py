import shutil
from pathlib import Path

import pytest

import harness
from harness import DecisionTree, HarnessError
from harness.search.tree import as_data, is_saved_tree
from harness.search.tree_file import write_json

CASES = Path(__file__).parents[1] / "cases/words"
WORDS = harness.variant("words", words=CASES / "words.txt")
GENTLE = harness.variant("gentle")
SHORT = harness.variant("letters", max_guesses=3, guess_repeats=True)


def lines_of(variant=GENTLE, solver="first"):
    harness.decision_tree(solver, variant).save("tree.txt")
    return Path("tree.txt").read_text().splitlines()


@pytest.mark.parametrize("variant", [GENTLE, SHORT], ids=["won", "some lost"])
def test_a_text_tree_has_the_games_of_its_solver_and_loads_as_it_was(variant):
    lines, tree = lines_of(variant, "minimax"), harness.decision_tree("minimax", variant)
    assert [line[-4:] for line in lines] == list(variant.secrets)
    assert [line.count(",") + 1 for line in lines] == tree.costs.tolist()
    game = harness.play_game("minimax", variant.secrets[-1], variant)
    assert lines[-1].startswith(",".join(row.guess for row in game.history))
    assert as_data(DecisionTree.load("tree.txt", variant))["guesses"] == as_data(tree)["guesses"]


@pytest.mark.parametrize("between", [",", ", ", " ", "\t", ";"])
def test_a_text_tree_as_people_save_it_loads_as_its_preset(between):
    text = "\r\n".join(["# mine", "", *lines_of()[::-1]]).lower().replace(",", between)
    Path("tree.txt").write_bytes(text.encode("utf-16"))
    tree = DecisionTree.load("tree.txt")
    assert tree.variant == GENTLE
    assert tree.costs.tolist() == harness.decision_tree("first", GENTLE).costs.tolist()


@pytest.mark.parametrize(
    ("last", "cause"),
    [
        ("", "tree.txt: no line ends with the secret DCBA"),
        ("ABCD,DCBA", "tree.txt:24: guess 2 is DCBA, but line 8 plays BADC after the same"),
        ("ABCD,DDBA,DCBA", 'tree.txt:24: "DDBA" is illegal: D is repeated'),
        ("ABCD,DCBA,DCBA", "tree.txt:24: the line goes on after its secret"),
    ],
)
def test_a_text_tree_is_checked(last, cause):
    Path("tree.txt").write_text("\n".join([*lines_of()[:-1], last]))
    with pytest.raises(HarnessError, match=cause):
        DecisionTree.load("tree.txt", GENTLE)


def test_a_text_tree_is_held_to_hard_mode():
    lines_of(harness.variant("letters"), "minimax")
    with pytest.raises(HarnessError, match="as hard mode demands"):
        DecisionTree.load("tree.txt", harness.variant("letters", hard_mode=True))


def test_json_under_the_name_of_a_text_tree_still_loads():
    write_json(Path("tree.txt"), as_data(harness.decision_tree("first", GENTLE)))
    assert DecisionTree.load("tree.txt").variant == GENTLE


@pytest.mark.parametrize("name", ["tree.txt", "tree.html", "tree.json"])
def test_a_saved_tree_is_told_from_a_file_of_the_users_own(write, name):
    assert not is_saved_tree(write(name, "Dear Ann,\nDear Bo, hello\n"))
    harness.decision_tree("first", GENTLE).save(name)
    assert is_saved_tree(Path(name))


@pytest.fixture(scope="module")
def phone():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on the path")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)
        yield browser.new_page(viewport={"width": 320, "height": 640}, offline=True)


@pytest.mark.system
@pytest.mark.parametrize(
    ("variant", "secret", "end"),
    [
        (harness.Variant("</b&", 3, repeats=True, name="</script>"), "&/<", "Found with guess"),
        (SHORT.replace(max_guesses=2), "FEDC", "No guesses are left"),
    ],
)
def test_the_page_plays_the_solvers_game(phone, variant, secret, end):
    harness.decision_tree("minimax", variant).save("tree.html")
    phone.goto(Path("tree.html").absolute().as_uri())
    left, history = variant.secrets, harness.play_game("minimax", secret, variant).history
    for number, row in enumerate(history, 1):
        assert phone.inner_text("#guess") == row.guess
        assert phone.inner_text("#count").startswith(f"{len(left)} code")
        assert phone.inner_text("#codes").split() == left[:120]
        phone.get_by_title(variant.feedback_rule.describe(row.feedback)).click()
        phone.wait_for_selector(f"tbody tr:nth-child({number})")
        left = left.giving(row.guess, row.feedback)
    phone.reload()
    assert phone.inner_text("#heading").startswith(end)
    assert phone.evaluate("document.documentElement.scrollWidth") <= 320
    phone.click("#back")
    phone.wait_for_selector("#asking")
    assert phone.inner_text("#guess") == history[-1].guess
    with pytest.raises(HarnessError, match="a page is for people"):
        DecisionTree.load("tree.html")


@pytest.mark.system
def test_marks_are_tapped_in_tile_by_tile_or_typed(phone):
    DecisionTree.load(CASES / "indented.tree").save("tree.html")
    phone.goto(Path("tree.html").absolute().as_uri())
    assert "right place" in phone.inner_text("#key") and not phone.is_visible("#answers")
    tiles = phone.locator("#tiles button")
    tiles.nth(0).click()
    assert phone.inner_text("#go") == "No code on the list gives these marks"
    tiles.nth(0).click(click_count=2)  # through green, and back to black
    assert phone.inner_text("#go") == "Next: 3 listed secrets left"
    phone.click("#go")
    phone.wait_for_selector("tbody tr")
    assert phone.inner_text("#guess") == "CLOUD"
    for key in ("b", "g", "Backspace", "y", "Enter"):
        phone.keyboard.press(key)
    phone.wait_for_selector("tbody tr:nth-child(2)")
    assert phone.inner_text("#guess") == "LIGHT"
    assert phone.inner_text("#heading") == "Guess 3: the only listed secret that fits"
    assert phone.inner_text("#count") == "1 listed secret left"
    assert "not on the list" in phone.text_content("#doubt")
    assert phone.evaluate("document.documentElement.scrollWidth") <= 320


@pytest.mark.parametrize("variant", [None, WORDS])
def test_an_indented_tree_loads(variant):
    tree = DecisionTree.load(CASES / "indented.tree", variant)
    assert (tree.total_guesses, tree.worst, tree.variant) == (21, 3, WORDS)
    assert tree.guess([("amber", "BBBBB"), ("cloud", "BYBBB")]) == "LIGHT"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("BBBYB1", "BBBYY1", ":5: AMBER against HOUSE is BBBYB, not BBBYY"),
        ("BBBYB1", "BBBYB4", ':5: "BBBYB4" is out of place'),
        ("flame GGGGG2", "flame", ":10: the line does not end with a win"),
        ("BBBYB1 house GGGGG2", "", "no line ends with the secret HOUSE"),
    ],
)
def test_a_wrong_indented_tree_is_refused_with_its_line(write, old, new, message):
    file = write("tree.txt", (CASES / "indented.tree").read_text().replace(old, new))
    with pytest.raises(HarnessError, match=message):
        DecisionTree.load(file, WORDS)
