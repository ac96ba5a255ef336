import pickle
import unicodedata
from pathlib import Path

import pytest

import harness
from harness import HarnessError, Variant

CASES = Path(__file__).parents[2] / "cases/words"
TEN = (CASES / "words.txt").read_text().upper().split()
CLEAN = "abbey\ncafés\ncigar\nrebut\n"


def variant_of(tmp_path, data, **keys):
    (file := tmp_path / "list.txt").write_bytes(data if isinstance(data, bytes) else data.encode())
    return Variant.of(words=file, **keys)


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.upper(),
        f"sep=;\nWord\n{CLEAN}",
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        unicodedata.normalize("NFD", CLEAN),
        "# my words\n\nRebut \n\tcigar\ncigar\nCafés\n\nabbey",
        '[\n  "abbey",\n  "cafés",\n  "cigar",\n  "rebut"\n]',
        "abbey cafés cigar rebut",
        "'abbey','cafés','cigar',\n'rebut'",
        "abbey, cafés,\ncigar, rebut\n",
        '["abbey", "caf\\u00e9s", "cigar", "rebut"]',
        '{"language": "en", "words": ["abbey", "cafés", "cigar", "rebut"]}',
        '{"abbey": 0.5, "cafés": 1e-3, "cigar": 12, "rebut": 0}',
        '[{"id": 1, "word": "abbey"}, {"word": "cafés"}, {"word": "cigar"}, {"word": "rebut"}]',
        "export const WORDS: string[] = [\n 'abbey', // 'first'\n 'cafés','cigar',\n 'rebut',\n];",
        'WORDS: list[str] = ["abbey", "cafés",  # "later"\n"cigar", "rebut"]',
        "WORDS = ('abbey', 'cafés',  # first\n'cigar', 'rebut')",
        'class Words {\n  String[] ALL = {"abbey", "cafés",\n"cigar", "rebut"};\n}',
        "words:\n  - abbey\n  - cafés\n  - cigar\n  - rebut",
        "abbey 120\ncafés 7\ncigar 3\nrebut 1",
        "rank;word;share\n1;abbey;0,5\n2;cafés;0,25\n3;cigar;0,15\n4;rebut;0,1\n;Total;1\n",
        "My words\n\nkind,word\nnoun,abbey\nnoun,cafés\nnoun,cigar\nverb,rebut",
        "word,count\nabbey,4\ncafés,3\ncigar,2\nrebut,1\ntotal,10",
        "| Word | n |\n|---|--:|\n| abbey | 4 |\n| cafés | 3 |\n| cigar | 2 |\n| rebut | 1 |",
        "1. abbey\n2. cafés\n3. cigar\n4. rebut",
        "- abbey\n- cafés\n- cigar\n- rebut",
        "4\nabbey/MS\ncafés\ncigar/SM\tpo:noun\nrebut/S",
        f"words\n{CLEAN}",
        "abbey:12\ncafés:13\ncigar:11\nrebut:10",
        "abbey = 12\ncafés = 3\ncigar = 1\nrebut = 0.5",
        "abbey|12\ncafés|13\ncigar|11\nrebut|10",
        "abbey cafés\ncigar rebut",
        "rebut, cafés,\ncigar, abbey",
        "words,level\nabbey,basic\ncafés,basic\ncigar,basic\nrebut,tough",
        "word,other\nabbey,house\ncafés,mouse\ncigar,night\nrebut,zebra",
    ],
)
def test_a_list_as_people_save_it_reads_like_a_clean_one(tmp_path, data):
    variant = variant_of(tmp_path, data)
    assert (variant.name, list(variant.secrets)) == ("list", ["ABBEY", "CAFÉS", "CIGAR", "REBUT"])
    assert variant.read_guess(unicodedata.normalize("NFD", "cafés")) == "CAFÉS"
    assert Variant(**variant.rules) == variant == pickle.loads(pickle.dumps(variant))


