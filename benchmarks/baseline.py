"""What a user would write without a harness: random consistent play on `letters`, logged as JSON.

Usage: python baseline.py GAMES. Prints the total of guesses.
"""

import itertools
import json
import random
import sys
import tempfile

CODES: list[tuple[str, ...]] = list(itertools.permutations("ABCDEF", 4))
HELD = {code: set(code) for code in CODES}


def feedback(secret: tuple[str, ...], guess: tuple[str, ...]) -> tuple[int, int]:
    a, b, c, d = secret
    w, x, y, z = guess
    exact = (a == w) + (b == x) + (c == y) + (d == z)
    return exact, len(HELD[secret] & HELD[guess]) - exact


def main(games: int) -> None:
    total = 0
    random.seed(0)
    with tempfile.TemporaryFile("w") as log:
        for _ in range(games):
            secret, possible, turns = random.choice(CODES), CODES, []
            while (guess := random.choice(possible)) != secret:
                answer = feedback(secret, guess)
                possible = [code for code in possible if feedback(code, guess) == answer]
                turns.append(["".join(guess), answer])
            turns.append(["".join(secret), (4, 0)])
            log.write(json.dumps(turns) + "\n")
            total += len(turns)
    print(total)


if __name__ == "__main__":
    main(int(sys.argv[1]))
