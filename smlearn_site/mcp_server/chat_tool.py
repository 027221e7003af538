"""The phrases of chat. An agent may look, revoke and run rounds; whatever speaks for the person needs their yes."""

from typing import Annotated

from mcp.server import MCPServer
from mcp.server.elicitation import AcceptedElicitation, ElicitationResult
from mcp.server.mcpserver import Context, Elicit, Resolve
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import BaseModel, Field

from learning.agents.hooks.launch import launch
from learning.agents.hooks.phrases import DECISIONS, LOOKS, parse_phrase
from learning.engine.disclosure import disclosed
from learning.workspace.markdown import one_line
from smlearn_base.errors import Refused
from smlearn_base.home import data_home
from smlearn_base.words import Words
from smlearn_site.mcp_server.place import ADDS, Place

AGENT_MAY = (*LOOKS, "revoke", "learn", "rebuild", "dashboard")
CONFIRMED = "person (asked by agent)"
MOST_PHRASE_CHARACTERS = 4_000  # the person has to read all of it before confirming


class Consent(BaseModel):
    confirm: bool = Field(default=False, title=" / ".join(Words("Yes, I want this").as_json().values()))


def add_to(server: MCPServer, place: Place) -> None:
    def ask_person(phrase: str, context: Context) -> Consent | Elicit[Consent]:
        name, argument = _parsed(phrase)
        forms = context.client_capabilities.elicitation if context.client_capabilities else None
        can_ask = forms is not None and (forms.form is not None or forms.url is None)
        if name in AGENT_MAY or not can_ask or place.on_workstation:
            return Consent()
        return Elicit(f"Your agent asks SM Learn to {name} this:\n{_shown(place, name, argument)}", Consent)

    @server.tool(annotations=ADDS)
    def chat(phrase: str, consent: Annotated[ElicitationResult[Consent], Resolve(ask_person)]) -> str:
        """Carry out one of SM Learn's phrases, exactly as the user said it.

        At once: "show what you learned" (看看学了什么), "show proposals" (看提案), "show watch pool" (看观察池),
        "run sm-learn" (归纳提问), "rebuild learned-rules" (重建 learned-rules), "revoke L-…" (撤销 L-…),
        "open the dashboard" (打开面板).
        Once the user confirms: "restore L-…" (恢复), "adopt P-…" (采纳), "reject P-…" (拒绝), "defer P-…" (暂缓),
        "learn these questions: …" (把这些问题学进去：…), "note this down: …" (把这条记下来：…),
        "remember: …" (记住：…).
        """
        name, _ = _parsed(phrase)
        root = place.root
        confirmed = isinstance(consent, AcceptedElicitation) and consent.data.confirm
        if name not in AGENT_MAY and not confirmed:
            raise ToolError(
                "Nothing was changed: this needs the user's own confirmation, and they have not given it. "
                "They can type the phrase as a message by itself, or use the dashboard or the smlearn command."
            )
        if name == "dashboard":
            launch(str(root), str(data_home()), "open")
            return "The dashboard is opening in the user's browser."
        if place.on_workstation:
            from smlearn_site.team import workstation

            try:
                return workstation.chat(root, phrase, place.own_session)
            except Refused as refusal:
                raise ToolError(str(refusal)) from refusal
        with place.workspace() as workspace:
            from learning.selectors.vouching import AGENT
            from learning.services.listening.chat import Speaker, phrase_run

            actor = CONFIRMED if confirmed else AGENT
            speaker = Speaker(actor, place.session(workspace, "chat", phrase=phrase), target=place.target(workspace))
            said = phrase_run(workspace, phrase, speaker)
            return "\n".join(words.in_language(workspace.profile.language) for words in said)


def _parsed(phrase: str) -> tuple[str, str]:
    if len(phrase) > MOST_PHRASE_CHARACTERS:
        raise ToolError(f"a phrase holds {MOST_PHRASE_CHARACTERS} characters at most; `smlearn teach` reads a file")
    if not (parsed := parse_phrase(phrase)) or parsed[0] == "allow":  # only the person lifts a guard
        raise ToolError("that is not one of SM Learn's phrases; this tool's description lists them")
    return parsed


def _shown(place: Place, name: str, argument: str) -> str:
    """The words that would come into force, not only their ids."""
    with place.workspace() as workspace:
        from learning.selectors.lookups import proposal_get, rule_get

        if name == "restore":
            lines = [f"{code}: {rule_get(workspace, code).text}" for code in argument.split()]
        elif name in DECISIONS:
            proposals = [proposal_get(workspace, code) for code in argument.split()]
            lines = [
                f"{one.code} [{one.kind}]: {disclosed(one.text, one.findings).en} {one.reason.get('en', '')}"
                for one in proposals
            ]
        else:
            lines = argument.splitlines() or ["your previous message"]
        return "\n".join(map(one_line, lines))