@pytest.mark.parametrize(
    ("words", "held"),
    [
        ("zebre étage fable essai", "ESSAI ÉTAGE FABLE ZEBRE"),
        ("größe gruss", "GRÖẞE GRUSS"),
        ("ёж ус да", "ДА ЁЖ УС"),  # noqa: RUF001
        ("kir k\u0131r", "KIR KİR"),
        ("8/4=2 9/3=3", "8/4=2 9/3=3"),
        ("9-7=2 1+2=3", "1+2=3 9-7=2"),
    ],
)
def test_any_script_is_held_in_capitals_and_in_alphabetical_order(words, held):
    variant = Variant.of(words=words.split())
    assert " ".join(variant.secrets) == held
    assert {variant.read_guess(word) for word in words.split()} == set(held.split())


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("pipe\ncigar\nrebut", r'list.txt:1: "PIPE" has 4 symbols.*length to 5'),
        ("cigar\n\nrebut 17", r"list.txt:3: .* is not one word"),
        ("cigar,noun\nrebut,verb", "list.txt:1: it is not clear which column"),
        ('let a = ["cigar"];\nlet b = ["rebut"];', "it holds 2 lists"),
        ('{"a": ["cigar"], "b": ["rebut"]}', "it holds 2 lists"),
        ('words = ["cigar",\n"reb', "cut short"),
        ("1009,1013\n1019,1021", "it is not clear which column"),
        ("\n\n", "no words"),
        (b"PK\x03\x04\x00\x01", "plain UTF-8 text"),
        ("\n".join(map(str, range(100_000, 165_001))), "limit is 65,000"),
    ],
    ids=range(10),
)
def test_a_bad_list_is_refused_with_its_line(tmp_path, data, message):
    with pytest.raises(HarnessError, match=message):
        variant_of(tmp_path, data)


@pytest.mark.parametrize(
    "data",
    [
        "guess house\nmouse night\nzebra amber",
        "guess house cat\nmouse ox nights\nzebra amber a",
        "house,casas\nnight,noche\nlight,luces",
        "entry,level\nhouse,basic\nmouse,basic\nnight,tough",
        "house,basic,nouns\nmouse,basic,nouns\nnight,tough,nouns",
        '{"amber": "resin", "brick": "block", "cloud": "vapor"}',
        '{"amber": "resin"}',
        '[{"entry": "house", "level": "basic", "group": "nouns"}]',
        "amber:resin\nbrick:block",
    ],
)
def test_what_may_be_a_table_or_lines_of_words_is_refused(tmp_path, data):
    with pytest.raises(HarnessError, match=r'not clear which column .* Head that one "word"'):
        variant_of(tmp_path, data)


def test_a_first_word_that_could_be_a_heading_costs_no_words(tmp_path):
    data = "guess, amber, brick\nmouse, night, zebra\nhouse, flame, cat"
    assert len(variant_of(tmp_path, data, length=5).secrets) == 8


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("amber-12\nbrick-13", 'list.txt:1: "amber-12" may be a word and its number'),
        ("amber(1)\nbrick(2)", "may be a word and its number"),
        ('const words = ["amber", OTHER];', "list.txt:1: OTHER has no quotes"),
    ],
)
def test_what_only_looks_like_a_word_is_refused(tmp_path, data, message):
    with pytest.raises(HarnessError, match=message):
        variant_of(tmp_path, data)


@pytest.mark.parametrize(
    ("stated", "encoding"),
    [("KOI8-R", "koi8-r"), ("microsoft-cp1251", "cp1251"), ("KOI8-R", "utf-8")],
)
def test_a_dictionary_is_in_the_encoding_that_its_affix_file_states(tmp_path, stated, encoding):
    (file := tmp_path / "ru.dic").write_bytes("2\nкнига/A\nслово\n".encode(encoding))  # noqa: RUF001
    (tmp_path / "ru.aff").write_text(f"# Russian\r\nSET {stated}\r\n")
    assert Variant.of(words=file).secrets == ["КНИГА", "СЛОВО"]


