"""Reading the manifests of earlier releases. Only this file knows their formats."""

from typing import Any


def upgraded(stored: dict[str, Any]) -> dict[str, Any]:
    """The keys of a manifest of any format, as today's format has them."""
    return _from_format_2(stored) if stored["format"] < 3 else stored


def _from_format_2(stored: dict[str, Any]) -> dict[str, Any]:
    """Format 1 has the same keys, or fewer."""
    data = dict(stored)
    data["untrusted"] = data.pop("guests", [])
    data["unlogged_games"] = bool(data.get("study"))
    data["observed"] = data["stops_by_adjusted"] = False
    data["sources"] = _by_path(data.get("sources", {}))
    data["code"] = {
        kind: {label: _by_path(hashes) for label, hashes in side.items()}
        for kind, side in data.get("code", {}).items()
    }
    sound = {each["label"] for each in data.get("config", {}).get("solvers", []) if _is_ours(each)}
    data["matchups"] = [
        _with_drawing(each, data)
        | {"may_fault": not (data.get("imported") or each["solver"] in sound)}
        for each in data["matchups"]
    ]
    return data


def _is_ours(entry: Any) -> bool:
    """Whether a config entry, with any that it holds, names no plugin, program or service."""
    if not isinstance(entry, dict):
        return not isinstance(entry, list) or all(map(_is_ours, entry))
    source, _, name = str(entry.get("use", "builtin:")).partition(":")
    return source == "builtin" and name not in ("external", "chat") and _is_ours([*entry.values()])


def _with_drawing(matchup: dict[str, Any], stored: dict[str, Any]) -> dict[str, Any]:
    """Who drew the secrets was not kept. Only of the built-in `random` is it known."""
    entries = stored.get("config", {}).get("codemakers", [])
    uses = {each["label"]: each["use"] for each in entries}
    uses |= {e["name"]: e["codemaker"]["use"] for e in stored.get("config", {}).get("players", [])}
    if stored.get("imported"):
        return matchup | {"own_secrets": True}
    if not uses or matchup.get("census"):
        return matchup
    use = uses.get(matchup["codemaker"], "").removeprefix("builtin:")
    if use == "random":
        return matchup | {"even_odds": True}
    # A matchup that has stopped must keep the wider intervals of its looks.
    in_order = use == "fixed" and not stored.get("stopped")
    return matchup | {"own_secrets": True, "in_order": in_order}


def _by_path(hashes: dict[str, str]) -> dict[str, str]:
    """A file that a plugin's text named had a prefix."""
    return {name.removeprefix("named:"): digest for name, digest in hashes.items()}
