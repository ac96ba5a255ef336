"""The adversary of worst-case proofs, who decides on a secret only when cornered."""

from harness import AdaptiveCodemaker, Codemaker, Feedback, View, hookimpl


class Evasive(AdaptiveCodemaker):
    """Fix no secret, and give the feedback that keeps most codes alive."""

    name = "evasive"

    def answer(self, view: View, guess: str) -> Feedback:
        parts = view.candidates.split(guess)
        # Of equal parts the lowest feedback is taken, so a win is granted only when it must be.
        return min(parts, key=lambda feedback: (-len(parts[feedback]), feedback))


@hookimpl
def harness_codemakers() -> list[type[Codemaker]]:
    return [Evasive]