@pytest.mark.parametrize("affixes", [None, "TRY abc", "SET ISCII-DEVANAGARI", "SET hex"])
def test_the_encoding_of_a_dictionary_is_not_guessed(tmp_path, affixes):
    (file := tmp_path / "ru.dic").write_bytes("2\nкнига/A\nслово\n".encode("koi8-r"))  # noqa: RUF001
    if affixes:
        (tmp_path / "ru.aff").write_text(affixes)
    with pytest.raises(HarnessError, match=r'no "ru\.aff" beside it states'):
        Variant.of(words=file)


def test_numbers_do_not_stand_in_for_an_empty_column_of_words(tmp_path):
    with pytest.raises(HarnessError, match="there are no words in it"):
        variant_of(tmp_path, "word,frequency\n,1.0e-06\n,2.0e-06\n,3.0e-06")


def test_a_heading_is_no_number(tmp_path):
    assert variant_of(tmp_path, "prime\n10007\n10009").secrets == ["10007", "10009"]


def test_length_picks_from_mixed_words(tmp_path):
    variant = variant_of(
        tmp_path, "cat\ncigar\ndog\nA's", length=3, guess_words=["emu", "heron", "cat"]
    )
    assert (variant.secrets, variant.guesses) == (["CAT", "DOG"], ["CAT", "DOG", "EMU"])
    with pytest.raises(HarnessError, match="not in the list of secrets"):
        variant.read_secret("emu")
    with pytest.raises(HarnessError, match="not in the list of words"):
        variant.read_guess("cog")


def test_new_words_replace_the_codes_of_a_preset_and_keep_its_other_rules():
    own = harness.variant("words", words=["banana", "cherry"])
    assert (own.guesses, own.feedback, own.max_guesses) == (["BANANA", "CHERRY"], "marks", 6)
    assert harness.variant("letters", words=["ABBA", "BABA"]).secrets == ["ABBA", "BABA"]
    plain = harness.variant("jotto", repeats=False)
    assert "ABBEY" not in plain.guesses and "LEAST" in plain.secrets
    assert "ABBEY" in harness.variant("jotto", repeats=False, guess_repeats=True).guesses


@pytest.mark.parametrize("name", ["one-line.txt", "odds.csv"])
def test_a_published_list_gives_its_words_and_nothing_to_tell(name, caplog):
    assert Variant.of(words=CASES / name).secrets == TEN
    assert caplog.messages == []


def test_a_hunspell_dictionary_gives_its_stems_and_tells_what_it_changed(caplog):
    variant = Variant.of(words=CASES / "hunspell.dic", length=5)
    assert variant.secrets == ["AMBER", "BRICK", "CLOUD", "FLAME", "GRAPE", "HOUSE"]
    assert [each.partition(".dic: ")[2] for each in caplog.messages] == [
        'left out 1 entry as the count of a dictionary, such as "10".',
        'took the flags off 9 entries, such as "amber/M".',
        'left out 4 entries of another length, such as "cat".',
    ]


@pytest.mark.parametrize(
    ("data", "keys", "told"),
    [
        ("cigar\nCigar\nrebut", {}, '1 entry for repeating an earlier one, such as "Cigar"'),
        ("cigar\nann's\nrebut", {"length": 5}, """1 entry with an apostrophe, such as "ann's\""""),
        ("cigar\nad hoc\nrebut", {"length": 5}, '1 entry of several words, such as "ad hoc"'),
        ("cigar\nabbey\nrebut", {"repeats": False}, 'leaves out 1 secret, such as "ABBEY"'),
        ("cígar\nrebut", {"same_letters": ["ií"]}, 'changed 1 entry, such as "cígar"'),
    ],
)
def test_no_entry_is_dropped_or_changed_without_a_count_and_an_example(
    tmp_path, data, keys, told, caplog
):
    assert variant_of(tmp_path, data, **keys).secrets == ["CIGAR", "REBUT"]
    assert told in caplog.text


