"""What pages call the values that are stored in English, and the tone in which they show them."""

from typing import Any

from django.utils.translation import gettext_lazy as _
from django.utils.translation import override, pgettext_lazy

from smlearn_base.words import Words

LABELS: dict[str, dict[str, Any]] = {
    "status": {
        "trial": _("On trial"),
        "extended": _("Trial extended"),
        "adopted": pgettext_lazy("a rule after its trial", "Adopted"),
        "suspended": _("Suspended"),
        "retired": _("Ended"),
    },
    "retire_reason": {
        "user-revoked": _("Revoked"),
        "trial-failed": _("Failed its trial"),
        "low-freq": _("Rarely needed"),
        "cap-eviction": _("Made room for another"),
        "merged": _("Merged into another"),
        "withdrawn": _("You changed your mind"),
        "upstreamed": _("Now said elsewhere"),
    },
    "layer": {
        "global": _("Everywhere"),
        "overlay": _("One skill"),
        "target": _("One target"),
        "personal": _("Personal"),
    },
    "guard_level": {
        "off": _("Off"),
        "observe": _("Observe"),
        "remind": _("Remind"),
        "ask": _("Ask me"),
        "block": _("Block"),
    },
    "verdict": {
        "not-loaded": _("Not loaded"),
        "stale": _("Stale"),
        "ignored": _("Ignored"),
        "works": _("Works"),
        "kept": _("Kept"),
        "unknown": _("Unknown"),
    },
    "verdict_meaning": {
        "not-loaded": _("the agent never sees it"),
        "stale": _("names something that is gone"),
        "ignored": _("broken since you wrote it"),
        "works": _("the agent changed its ways"),
        "kept": _("seldom or never broken"),
        "unknown": _("too little to count"),
    },
    "rule_kind": {
        "question": _("Must-answer question"),
        "preference": _("Preference"),
        "de-emphasis": _("De-emphasis"),
    },
    "proposal_kind": {
        "amendment": _("Amendment"),
        "new-skill": _("New skill"),
        "norm-conflict": _("Conflicts with your instructions"),
        "de-emphasis": _("De-emphasis"),
        "reinforce": _("Reinforce"),
        "cap": _("Cap reached"),
        "suspension": _("Suspension"),
        "restore": _("Restore"),
        "share": _("Share with the team"),
        "mentor": _("Taught"),
        "suggestion": _("Suggestion"),
        "checkup": _("From the checkup"),
        "returned": _("Vetoed before"),
    },
    "proposal_status": {
        "open": _("Undecided"),
        "queued": _("Waiting for a trial slot"),
        "adopted": _("Adopted"),
        "rejected": _("Rejected"),
        "dismissed": _("Dismissed"),
        "deferred": _("Deferred"),
        "closed": _("Closed"),
    },
    "veto_kind": {"rejected": _("Rejected"), "revoked": _("Revoked"), "blocked": _("Blocked")},
    "event_type": {
        "correction": _("Correction"),
        "redirect": _("Redirect"),
        "follow-up": _("Follow-up"),
        "question": _("Question"),
        "approval": _("Approval"),
    },
    "job": {
        "teach": _("Checking your list"),
        "adopt": _("Checking the rule"),
        "drift": _("Checking for drift"),
        "judge-test": _("Testing the judge"),
        "history": _("Reading past conversations"),
        "preview": _("Replaying"),
        "replay": _("Applying"),
    },
    "source": {
        "guard": _("Guard"),
        "trial-log": _("Trial log"),
        "event": _("Event"),
        "agent": _("Agent"),
        "judge": _("Judge"),
        "person": _("Person"),
    },
    "trigger": {
        "shared": _("After a workspace's round"),
        "manual": _("By hand"),
        "due": _("Automatic"),
        "replay": _("Replay"),
        "mentor": _("Taught"),
    },
    "round_status": {"queued": _("Queued"), "running": _("Running"), "done": _("Done"), "failed": _("Failed")},
    "condition": {
        "trigger": _("Trigger"),
        "sector": _("Sector"),
        "scenes": _("Scenes"),
        "skills": _("Skill"),
        "quick_look": _("In quick-look tasks"),
    },
    "question_kind": {
        "guard": _("Draft guards"),
        "capture": _("Capture"),
        "label": _("Labelling"),
        "draft": _("Drafting"),
        "check": _("Trial check"),
        "scan": _("Conflict scan"),
    },
    "question_status": {"pending": _("Unanswered"), "outdated": _("Outdated"), "answered": _("Answered")},
    "action": {
        "activated": _("Came into force"),
        "adopted": _("Adopted"),
        "extended": _("Trial extended"),
        "untested": _("Untested"),
        "suspended": _("Suspended"),
        "retired": _("Ended"),
        "revoked": _("Revoked"),
        "restored": _("Restored"),
        "undone": _("Undone"),
        "edited": _("Reworded"),
        "rewritten": _("Rewritten"),
        "edit-refused": _("Edit refused"),
        "confirmed": _("Confirmed"),
        "spot-check": _("Spot check"),
        "kept": pgettext_lazy("a rule that stays", "Kept"),
        "absorbed": _("Now part of the skill"),
        "shared": _("Shared with the team"),
        "proposed": _("Proposed"),
        "redrafted": _("Redrafted"),
        "open": _("Reopened"),
        "queued": _("Waiting for a trial slot"),
        "rejected": _("Rejected"),
        "deferred": _("Deferred"),
        "dismissed": _("Dismissed"),
        "closed": _("Closed"),
        "proposal-closed": _("Proposal closed"),
        "blocked": _("Blocked"),
        "unblocked": _("Block lifted"),
        "merged": _("Groups merged"),
        "split": _("Group split"),
        "imported": _("Imported"),
        "event-recorded": _("Event recorded"),
        "forgotten": _("Forgotten"),
        "registered": _("Workspace registered"),
        "hosted": _("Workspace created"),
        "moved": _("Folder moved"),
        "trusted": _("Trusted"),
        "profile-changed": _("Profile changed"),
        "configured": _("Setting changed"),
        "role-set": _("Role set"),
        "rebuilt": _("Files rebuilt"),
        "chat": _("Asked in chat"),
        "remembered": _("Told to remember"),
        "instruction-changed": _("Instruction changed"),
        "instruction-fixed": _("Instruction mended"),
        "guard-set": _("Guard written"),
        "guard-removed": _("Guard removed"),
        "guard-refused": _("Guard refused"),
        "guard-level": _("Guard's level changed"),
        "guard-raised": _("Guard began to remind"),
        "guard-alarm": _("False alarm"),
        "guard-shared": _("Guard shared"),
        "guard-lifted": _("Guard lifted for a session"),
        "upstreamed": _("Taken over"),
        "promoted": _("Written into the project"),
        "withheld": _("Not given here"),
        "given": _("Given here"),
    },
    "actor": {
        "smlearn": "SM Learn",
        "person": _("You"),
        "agent": _("Agent"),
        "person (file edit)": _("You, in the file"),
        "person (asked by agent)": _("You, asked by the agent"),
        "person (chat)": _("You, in chat"),
    },
}

TONES = {
    "good": ("works", "remind", "ask", "adopted", "activated", "restored", "confirmed", "done", "approval"),
    "info": (
        "kept",
        "observe",
        "trial",
        "extended",
        "queued",
        "running",
        "mentor",
        "suggestion",
        "new-skill",
        "restore",
        "follow-up",
    ),
    "warn": (
        "not-loaded",
        "stale",
        "suspended",
        "amendment",
        "norm-conflict",
        "cap",
        "suspension",
        "returned",
        "correction",
        "redirect",
    ),
    "bad": ("ignored", "blocked", "failed", "block"),
}


def label_of(value: str, family: str) -> str:
    return str(LABELS[family].get(value, value))


def label_words(value: str, family: str) -> Words:
    """For the terminal and chat: in English as commands take it, and in Chinese as the pages name it."""

    def text_in(language: str) -> str:
        if not language.startswith("zh"):
            return value
        with override("zh-hans"):
            return label_of(value, family)

    return Words.by_language(text_in)


def tone_of(value: str) -> str:
    return next((tone for tone, values in TONES.items() if value in values), "")
