"""A standing in words and as JSON, for commands and pages alike."""

import re
from dataclasses import asdict
from typing import Any

from learning.agents.adapters import HOOKED
from learning.instructions.verdicts import Counts
from learning.selectors.instructions.sessions import BEFORE, UNDATED, UNLOADED, Reader
from learning.selectors.instructions.standings import Standing
from learning.selectors.instructions.written import shown_name
from smlearn_base.words import Words

HEADLINE_CHARACTERS = 160


def standing_json(standing: Standing, language: str) -> dict[str, Any]:
    """`occasions`, `breaches`, `caught` and `sessions` are those since its date."""
    row, date = standing.written, standing.date
    return {
        "id": standing.code,
        "file": shown_name(row.file) if row else None,
        "line": row.line if row else None,
        "text": standing.text,
        "since": date.astimezone().isoformat(timespec="seconds") if date else None,
        "verdict": standing.verdict,
        **asdict(standing.since),
        "before": _figures(standing.before),
        "undated": _figures(standing.undated),
        "unloaded": _figures(standing.unloaded),
        "asked": standing.asked,
        "level": standing.level or None,
        "reason": reason_of(standing).in_language(language),
        "headings": row.places[0]["headings"] if row else [],
        "scope": row.scope if row else [],
        "places": [{"file": shown_name(one["file"]), "line": one["line"]} for one in (row.places if row else ())],
        "same_as": standing.repeats.code if standing.repeats else None,
        "contradicts": sorted({other.code for other in standing.contradicts}),
        "not_loaded_by": sorted({reader.agent for reader in standing.missed_by}),
        "gone": row.names_gone if row else {},
    }


def _figures(counts: Counts) -> dict[str, int]:
    return {"occasions": counts.occasions, "breaches": counts.breaches}


def reader_name(reader: Reader) -> Words:
    title = HOOKED[reader.agent].title
    return (
        Words("{agent} (started in {folder})", agent=title, folder=reader.folder)
        if reader.folder
        else Words.verbatim(title)
    )


def readers_named(readers: list[Reader]) -> Words:
    """An agent that misses it from the root is not named again for each folder."""
    return Words.listed(reader_name(one) for one in readers if not one.folder or Reader(one.agent) not in readers)


def headline_of(standing: Standing) -> str:
    """Its text for a list: short, and without the comments in its block."""
    text = standing.text.replace("**", "")
    if standing.written and standing.written.block:
        text = re.sub(r"\s+#[^`]*(?=`(?:; |$))", "", text)
    if len(text) <= HEADLINE_CHARACTERS:
        return text
    cut = text[: HEADLINE_CHARACTERS - 1]
    return f"{cut}…{'`' * (cut.count('`') % 2)}"


def remarks_on(standing: Standing) -> Words:
    """What a before-and-since chart beside it does not show."""
    return Words.joined([*_faults(standing), *_uncharted(standing), *_asked(standing), *_hints(standing)])


def reason_of(standing: Standing) -> Words:
    """What the verdict rests on."""
    if sentences := [
        *_faults(standing),
        *_counted(standing),
        *_uncharted(standing),
        *_asked(standing),
        *_hints(standing),
    ]:
        return Words.joined(sentences)
    return Words("It has not come up.") if standing.guards else Words("It has no guard, so nothing is counted.")


def _hints(standing: Standing) -> list[Words]:
    others = dict.fromkeys(f"{shown_name(row.file)}:{row.line}" for row in standing.contradicts)
    return [Words("The judge thinks that it may contradict {others}.", others=Words.listed(others))] if others else []


def _faults(standing: Standing) -> list[Words]:
    sentences = [Words("{fault}.", fault=standing.fault)] if standing.fault else []
    if standing.missed_by:
        sentences.append(Words("It never reaches {agents}.", agents=readers_named(standing.missed_by)))
    for old, new in standing.written.names_gone.items() if standing.written else ():
        sentences.append(
            Words("`{old}` is now `{new}`.", old=old, new=new) if new else Words("`{old}` no longer exists.", old=old)
        )
    return sentences


def _counted(standing: Standing) -> list[Words]:
    since, before, sentences = standing.since, standing.before, []
    if since.occasions:
        figures = {"breaches": since.breaches, "occasions": since.occasions}
        if date := standing.date:
            day = date.astimezone().date().isoformat()
            sentences.append(Words("Broken {breaches} of {occasions:time|times} since {day}.", day=day, **figures))
        else:
            sentences.append(Words("Broken {breaches} of {occasions:time|times} since it was first seen.", **figures))
    elif before.occasions and not standing.missed_by:
        sentences.append(Words("It has not come up since the agent has had it."))
    if since.caught:
        sentences.append(Words("{caught:breach was|breaches were} stopped in time.", caught=since.caught))
    if before.occasions:
        sentences.append(
            Words("Before, the agent did otherwise {breaches} of {occasions:time|times}.", **_figures(before))
        )
    return sentences


def _uncharted(standing: Standing) -> list[Words]:
    sentences = []
    if standing.undated.occasions:
        sentences.append(
            Words(
                "In undated sessions, which may be older than it, the agent did otherwise {breaches} of "
                "{occasions:time|times}.",
                **_figures(standing.undated),
            )
        )
    if standing.unloaded.occasions:
        sentences.append(
            Words(
                "Without it, the agent did otherwise {breaches} of {occasions:time|times}.",
                **_figures(standing.unloaded),
            )
        )
    return sentences


def _asked(standing: Standing) -> list[Words]:
    asks, sentences = standing.asks, []
    if standing.asked:
        sentences.append(Words("You still had to ask {times:time|times}.", times=standing.asked))
    if asks[UNLOADED]:
        sentences.append(Words("You asked {times:time|times} while the agent could not see it.", times=asks[UNLOADED]))
    if asks[BEFORE]:
        sentences.append(Words("You asked {times:time|times} before the agent had it.", times=asks[BEFORE]))
    if asks[UNDATED]:
        sentences.append(Words("You asked {times:time|times} in undated sessions.", times=asks[UNDATED]))
    return sentences