def test_a_slash_or_a_bar_is_a_symbol_of_equations(tmp_path):
    assert variant_of(tmp_path, "1|0=1\n1|2=3\n").secrets == ["1|0=1", "1|2=3"]
    assert variant_of(tmp_path, "12/4+1=4\n48/6-3=5\n").secrets == ["12/4+1=4", "48/6-3=5"]


def test_numbers_may_stand_many_to_a_line_or_in_a_table(tmp_path):
    primes = ["1009", "1013", "1019", "1021"]
    assert variant_of(tmp_path, "1009, 1013, 1019,\n1021").secrets == primes
    assert variant_of(tmp_path, "1,1009\n2,1013\n3,1019\n4,1021").secrets == primes


def test_a_word_that_may_be_a_heading_or_a_total_is_kept_where_it_fits(tmp_path):
    assert "GUESS" in variant_of(tmp_path, "guess\nhouse\nlight\nmouse").secrets
    assert "TOTAL" in variant_of(tmp_path, "house,9\nlight,7\nmouse,5\ntotal,8").secrets


@pytest.mark.parametrize("case", [str.lower, str.upper])
def test_a_list_in_windows_1251_reads_right(tmp_path, case):
    words = "берег ветер город замок книга мосты песня рыбак слово школа".split()  # noqa: SIM905, RUF001
    data = case("\r\n".join(words)).encode("cp1251")
    assert variant_of(tmp_path, data).secrets == [each.upper() for each in words]


def test_changing_case_keeps_the_length_of_a_word():
    variant = Variant.of(words=CASES / "greek.txt")
    assert (len(variant.secrets), variant.length) == (5, 5)
    for word in (CASES / "greek.txt").read_text("utf-8").split():
        assert variant.read_guess(word) == variant.read_guess(word.upper())
    assert Variant.stored(variant.rules) == variant


def test_a_list_in_jamo_keeps_them_and_one_in_syllables_keeps_those():
    words = (CASES / "jamo.txt").read_text("utf-8").split()
    variant = Variant.of(words=CASES / "jamo.txt", feedback="marks")
    assert (len(variant.secrets), variant.length) == (5, 5)
    assert variant.score(words[3], words[0]) == variant.score("바람", "사람") == "BGGGG"
    assert Variant.stored(variant.rules) == variant
    syllables = Variant.of(words=[unicodedata.normalize("NFC", each) for each in words])
    assert syllables.length == 2 and syllables.read_guess(words[0]) == "사람"


def test_same_letters_count_as_their_first_in_lists_and_in_what_is_typed():
    variant = harness.variant("words", words=CASES / "spanish.txt", same_letters=["aá", "oó"])
    assert variant.secrets == ["ARBOL", "CANTO", "LIMON", "SUEÑO"]
    assert variant.read_guess("Limón") == variant.read_guess("limon") == "LIMON"
    assert Variant.stored(variant.rules) == Variant.of(**variant.written) == variant
    later = Variant.of(words=["שלום", "מלון"]).replace(same_letters="מם,נן")
    assert later.read_guess("שלום") == "שלומ"
    assert Variant("a-e", 2, same_letters="eéè").read_guess("Éa") == "ea"


@pytest.mark.parametrize(
    ("groups", "message"),
    [(["a"], "no group"), (["aá", "eÁ"], "twice"), (["ab"], "cannot be a symbol")],
)
def test_same_letters_that_cannot_be_are_refused(groups, message):
    with pytest.raises(HarnessError, match=message):
        Variant("A-F", 4, same_letters=groups)


def test_a_config_takes_same_letters(write):
    words = (CASES / "spanish.txt").as_posix()
    entry = f"{{label: es, words: '{words}', same_letters: [aá, oó]}}"
    config = write("es.yaml", f"games: all\nvariants: [{entry}]\nsolvers: [first]")
    run = harness.run(config, "run", workers=1, report=False)
    assert set(run.games.secret) == {"ARBOL", "CANTO", "LIMON", "SUEÑO"}
    assert run.config["variants"][0]["same_letters"] == ["AÁ", "OÓ"]
