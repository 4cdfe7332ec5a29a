"""Why a file is on the map, in plain text."""

from okf.query.context.clues import Clue
from okf.query.context.matches import Match
from okf.query.context.neighbours import Tie, file_of
from okf.query.context.results import Role

MAX_WORDS = 5

_CLUES = {
    "path": "the task names this path",
    "folder": "the task names its folder",
    "module": "the task names the module {text}",
    "symbol": "defines {text}",
    "message": 'has the message "{text}"',
}


def reason(path: str, match: Match | None, tie: Tie | None, role: Role) -> str:
    """What put the file on the map comes first."""
    matching = [*map(_clue_reason, match.clues[:2]), words_reason(match)] if match else []
    tied = [_tie_reason(path, tie)] if tie else []
    return "; ".join(tied + matching if role == "related" else matching + tied)


def words_reason(match: Match) -> str:
    """The most telling words, but none that is only a part of another."""
    words = match.words[: 3 * MAX_WORDS]
    whole = [word for word in words if not any(word in other and word != other for other in words)]
    return "matches " + ", ".join(whole[:MAX_WORDS]) if whole else "its name matches"


def _clue_reason(clue: Clue) -> str:
    if clue.line:
        return f"the task points at line {clue.line}" + f", in {clue.text}" * bool(clue.text)
    return _CLUES[clue.kind].format(text=clue.text)


def _tie_reason(path: str, tie: Tie) -> str:
    edge, source, target = tie
    here = tie.end_in(path)
    if edge.rel == "co_changes":
        return f"often changes with {file_of(target if source is here else source)}"
    ends = [node.symbol or "this file" if node is here else node.ref for node in (source, target)]
    return f"{ends[0]} {edge.rel.replace('_', ' ')} {ends[1]}" + " (inferred)" * (edge.basis == "inferred")
