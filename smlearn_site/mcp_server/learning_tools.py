"""Tools for events, rules, signals and the judge's questions."""

from typing import Annotated, Any, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from learning.agents.checkout import branch_of
from learning.agents.hooks.launch import catch_up
from learning.agents.local.local_files import read_briefing
from smlearn_base.home import data_home
from smlearn_site.mcp_server.place import ADDS, READS, Place

Short = Annotated[str, Field(max_length=200)]
MOST_QUESTIONS = 3  # in one reply, since each carries its own instructions


def add_to(server: MCPServer, place: Place) -> None:
    @server.tool(annotations=ADDS)
    def record_event(
        quotation: Annotated[str, Field(min_length=2, max_length=320, description="The user's sentence, verbatim.")],
        type: Literal["question", "follow-up", "correction", "redirect", "approval"],
        skill: Annotated[Short, Field(description="The activity, such as implement, test or review.")] = "general",
        target: Annotated[Short, Field(description="The company or theme; the git branch by default.")] = "",
        section: Annotated[str, Field(max_length=40, description="The part of the output that it is about.")] = "",
        intent: Annotated[Short, Field(description="A short phrase for the demand, the same each time.")] = "",
        sub: Literal["fmt", "src", "method", "evid", "other"] = "other",
        apr: Literal["weak", "strong"] = "weak",
    ) -> dict[str, Any]:
        """Record something the user asked of you that would still guide you on another task.

        Words that no hook saw the user type are kept, but can only lead to a proposal for the user to decide.
        """
        with place.workspace() as workspace:
            from learning.selectors.vouching import REPORTED
            from learning.services.listening.agent_reports import event_report

            fields = {"raw": quotation, "type": type, "skill": skill, "section": section, "intent": intent}
            fields["target"] = target or place.target(workspace)
            fields |= {"sub": sub if type == "correction" else "", "apr": apr if type == "approval" else ""}
            session = place.session(workspace, "record_event", quotation=quotation)
            event = event_report(workspace, fields, session=session)
            return {"id": event.key, "raw": event.raw, "seen_typed": event.note != REPORTED}

    @server.tool(annotations=READS)
    def rules_for_task(skill: Short = "", target: Short = "") -> list[dict[str, str]]:
        """The rules in force for a task, by its activity and its target (the git branch by default)."""
        target = target or branch_of(str(place.folder))
        if place.on_workstation:
            items = read_briefing(str(place.root)).get("rules", [])
            return [{"id": item["id"], "text": item["line"]} for item in items if item["target"] in ("", target)]
        with place.workspace() as workspace:
            from learning.selectors.personal import rules_for
            from learning.services.listening.agent_reports import given_note

            rules = rules_for(workspace, skill=skill, target=target)
            given_note(workspace, rules, session=place.session(workspace, "rules_for_task", skill=skill))
            return [{"id": rule.code, "text": rule.text, "status": rule.status, "home": rule.home} for rule in rules]

    @server.tool(annotations=ADDS)
    def report_signal(
        rule: Annotated[Short, Field(description="The rule's id, L-….")],
        satisfied: Annotated[bool | None, Field(description="Your output did what the rule says.")] = None,
        recurrence: Annotated[bool, Field(description="The user had to ask for it again.")] = False,
        ignored: Annotated[bool, Field(description="The user waved its result away.")] = False,
        note: Short = "",
    ) -> str:
        """Report how one rule fared in this session. Report only a rule whose situation arose."""
        with place.workspace() as workspace:
            from learning.selectors.instructions.enforcing import is_enforced
            from learning.selectors.lookups import rule_get
            from learning.selectors.vouching import AGENT
            from learning.services.storing.signals import signal_record

            known = rule_get(workspace, rule)
            if ignored and is_enforced(workspace, [known.code]):  # three such reports would suspend it
                raise ToolError("only the user can wave away a rule that a guard enforces")
            said: dict[str, Any] = {"satisfied": satisfied, "recurrence": recurrence, "ignored": ignored, "note": note}
            session = place.session(workspace, "report_signal", rule=rule, **said)
            signal_record(known, session=session, source=AGENT, **said)
            return f"Recorded for {known.code}."

    @server.tool(annotations=READS)
    def pending_questions() -> dict[str, Any]:
        """Questions that SM Learn needs a judge for. Each has its own instructions and answer schema."""
        with place.workspace() as workspace:
            from learning.services.running.pending import questions_pending

            questions = questions_pending(workspace)
            return {"questions": questions[:MOST_QUESTIONS], "more": len(questions[MOST_QUESTIONS:])}

    @server.tool(annotations=ADDS)
    def answer_question(id: Short, answer: dict[str, Any]) -> str:
        """Answer a pending question in its schema, or with {"pass": true}."""
        with place.workspace() as workspace:
            from learning.selectors.lookups import question_get
            from learning.services.listening.agent_reports import answer_report

            answer_report(question_get(workspace, id), answer)
        catch_up(str(place.root), str(data_home()))
        return "Stored. The next round uses it, and may have further questions."
