"""What a session is told as it starts: the rules that its own files lack, and news that nobody has seen."""

from pathlib import Path

from learning.agents.adapters.base import Agent
from learning.agents.checkout import checkout_top
from learning.agents.delivering.listing import for_start_hook, listed, revoked_words
from learning.agents.delivering.loading import loaded_text
from learning.agents.hooks.news import unseen_news
from learning.agents.hooks.payloads import Call
from learning.agents.local.local_files import claim, sweep, twin_was_first
from learning.agents.local.spool import revokes_waiting
from learning.words import Words

MOST_NAMED_IDS = 20


def greet(call: Call, root: str, folder: str, briefing: dict, record: dict[str, object]) -> tuple[str, list[str]]:
    """The context and the notices. Notes in `record` which rules the session has, and which had no room."""
    if not briefing:
        return "", []
    language, items, target = briefing["language"], briefing["rules"], str(record["target"])
    loaded = loaded_text(call.agent, _project_folder(call.adapter, Path(root), Path(folder)))
    told, left_out = for_start_hook(items, agent=call.agent, loaded=loaded, target=target, language=language)
    record["given"] = [item["id"] for item in items if item in told or item["line"] in loaded]
    record["left_out"] = [item["id"] for item in left_out]

    if call.source == "resume":  # the conversation still holds what it was told
        told = [item for item in told if claim(root, f"{call.session} {item['line']}")]
    elif twin_was_first(root, f"start {call.session}", call.handler):
        return "", []
    else:
        for item in told:
            claim(root, f"{call.session} {item['line']}")

    notices = unseen_news(root, briefing)
    sweep(root, keep_claims=[f"summary {key}" for key, _ in briefing["summaries"]])
    if left_out:
        names = ", ".join(item["id"] for item in left_out[:MOST_NAMED_IDS])
        overflow = Words(
            f'SM Learn: no room in this session for {len(left_out)} of the rules ({names}); say "show proposals".',
            f"SM Learn：有 {len(left_out)} 条规则超出本会话的容量（{names}），说“看提案”处理。",
        )
        notices.append(overflow.in_language(language))
    lines = listed(told, language)
    revoked = revokes_waiting(root)
    # An old branch's AGENTS.md may still hold them, and so may the pack's files until the next render.
    lingering = {code for code in (*briefing.get("stopped", ()), *revoked) if f"[{code}]" in loaded}
    if lingering := lingering | (revoked if briefing["harness"] else set()):
        lines.append(revoked_words(sorted(lingering)[-MOST_NAMED_IDS:]).in_language(language))
    return "\n".join(lines), notices


def _project_folder(agent: Agent, root: Path, folder: Path) -> Path:
    """A worktree has rule files of its own, or none. Some agents also look in the folders above one."""
    top = Path(checkout_top(str(folder)) or root).resolve()
    if root.resolve().is_relative_to(top) or (agent.looks_above_a_checkout and top.is_relative_to(root.resolve())):
        return root
    return top
