"""A tree as one offline page, where you tap the feedback that you got and see the next guess."""

from collections.abc import Sequence
from typing import Any

from harness.game.codes.colours import TILES
from harness.game.variant import Variant
from harness.pages import environment_for
from harness.search.tree_text import Game

MARK = '<meta name="generator" content="codebreaker-harness tree">'
"""How such a page is told from a file of the user's own."""


def encode(variant: Variant, games: Sequence[Game]) -> bytes:
    """`games` has one for each of `variant.secrets`. The page needs no scorer: it has the parts."""
    rule, secrets = variant.feedback_rule, variant.secrets.indexes.tolist()
    used = sorted({*secrets, *(guess for game in games for guess, _ in game)})
    places = {number: at for at, number in enumerate(used)}
    # A node is [guess, {feedback byte: node}]. Where play ends, a list of secrets takes its place.
    root: list[Any] = [places[games[0][0][0]], {}]
    for secret, game in zip(secrets, games, strict=True):
        node = root
        for (_, byte), (guess, _) in zip(game, game[1:], strict=False):  # noqa: RUF007
            node = node[1].setdefault(byte, [places[guess], {}])
        node[1].setdefault(game[-1][1], []).append(places[secret])
    won = [len(game) for game in games if game[-1][1] == rule.win_byte]
    template = environment_for("harness.search", ".").get_template("tree_page.html")
    page = template.render(
        mark=MARK,
        variant=variant,
        headers=rule.headers,
        tiles=TILES,
        has_tiles=bool(rule.tiles(rule.win)),
        won=won,
        lost=len(games) - len(won),
        data={
            "codes": [variant.show(variant.guesses[number]) for number in used],
            "cells": {byte: rule.cells(each) for each, byte in rule.bytes.items()},
            "words": {byte: rule.describe(each) for each, byte in rule.bytes.items()},
            "between": "; " if variant.named else " ",
            "marks": {byte: rule.tiles(each) for each, byte in rule.bytes.items()},
            "win": rule.win_byte,
            "isListed": bool(variant.words),
            "root": root,
        },
    )
    return page.encode()
