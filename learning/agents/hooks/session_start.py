"""What a session is told as it starts: the rules that its own files lack, and news that nobody has seen."""

from pathlib import Path

from learning.agents.checkout import branch_of, checkout_top
from learning.agents.delivering.blocks import Owner, holds_block, rule_lines_in, without_others_blocks
from learning.agents.delivering.instructions import monitor_section
from learning.agents.delivering.listing import fits_context, for_start_hook, listed, revoked_words
from learning.agents.delivering.loading import loaded_text, user_level_text
from learning.agents.hooks.news import unseen_news
from learning.agents.hooks.payloads import Call
from learning.agents.hooks.weekly import weekly_line
from learning.agents.local.local_files import claim, sweep, twin_was_first
from learning.agents.local.spool import revokes_waiting
from learning.workspace.markdown import as_text
from learning.workspace.marker import in_main_checkout
from smlearn_base.words import Words

MOST_NAMED_IDS = 20


def greet(
    call: Call, root: str, folder: str, briefing: dict, record: dict[str, object], *, attended: bool
) -> tuple[str, list[str]]:
    """The context and the notices. Notes in `record` which rules the session has, and which had no room."""
    if "rules" not in briefing:
        return "", []
    language, items, target = briefing["language"], briefing["rules"], str(record["target"])
    in_project = _project_text(call, root, folder)
    loaded = f"{in_project}\n{user_level_text(call.agent)}"
    told, left_out = for_start_hook(items, agent=call.agent, loaded=loaded, target=target, language=language)
    record["given"] = [item["id"] for item in items if item in told or item["line"] in loaded]
    record["left_out"] = [item["id"] for item in left_out]

    remembers = call.source == "resume" and call.adapter.resumes_with_context
    if remembers:
        told = [item for item in told if claim(root, f"{call.session} {item['line']}")]
    elif twin_was_first(root, f"start {call.session}", call.handler):
        return "", []
    else:
        for item in told:
            claim(root, f"{call.session} {item['line']}")

    notices = [*weekly_line(root, briefing), *unseen_news(root, briefing)] if attended else []
    sweep(root, keep_claims=[f"summary {key}" for key, _ in briefing["summaries"]])
    if left_out:
        names = ", ".join(item["id"] for item in left_out[:MOST_NAMED_IDS])
        overflow = Words(
            'SM Learn: no room in this session for {count} of the rules ({names}); say "show proposals".',
            count=len(left_out),
            names=names,
        )
        notices.append(overflow.in_language(language))
    lines = listed(told, language)
    owner = Owner(briefing.get("owner", ""), briefing.get("lines", ()))
    if (
        not holds_block(in_project, owner)
        and (tuning := briefing.get("tuning")) is not None
        and (told or tuning)
        and not remembers
    ):
        longer = [*lines, "", *monitor_section([as_text(line.removeprefix("- ")) for line in tuning], language)]
        lines = longer if fits_context("\n".join(longer), call.agent) else lines
    lines += _retractions(root, briefing, without_others_blocks(loaded, owner))
    return "\n".join(lines).strip(), notices


def brief_subagent(call: Call, root: str, folder: str, briefing: dict) -> str:
    """What a session was told as it started reaches no fresh subagent, and some load no rule file either."""
    if "rules" not in briefing or twin_was_first(
        root, f"subagent {call.session} {call.fields.get('agent_id')}", call.handler
    ):
        return ""
    loaded = call.adapter.inherited_by_subagent(call.fields)
    if call.adapter.subagent_loads_files(call.fields):
        loaded += f"\n{_project_text(call, root, folder)}\n{user_level_text(call.agent)}"
    language, target = briefing["language"], branch_of(folder) if briefing["targets_are_branches"] else ""
    told, _ = for_start_hook(briefing["rules"], agent=call.agent, loaded=loaded, target=target, language=language)
    owner = Owner(briefing.get("owner", ""), briefing.get("lines", ()))
    return "\n".join([*listed(told, language), *_retractions(root, briefing, without_others_blocks(loaded, owner))])


def _retractions(root: str, briefing: dict, loaded: str) -> list[str]:
    """An old branch or a worktree may hold an earlier block, and the pack's files lag until the next render."""
    revoked, said = revokes_waiting(root), []
    lingering = {code for code in (*briefing.get("stopped", ()), *revoked) if f"[{code}]" in loaded}
    if lingering := lingering | (revoked if briefing["harness"] else set()):
        said.append(revoked_words(sorted(lingering)[-MOST_NAMED_IDS:]))
    current = {f"[{item['id']}]": item["line"] for item in briefing["rules"]}
    outdated = {
        line.rpartition(" ")[2] for line in rule_lines_in(loaded) if current.get(line.rpartition(" ")[2], line) != line
    }
    if names := ", ".join(sorted(outdated)[:MOST_NAMED_IDS]):
        said.append(
            Words(
                "The wording of {names} in your instruction files is out of date. Follow only the one given here.",
                names=names,
            )
        )
    return [words.in_language(briefing["language"]) for words in said]


def _project_text(call: Call, root: str, folder: str) -> str:
    """A worktree has rule files of its own, or none, even when it lies inside the main checkout."""
    here, top = Path(root).resolve(), Path(checkout_top(folder) or root).resolve()
    if here.is_relative_to(main := in_main_checkout(str(top))):
        here = top / here.relative_to(main)
    return loaded_text(call.agent, here, Path(folder).resolve())
